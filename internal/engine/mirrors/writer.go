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
)

// requestTimeout outlasts the 30s that an admission webhook may take. The wait for the budget has no limit.
const requestTimeout = 45 * time.Second

// writer makes every write of a mirror on the hub, each within the rate limit. It never uses server-side apply: that would fail on
// the fields of a newer target, which the hub should drop, and would merge a new mirror into someone else's object of that name.
type writer struct {
	objects dynamic.Interface
	account *account
}

func (w writer) in(kind *mirror.Kind, o *mirror.Object) dynamic.ResourceInterface {
	return w.objects.Resource(kind.GroupVersionResource).Namespace(o.GetNamespace())
}

func (w writer) write(ctx context.Context, size int, request func(context.Context) error) error {
	if err := w.account.spend(ctx, size); err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	if err := request(ctx); err != nil {
		return fmt.Errorf("on the hub: %w", err)
	}
	return nil
}

func (w writer) create(ctx context.Context, kind *mirror.Kind, o *mirror.Object) (made *mirror.Object, err error) {
	err = w.write(ctx, mirror.Size(o.Object), func(ctx context.Context) error {
		made, err = w.in(kind, o).Create(ctx, o, metav1.CreateOptions{FieldManager: translate.FieldManager, FieldValidation: metav1.FieldValidationIgnore})
		return err
	})
	return made, err
}

// patch is charged for size, the whole object's, since the hub stores all of it again however little changes.
func (w writer) patch(ctx context.Context, r *record, size int, as types.PatchType, body []byte, subresources ...string) (patched *mirror.Object, err error) {
	err = w.write(ctx, size, func(ctx context.Context) error {
		patched, err = w.in(r.kind, r.Object).Patch(ctx, r.GetName(), as, body,
			metav1.PatchOptions{FieldManager: translate.FieldManager, FieldValidation: metav1.FieldValidationIgnore}, subresources...)
		return err
	})
	return patched, err
}

// delete removes a mirror. With a grace period it leaves a Pod terminating, since the hub has no kubelet to end it.
func (w writer) delete(ctx context.Context, r *record, grace int64) error {
	return client.IgnoreNotFound(w.write(ctx, 0, func(ctx context.Context) error {
		return w.in(r.kind, r.Object).Delete(ctx, r.GetName(), metav1.DeleteOptions{
			GracePeriodSeconds: &grace, Preconditions: &metav1.Preconditions{UID: new(r.GetUID())},
			PropagationPolicy: new(metav1.DeletePropagationBackground),
		})
	}))
}

// retire deletes a mirror whose real object may live on. A Pod is marked as Retired first, so that no
// replica, now or after a restart, takes the deletion for a user's and deletes the real Pod.
func (w writer) retire(ctx context.Context, r *record) error {
	if r.kind == mirror.Pods && !r.mark.Retired {
		if _, err := w.patch(ctx, r, 0, types.MergePatchType, mirror.RetirePatch(r.Object, r.mark)); err != nil {
			return client.IgnoreNotFound(err)
		}
	}
	return w.delete(ctx, r, 0)
}
