package webhooks

// The operator replaces this webhook's rules with the resources that some target is not sent.

// +kubebuilder:webhook:name=unexported.warning.workload.kcp.io,path=/warn-unexported,mutating=false,failurePolicy=ignore,sideEffects=None,timeoutSeconds=2,admissionReviewVersions=v1,groups="",versions=v1,resources=podtemplates,verbs=create,patch=`{"matchConditions":[{"name":"could-be-sent","expression":"!request.namespace.startsWith('kube-') && !('workload.kcp.io/mirror' in object.metadata.?labels.orValue({})) && object.metadata.?annotations[?'workload.kcp.io/send'].orValue('') != 'false'"}]}`

import (
	"context"
	"fmt"
	"slices"

	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/log"
	"sigs.k8s.io/controller-runtime/pkg/webhook/admission"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
	"github.com/holdfast-dev/holdfast/internal/hub/lookup"
)

// UnexportedName is the name of the webhook that warns of an object which will stay on the hub.
const UnexportedName = "unexported.warning." + v1alpha1.GroupName

// RegisterUnexported serves that webhook. It only warns, so a cache with the indexes of package lookup is good enough.
func RegisterUnexported(server Server, cache client.Client, operatorNamespace string) {
	cached := hub{client: cache, operatorNamespace: operatorNamespace}
	server.Register("/warn-unexported", &admission.Webhook{Handler: admission.HandlerFunc(func(ctx context.Context, req admission.Request) admission.Response {
		resource := v1alpha1.GroupResource{Group: req.Resource.Group, Resource: req.Resource.Resource}
		missed, err := targetWithout(ctx, cached, req.Namespace, resource)
		if err != nil {
			log.FromContext(ctx).V(1).Info("Cannot tell whether an object will be sent", "error", err)
		}
		if missed == nil {
			return admission.Allowed("")
		}
		return admission.Allowed("").WithWarnings(fmt.Sprintf("this %s is not sent to target %s, since none of its APIExports lists %s; add it to one, or annotate the object with %s=false",
			req.Kind.Kind, missed, resource, v1alpha1.SendAnnotation))
	})})
}

// targetWithout returns the first by name of a namespace's targets that serve a resource and are not sent it, or nil.
func targetWithout(ctx context.Context, cached hub, namespace string, resource v1alpha1.GroupResource) (*v1alpha1.TargetReference, error) {
	var assignments v1alpha1.AssignmentList
	if err := cached.client.List(ctx, &assignments, client.MatchingFields{lookup.ByNamespace: namespace}, client.UnsafeDisableDeepCopy); err != nil || len(assignments.Items) == 0 {
		return nil, err
	}
	tree, err := cached.tree(ctx)
	if err != nil {
		return nil, err
	}
	var first *v1alpha1.TargetReference
	for i := range assignments.Items {
		a := &assignments.Items[i]
		ref, w := a.Spec.TargetRef, tree.ByPath(a.Spec.TargetRef.Workspace)
		if a.Ending() || w == nil || (first != nil && first.Name <= ref.Name) {
			continue
		}
		var target v1alpha1.SyncTarget
		if err := cached.client.Get(ctx, client.ObjectKey{Namespace: w.Spec.Namespace, Name: ref.Name}, &target, client.UnsafeDisableDeepCopy); client.IgnoreNotFound(err) != nil {
			return nil, err
		}
		if slices.Contains(target.Status.UnexportedResources, resource) {
			first = &ref
		}
	}
	return first, nil
}
