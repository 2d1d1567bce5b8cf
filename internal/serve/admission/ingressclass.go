package admission

// +kubebuilder:rbac:groups=networking.k8s.io,resources=ingressclasses,resourceNames=target.workload.kcp.io,verbs=get;create;patch;delete

import (
	"context"
	"fmt"

	registrationv1 "k8s.io/api/admissionregistration/v1"
	networkingv1 "k8s.io/api/networking/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1ac "k8s.io/client-go/applyconfigurations/meta/v1"
	networkingv1ac "k8s.io/client-go/applyconfigurations/networking/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
)

// ensureIngressClass gives a cluster hub the class that its workspaces' Ingresses get, since the webhooks of some Ingress
// controllers refuse a class that does not exist. The configuration whose webhook sets the class owns it, so both go together.
func ensureIngressClass(ctx context.Context, hub client.Client) error {
	err := hub.Get(ctx, client.ObjectKey{Name: v1alpha1.IngressClass}, &networkingv1.IngressClass{})
	if apierrors.IsNotFound(err) {
		err = createIngressClass(ctx, hub)
	}
	if err != nil {
		return fmt.Errorf("registering IngressClass %q: %w", v1alpha1.IngressClass, err)
	}
	return nil
}

func createIngressClass(ctx context.Context, hub client.Client) error {
	var owner registrationv1.MutatingWebhookConfiguration
	if err := hub.Get(ctx, client.ObjectKey{Name: ConfigurationName}, &owner); err != nil {
		return err
	}
	return hub.Apply(ctx, networkingv1ac.IngressClass(v1alpha1.IngressClass).
		WithOwnerReferences(metav1ac.OwnerReference().
			WithAPIVersion(registrationv1.SchemeGroupVersion.String()).WithKind("MutatingWebhookConfiguration").WithName(owner.Name).WithUID(owner.UID)).
		WithSpec(networkingv1ac.IngressClassSpec().WithController(v1alpha1.GroupName+"/target")), fieldOwner)
}
