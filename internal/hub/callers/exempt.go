package callers

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/util/retry"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
	"github.com/holdfast-dev/holdfast/internal/decide/route"
	"github.com/holdfast-dev/holdfast/internal/decide/translate"
	"github.com/holdfast-dev/holdfast/internal/decide/workspace"
	"github.com/holdfast-dev/holdfast/internal/hub/access"
	"github.com/holdfast-dev/holdfast/internal/hub/lookup"
)

// admissionLag is how long the hub's API servers get to act on a changed webhook configuration.
const admissionLag = time.Second

// Exempt makes sure that no webhook on a target can refuse the operator's writes, and returns who the operator is. It must come before
// the first of them: the way to those webhooks leads through the operator. The hub calls no webhook for a write to a webhook configuration.
func Exempt(ctx context.Context, live client.Client, operatorNamespace string) (route.Operator, error) {
	operator := route.Operator{Namespace: operatorNamespace}
	self, err := access.Self(ctx, live)
	if err != nil {
		// A webhook may refuse even that question.
		if changed, _ := edit(ctx, live, operatorNamespace, operator.ExemptionPatch); len(changed) == 0 {
			return operator, err
		}
		if self, err = access.Self(ctx, live); err != nil {
			return operator, err
		}
	}
	operator.User = self
	_, err = edit(ctx, live, operatorNamespace, operator.ExemptionPatch)
	return operator, err
}

// Release makes the webhooks that run on targets fail open, and returns the kinds and names of the configurations that it changed.
func Release(ctx context.Context, live client.Client, operatorNamespace string) ([]string, error) {
	return edit(ctx, live, operatorNamespace, route.ReleasePatch)
}

// OnTargetsOf returns those callers of a kind whose pods run on targets.
func OnTargetsOf(ctx context.Context, live client.Reader, operatorNamespace string, kind route.CallerKind) ([]*translate.Object, error) {
	all, survey, err := readLive(ctx, live, operatorNamespace, kind)
	return slices.DeleteFunc(all, func(o *translate.Object) bool { return !slices.ContainsFunc(route.PortsOf(o), survey.OnTargets) }), err
}

// edit patches each webhook configuration for which there is a patch, and gives the hub time to follow.
func edit(ctx context.Context, live client.Client, operatorNamespace string, patchFor func(*translate.Object, route.Survey) []byte) (changed []string, err error) {
	err = retry.RetryOnConflict(retry.DefaultRetry, func() error {
		configurations, survey, err := readLive(ctx, live, operatorNamespace, route.WebhookKinds...)
		for _, configuration := range configurations {
			if patch := patchFor(configuration, survey); patch != nil {
				patchErr := Patch(ctx, live, configuration, patch)
				if err = errors.Join(err, patchErr); patchErr == nil {
					changed = append(changed, configuration.GetKind()+" "+configuration.GetName())
				}
			}
		}
		return err
	})
	if len(changed) > 0 {
		select {
		case <-ctx.Done():
		case <-time.After(admissionLag):
		}
	}
	return changed, err
}

// readLive reads the callers of some kinds, and which of their Services have their pods on targets.
func readLive(ctx context.Context, live client.Reader, operatorNamespace string, kinds ...route.CallerKind) ([]*translate.Object, route.Survey, error) {
	var workspaces v1alpha1.WorkspaceList
	if err := live.List(ctx, &workspaces); lookup.IgnoreGone(err) != nil {
		return nil, route.Survey{}, fmt.Errorf("listing Workspaces: %w", err)
	}
	var all []*translate.Object
	var ports []route.Port
	for _, kind := range kinds {
		var list unstructured.UnstructuredList
		list.SetGroupVersionKind(kind.GroupVersion().WithKind(kind.Kind + "List"))
		if err := live.List(ctx, &list); err != nil {
			return nil, route.Survey{}, fmt.Errorf("listing %s: %w", kind.Resource, err)
		}
		for i := range list.Items {
			all, ports = append(all, &list.Items[i]), append(ports, route.PortsOf(&list.Items[i])...)
		}
	}
	tree := workspace.NewTree(workspaces.Items, operatorNamespace)
	onTargets, err := liveOnTargets(ctx, live, tree, slices.Compact(slices.SortedFunc(slices.Values(ports), route.Port.Compare)))
	if err != nil {
		return nil, route.Survey{}, err
	}
	return all, route.NewSurvey(tree.HubPolicy(), all, func(p route.Port) bool { return onTargets[p] }), nil
}

func liveOnTargets(ctx context.Context, live client.Reader, tree workspace.Tree, ports []route.Port) (map[route.Port]bool, error) {
	onTargets := map[route.Port]bool{}
	for _, port := range ports {
		if tree.Reserved(port.Namespace) {
			continue
		}
		service := &corev1.Service{}
		err := live.Get(ctx, client.ObjectKey{Namespace: port.Namespace, Name: port.Service}, service)
		if apierrors.IsNotFound(err) {
			service = nil
		} else if err != nil {
			return nil, fmt.Errorf("reading Service %s: %w", port.Host(), err)
		}
		if onTargets[port], err = OnTargets(ctx, live, tree, port, service); err != nil {
			return nil, err
		}
	}
	return onTargets, nil
}

// OnTargets reads a port's namespace, and reports whether the pods of its Service, which may be nil, can only be on targets.
func OnTargets(ctx context.Context, from client.Reader, tree workspace.Tree, port route.Port, service *corev1.Service) (bool, error) {
	ns := &corev1.Namespace{}
	if err := from.Get(ctx, client.ObjectKey{Name: port.Namespace}, ns); client.IgnoreNotFound(err) != nil {
		return false, fmt.Errorf("reading namespace %s: %w", port.Namespace, err)
	}
	ns.Name = port.Namespace
	return route.OnTargets(tree, ns, service), nil
}

// Patch sends a strategic merge patch to a webhook configuration. One that has gone is no error.
func Patch(ctx context.Context, hub client.Writer, configuration *translate.Object, patch []byte) error {
	err := hub.Patch(ctx, configuration.DeepCopy(), client.RawPatch(types.StrategicMergePatchType, patch), client.FieldOwner(translate.FieldManager))
	if client.IgnoreNotFound(err) != nil {
		return fmt.Errorf("writing %s %s: %w", configuration.GetKind(), configuration.GetName(), err)
	}
	return nil
}
