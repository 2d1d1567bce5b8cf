// Package quotalift takes the write of a mirror past the hub's ResourceQuotas.
//
// A mirror uses nothing: its real object has been admitted, and counted, on its target. But an API server exempts nobody
// from a quota. It enforces the limits in the quota's status, so those are taken out for the length of one write.
// The spec is never touched. If the operator dies meanwhile, the hub's quota controller puts them back at its next pass.
package quotalift

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/util/retry"
	"k8s.io/client-go/util/workqueue"
	"k8s.io/utils/keymutex"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/log"

	"github.com/holdfast-dev/holdfast/internal/decide/translate"
	"github.com/holdfast-dev/holdfast/internal/kube/nested"
)

const (
	// The hub's admission reads quotas from a cache. One that refuses again is given firstPause, and then twice as long each time, up to lastPause.
	firstPause, lastPause = 5 * time.Millisecond, 320 * time.Millisecond
	// restoreTimeout bounds the restoring of limits, which goes on when the operator is told to stop.
	restoreTimeout = 5 * time.Second
	// Limits that could not be restored are tried again after firstRetry, and then twice as long each time, up to lastRetry.
	firstRetry, lastRetry = time.Second, 30 * time.Second
	// locks is how many namespaces can have their quotas lifted at once, at best.
	locks = 32
)

// Lifter lifts the hub's quotas.
type Lifter struct {
	quotas dynamic.NamespaceableResourceInterface
	// namespaces keeps one write from restoring a quota that another has just lifted.
	namespaces keymutex.KeyMutex
	// unrestored holds the quotas that Run has to restore.
	unrestored workqueue.TypedRateLimitingInterface[types.NamespacedName]
}

// New returns a Lifter for a hub. The caller has to run it.
func New(hub dynamic.Interface) *Lifter {
	return &Lifter{
		quotas: hub.Resource(corev1.SchemeGroupVersion.WithResource("resourcequotas")), namespaces: keymutex.NewHashed(locks),
		unrestored: workqueue.NewTypedRateLimitingQueue(workqueue.NewTypedItemExponentialFailureRateLimiter[types.NamespacedName](firstRetry, lastRetry)),
	}
}

// Run restores the limits that a Write could not, until ctx ends.
func (l *Lifter) Run(ctx context.Context) {
	context.AfterFunc(ctx, l.unrestored.ShutDown)
	for {
		quota, stopped := l.unrestored.Get()
		if stopped || ctx.Err() != nil {
			return
		}
		l.namespaces.LockKey(quota.Namespace)
		if err := errors.Join(l.restoreAll(ctx, quota.Namespace, sets.New(quota.Name)), l.namespaces.UnlockKey(quota.Namespace)); err != nil {
			log.FromContext(ctx).Error(err, "A quota is still without its limits; trying again", "namespace", quota.Namespace)
		} else {
			l.unrestored.Forget(quota)
		}
		l.unrestored.Done(quota)
	}
}

// Write calls write. If quotas of the namespace refuse it, it calls it again with those lifted, and then restores them.
// It returns the write's own error if there is one, and otherwise any failure to restore.
func (l *Lifter) Write(ctx context.Context, namespace string, write func() error) (err error) {
	if err = write(); refuser(err) == "" {
		return err
	}
	l.namespaces.LockKey(namespace)
	lifted := sets.New[string]()
	defer func() {
		restoreErr := errors.Join(l.restoreAll(ctx, namespace, lifted), l.namespaces.UnlockKey(namespace))
		if err == nil {
			err = restoreErr
		}
	}()
	for pause := firstPause; refuser(err) != "" && pause <= lastPause; err = write() {
		name := refuser(err)
		if lifted.Has(name) {
			pause *= 2
		}
		// A patch that fails may still have been stored.
		lifted.Insert(name)
		if err := l.patch(ctx, namespace, name, []byte(`{"status":{"hard":null}}`)); err != nil {
			return fmt.Errorf("lifting ResourceQuota %s: %w", name, err)
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(pause):
		}
	}
	return err
}

// refusal matches the three messages of the admission plugin. Its answers name the quota nowhere else.
var refusal = regexp.MustCompile(`is forbidden: (?:exceeded quota|failed quota|status unknown for quota): ([a-z0-9.-]+)[,:]`)

// refuser returns the name of the quota that an error is the refusal of, or "".
func refuser(err error) string {
	if apierrors.IsForbidden(err) {
		if match := refusal.FindStringSubmatch(err.Error()); match != nil {
			return match[1]
		}
	}
	return ""
}

// restoreAll leaves to Run the quotas that it fails to restore.
func (l *Lifter) restoreAll(ctx context.Context, namespace string, names sets.Set[string]) error {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), restoreTimeout)
	defer cancel()
	var errs []error
	for name := range names {
		if err := retry.RetryOnConflict(retry.DefaultRetry, func() error { return l.restore(ctx, namespace, name) }); err != nil {
			l.unrestored.AddRateLimited(types.NamespacedName{Namespace: namespace, Name: name})
			errs = append(errs, fmt.Errorf("restoring the limits of ResourceQuota %s: %w", name, err))
		}
	}
	return errors.Join(errs...)
}

// restore takes the limits from the spec, as the quota controller does, unless someone has put them back already.
func (l *Lifter) restore(ctx context.Context, namespace, name string) error {
	type fields = map[string]any
	quota, err := l.quotas.Namespace(namespace).Get(ctx, name, metav1.GetOptions{})
	if err != nil || len(nested.At[fields](quota.Object, "status", "hard")) > 0 {
		return client.IgnoreNotFound(err)
	}
	return l.patch(ctx, namespace, name, nested.Encode(fields{
		"metadata": fields{"resourceVersion": quota.GetResourceVersion()},
		"status":   fields{"hard": nested.At[fields](quota.Object, "spec", "hard")},
	}))
}

func (l *Lifter) patch(ctx context.Context, namespace, name string, patch []byte) error {
	_, err := l.quotas.Namespace(namespace).Patch(ctx, name, types.MergePatchType, patch, metav1.PatchOptions{FieldManager: translate.FieldManager}, "status")
	return client.IgnoreNotFound(err)
}
