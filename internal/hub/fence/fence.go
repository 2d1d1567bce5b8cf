// Package fence reads, live, which versions of some objects the hub had when it stored another. Each kind has its own
// watch, and one can be behind another, so the caches do not tell whether a ConfigMap changed just before its Deployment did.
package fence

import (
	"context"
	"fmt"
	"time"

	"golang.org/x/sync/singleflight"
	"k8s.io/apimachinery/pkg/api/validate/content"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
	"github.com/holdfast-dev/holdfast/internal/kube/watchcache"
)

const (
	// memory is how long an answer is used again. It is short, since whoever waits for an object that has since been deleted must learn of that.
	memory      = 2 * time.Second
	maxAnswers  = 4096
	readTimeout = 30 * time.Second
)

// Query names one object, or with no name all of a kind in the namespace that are not mirrors.
type Query struct {
	Kind schema.GroupVersionKind
	client.ObjectKey
}

// Versions holds resource versions by name. It is shared, and must not be changed.
type Versions map[string]string

type answer struct {
	// asOf is a resource version that the hub had reached before the read.
	asOf     string
	versions Versions
}

// Reader answers for all targets of a process, so that an object which goes to many costs the hub no more than one that goes to one.
type Reader struct {
	live    client.Reader
	answers *cache.LRUExpireCache
	reads   singleflight.Group
}

// NewReader returns a Reader that asks live.
func NewReader(live client.Reader) *Reader {
	return &Reader{live: live, answers: cache.NewLRUExpireCache(maxAnswers)}
}

// Read returns the versions that the hub had at asOf, the resource version of an object that the caller has seen, or later.
func (r *Reader) Read(ctx context.Context, q Query, asOf string) (Versions, error) {
	if known, ok := r.answers.Get(q); ok && watchcache.AtLeast(known.(answer).asOf, asOf) {
		return known.(answer).versions, nil
	}
	read, err, _ := r.reads.Do(fmt.Sprint(q.Kind, "/", q.ObjectKey, "@", asOf), func() (any, error) {
		// Other callers share the read, so it does not end with this one.
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), readTimeout)
		defer cancel()
		found, err := r.read(ctx, q, asOf)
		if err != nil {
			return nil, fmt.Errorf("reading on the hub what it depends on: %w", err)
		}
		r.answers.Add(q, found, memory)
		return found.versions, nil
	})
	versions, _ := read.(Versions)
	return versions, err
}

func (r *Reader) read(ctx context.Context, q Query, asOf string) (answer, error) {
	found := answer{asOf, Versions{}}
	if q.Name != "" {
		o := &metav1.PartialObjectMetadata{}
		o.SetGroupVersionKind(q.Kind)
		// No object can have a name that is no part of a path, although a pod may name one.
		if len(content.IsPathSegmentName(q.Name)) > 0 {
			return found, nil
		}
		err := r.live.Get(ctx, q.ObjectKey, o)
		if _, isMirror := o.Labels[v1alpha1.MirrorLabel]; err == nil && !isMirror {
			found.versions[q.Name] = o.ResourceVersion
		}
		return found, client.IgnoreNotFound(err)
	}
	list := &metav1.PartialObjectMetadataList{}
	list.SetGroupVersionKind(q.Kind.GroupVersion().WithKind(q.Kind.Kind + "List"))
	err := r.live.List(ctx, list, client.InNamespace(q.Namespace))
	for _, o := range list.Items {
		if _, isMirror := o.Labels[v1alpha1.MirrorLabel]; !isMirror {
			found.versions[o.Name] = o.ResourceVersion
		}
	}
	if watchcache.AtLeast(list.ResourceVersion, asOf) {
		found.asOf = list.ResourceVersion
	}
	return found, err
}
