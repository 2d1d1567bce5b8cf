package uninstall

import (
	"context"
	"fmt"

	networkingv1 "k8s.io/api/networking/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/util/retry"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
	"github.com/holdfast-dev/holdfast/internal/decide/translate"
)

var ingressKind = networkingv1.SchemeGroupVersion.WithKind("Ingress")

// restoreIngresses gives the Ingresses of a cluster hub their classes back. The webhook must have gone, or it would undo that.
func (u *uninstaller) restoreIngresses(ctx context.Context) error {
	restored, err := u.each(ctx, ingressKind, func(o *metav1.PartialObjectMetadata) (bool, error) {
		if _, recorded := o.Annotations[v1alpha1.IngressClassAnnotation]; !recorded {
			return false, nil
		}
		key := client.ObjectKeyFromObject(o)
		err := retry.RetryOnConflict(retry.DefaultBackoff, func() error {
			ingress := &translate.Object{}
			ingress.SetGroupVersionKind(ingressKind)
			if err := u.hub.Get(ctx, key, ingress); err != nil {
				return err
			}
			patch := client.MergeFromWithOptions(ingress.DeepCopy(), client.MergeFromWithOptimisticLock{})
			translate.RestoreIngress(ingress)
			return u.hub.Patch(ctx, ingress, patch)
		})
		if client.IgnoreNotFound(err) != nil {
			return false, fmt.Errorf("restoring the class of Ingress %s: %w", key, err)
		}
		return err == nil, nil
	})
	if restored > 0 {
		u.changed = true
		u.out.Say("Restored the class of %d Ingress(es).", restored)
	}
	return err
}
