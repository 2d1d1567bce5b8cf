package teardown

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
	"github.com/holdfast-dev/holdfast/internal/decide/retention"
	"github.com/holdfast-dev/holdfast/internal/decide/translate"
	"github.com/holdfast-dev/holdfast/internal/hub/originals"
	"github.com/holdfast-dev/holdfast/internal/kube/nested"
	"github.com/holdfast-dev/holdfast/internal/kube/queue"
)

// +kubebuilder:rbac:groups="",resources=secrets,verbs=create;delete

// Guests lets each workspace that uses the target, and may not see its SyncTarget, see and prune its own orphans.
// It keeps their list in a Secret in that workspace's home. A guest can write there, so the list is never read back.
type Guests struct {
	Pruner    Pruner
	Originals *originals.Store
}

// Sync brings each guest's list up to date, and carries out the requests on them.
func (g Guests) Sync(ctx context.Context) error {
	p := g.Pruner
	if !p.Inventory.Namespaces.Synced() || !p.Inventory.Settled() {
		return queue.ErrAgain
	}
	var workspaces v1alpha1.WorkspaceList
	if err := p.Hub.Cache.List(ctx, &workspaces, client.UnsafeDisableDeepCopy); err != nil {
		return fmt.Errorf("listing Workspaces: %w", err)
	}
	orphans, _ := p.Orphans.byHolder()
	var errs []error
	for _, w := range workspaces.Items {
		key := client.ObjectKey{Namespace: w.Spec.Namespace, Name: translate.NodeName(p.Target.Ref) + "-orphans"}
		listed := g.Originals.Get(translate.Secrets, key.Namespace, key.Name) != nil
		if w.Spec.Path != p.Target.Ref.Workspace && (listed || len(orphans[w.Spec.Path]) > 0) {
			errs = append(errs, g.sync(ctx, key, sampleOf(orphans[w.Spec.Path])))
		}
	}
	return errors.Join(errs...)
}

func (g Guests) sync(ctx context.Context, key client.ObjectKey, orphans v1alpha1.Orphans) error {
	p := g.Pruner
	data := map[string][]byte{v1alpha1.OrphansTargetKey: []byte(p.Target.Ref.String()), v1alpha1.OrphansListKey: nested.Encode(orphans)}
	secret := &corev1.Secret{}
	switch err := p.Hub.Live.Get(ctx, key, secret); {
	case apierrors.IsNotFound(err) && orphans.Count > 0:
		return p.Requests.Create(ctx, &corev1.Secret{
			ObjectMeta: metav1.ObjectMeta{Namespace: key.Namespace, Name: key.Name}, Type: v1alpha1.OrphansSecretType, Data: data,
		})
	case err != nil || secret.Type != v1alpha1.OrphansSecretType:
		return client.IgnoreNotFound(err)
	case orphans.Count == 0:
		return client.IgnoreNotFound(p.Requests.Delete(ctx, secret, client.Preconditions{UID: &secret.UID}))
	case secret.Annotations[v1alpha1.PruneAnnotation] != "":
		if _, state, err := p.Hub.state(ctx, key.Namespace); state != retention.HubNormal {
			return cmp.Or(err, queue.ErrAgain)
		}
		return p.carryOut(ctx, secret, orphans)
	case maps.EqualFunc(secret.Data, data, bytes.Equal):
		return nil
	}
	patch := client.MergeFrom(secret.DeepCopy())
	secret.Data = data
	return p.Requests.Patch(ctx, secret, patch)
}
