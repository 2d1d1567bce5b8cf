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

// APIsOnTargets returns the names of the APIServices whose pods run on targets.
func APIsOnTargets(ctx context.Context, live client.Reader, operatorNamespace string) (names []string, err error) {
	err = visit(ctx, live, operatorNamespace, route.APIServices, func(apiService *translate.Object, onTargets func(route.Port) bool) error {
		if slices.ContainsFunc(route.PortsOf(apiService), onTargets) {
			names = append(names, apiService.GetName())
		}
		return nil
	})
	return names, err
}

type editor func(configuration *translate.Object, onTargets func(route.Port) bool) []byte

// edit patches each webhook configuration for which there is a patch, and gives the hub time to follow.
func edit(ctx context.Context, live client.Client, operatorNamespace string, patchFor editor) (changed []string, err error) {
	for _, kind := range route.WebhookKinds {
		err = errors.Join(err, retry.RetryOnConflict(retry.DefaultRetry, func() error {
			return visit(ctx, live, operatorNamespace, kind, func(configuration *translate.Object, onTargets func(route.Port) bool) error {
				patch := patchFor(configuration, onTargets)
				if patch == nil {
					return nil
				}
				err := Patch(ctx, live, kind, configuration.GetName(), patch)
				if err == nil {
					changed = append(changed, kind.Kind+" "+configuration.GetName())
				}
				return err
			})
		}))
	}
	if len(changed) > 0 {
		select {
		case <-ctx.Done():
		case <-time.After(admissionLag):
		}
	}
	return changed, err
}

// visit reads the callers of a kind, and for each, which of its Services have their pods on targets.
func visit(ctx context.Context, live client.Reader, operatorNamespace string, kind route.CallerKind, each func(*translate.Object, func(route.Port) bool) error) error {
	var workspaces v1alpha1.WorkspaceList
	if err := live.List(ctx, &workspaces); lookup.IgnoreGone(err) != nil {
		return fmt.Errorf("listing Workspaces: %w", err)
	}
	tree := workspace.NewTree(workspaces.Items, operatorNamespace)
	var list unstructured.UnstructuredList
	list.SetGroupVersionKind(kind.GroupVersion().WithKind(kind.Kind + "List"))
	if err := live.List(ctx, &list); err != nil {
		return fmt.Errorf("listing %s: %w", kind.Resource, err)
	}
	for i := range list.Items {
		onTargets, err := liveOnTargets(ctx, live, tree, route.PortsOf(&list.Items[i]))
		if err == nil {
			err = each(&list.Items[i], func(p route.Port) bool { return onTargets[p] })
		}
		if err != nil {
			return err
		}
	}
	return nil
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
func Patch(ctx context.Context, hub client.Writer, kind route.CallerKind, name string, patch []byte) error {
	configuration := &translate.Object{}
	configuration.SetGroupVersionKind(kind.GroupVersionKind)
	configuration.SetName(name)
	err := hub.Patch(ctx, configuration, client.RawPatch(types.StrategicMergePatchType, patch), client.FieldOwner(translate.FieldManager))
	if client.IgnoreNotFound(err) != nil {
		return fmt.Errorf("writing %s %s: %w", kind.Kind, name, err)
	}
	return nil
}
