package mirrors

import (
	"context"
	"fmt"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/dynamic"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/holdfast-dev/holdfast/internal/decide/mirror"
	"github.com/holdfast-dev/holdfast/internal/decide/translate"
	"github.com/holdfast-dev/holdfast/internal/hub/quotalift"
)

// requestTimeout outlasts the 30s that an admission webhook may take. The wait for the budget has no limit.
const requestTimeout = 45 * time.Second

// writer makes every write of a mirror on the hub, each within the rate limit. It never uses server-side apply: that would fail on
// the fields of a newer target, which the hub should drop, and would merge a new mirror into someone else's object of that name.
type writer struct {
	objects dynamic.Interface
	account *account
	quotas  *quotalift.Lifter
}

func (w writer) in(kind *mirror.Kind, o *mirror.Object) dynamic.ResourceInterface {
	return w.objects.Resource(kind.GroupVersionResource).Namespace(o.GetNamespace())
}

func (w writer) write(ctx context.Context, namespace string, size int, request func(context.Context) error) error {
	if err := w.account.spend(ctx, size); err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	if err := w.quotas.Write(ctx, namespace, func() error { return request(ctx) }); err != nil {
		return fmt.Errorf("on the hub: %w", err)
	}
	return nil
}

// create is charged for size, that of what the hub stores.
func (w writer) create(ctx context.Context, kind *mirror.Kind, o *mirror.Object, size int) (made *mirror.Object, err error) {
	err = w.write(ctx, o.GetNamespace(), size, func(ctx context.Context) error {
		made, err = w.in(kind, o).Create(ctx, o, metav1.CreateOptions{FieldManager: translate.FieldManager, FieldValidation: metav1.FieldValidationIgnore})
		return err
	})
	return made, err
}

// patch is charged for size, the whole object's, since the hub stores all of it again however little changes.
func (w writer) patch(ctx context.Context, r *record, size int, as types.PatchType, body []byte, subresources ...string) (patched *mirror.Object, err error) {
	err = w.write(ctx, r.GetNamespace(), size, func(ctx context.Context) error {
		patched, err = w.in(r.kind, r.Object).Patch(ctx, r.GetName(), as, body,
			metav1.PatchOptions{FieldManager: translate.FieldManager, FieldValidation: metav1.FieldValidationIgnore}, subresources...)
		return err
	})
	return patched, err
}

// delete removes a mirror. With a grace period it leaves a Pod terminating, since the hub has no kubelet to end it.
func (w writer) delete(ctx context.Context, r *record, grace int64) error {
	return client.IgnoreNotFound(w.write(ctx, r.GetNamespace(), 0, func(ctx context.Context) error {
		return w.in(r.kind, r.Object).Delete(ctx, r.GetName(), metav1.DeleteOptions{
			GracePeriodSeconds: &grace, Preconditions: &metav1.Preconditions{UID: new(r.GetUID())},
			PropagationPolicy: new(metav1.DeletePropagationBackground),
		})
	}))
}

// remove deletes a mirror whose real object or namespace is going. A claim is retired even then: a restore of the target can bring the real one back.
func (w writer) remove(ctx context.Context, r *record) error {
	if r.kind == mirror.Claims {
		return w.retire(ctx, r)
	}
	return w.delete(ctx, r, 0)
}

// retire deletes a mirror whose real object may live on. A Pod or a claim is marked as Retired first, so that no
// replica, now or after a restart, takes the deletion for a user's and deletes the real one.
func (w writer) retire(ctx context.Context, r *record) error {
	if (r.kind == mirror.Pods || r.kind == mirror.Claims) && !r.mark.Retired {
		if _, err := w.patch(ctx, r, 0, types.MergePatchType, mirror.RetirePatch(r.Object, r.mark)); err != nil {
			return client.IgnoreNotFound(err)
		}
	}
	if err := w.delete(ctx, r, 0); err != nil || r.kind != mirror.Claims {
		return err
	}
	// This comes after the delete, because the hub puts its own finalizer back on any other claim.
	_, err := w.patch(ctx, r, 0, types.StrategicMergePatchType, mirror.ReleasePatch(r.Object))
	return client.IgnoreNotFound(err)
}
