package runner

import (
	"context"
	"encoding/base64"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
	"github.com/holdfast-dev/holdfast/internal/decide/translate"
	"github.com/holdfast-dev/holdfast/internal/hub/eviction"
	"github.com/holdfast-dev/holdfast/internal/kube/nested"
	"github.com/holdfast-dev/holdfast/internal/kube/watchcache"
)

// Listen passes on to the runners, until ctx ends, what is asked of them through objects on the hub: the webhook's
// questions about evictions, and guests' requests to prune. One listener serves all, however many they are.
func (p *Pool) Listen(ctx context.Context) {
	context.AfterFunc(ctx, p.hub.Originals.Listen(metav1.NamespaceAll, func(kind *translate.Kind, c watchcache.Change) {
		switch o := c.Object(); {
		case kind == translate.ConfigMaps && c.Old == nil && o.GetNamespace() == p.hub.Workspaces.OperatorNamespace:
			p.asked(ctx, o)
		case kind == translate.Secrets && nested.At[string](o.Object, "type") == v1alpha1.OrphansSecretType:
			ref, _ := base64.StdEncoding.DecodeString(nested.At[string](o.Object, "data", v1alpha1.OrphansTargetKey))
			workspace, name, _ := strings.Cut(string(ref), "/")
			if r := p.Get(v1alpha1.TargetReference{Workspace: workspace, Name: name}); r != nil && r.parts != nil {
				r.parts.tasks.AddAfter(toServeGuests, guestDelay)
			}
		}
	}))
}

func (p *Pool) asked(ctx context.Context, configMap *translate.Object) {
	q, found, _ := eviction.Read(configMap)
	if !found {
		return
	}
	key := client.ObjectKeyFromObject(configMap)
	if r := p.Get(q.Target); r != nil && r.parts != nil {
		r.parts.evictions.questions.Add(key)
	}
	// The asker deletes its question, unless it dies first.
	time.AfterFunc(2*eviction.Patience, func() {
		if p.hub.Originals.Get(translate.ConfigMaps, key.Namespace, key.Name) == nil {
			return
		}
		left := &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Namespace: key.Namespace, Name: key.Name}}
		if err := p.hub.Cache.Delete(ctx, left); client.IgnoreNotFound(err) != nil && ctx.Err() == nil {
			p.logger.Error(err, "Cannot delete a question about an eviction", "configMap", key)
		}
	})
}
