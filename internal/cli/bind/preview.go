package bind

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
	"github.com/holdfast-dev/holdfast/internal/cli/session"
	"github.com/holdfast-dev/holdfast/internal/decide/schedule"
	"github.com/holdfast-dev/holdfast/internal/decide/workspace"
	"github.com/holdfast-dev/holdfast/internal/kube/nested"
)

// preview tells what a dry run has found: how the Placement would change, and what it would select.
func (w written) preview(ctx context.Context, hub client.Client, out session.Printer, path string) error {
	outcome := "would be " + string(w.result)
	if w.result == controllerutil.OperationResultNone {
		outcome = "would stay as it is"
	}
	out.Say("Placement %s %s in workspace %s.", w.placement.Name, outcome, path)
	changes, err := changedFields(&w.before, &w.placement.Spec)
	if err != nil {
		return err
	}
	for _, change := range changes {
		out.Say("  %s", change)
	}
	tree, err := session.ReadTree(ctx, hub)
	if err != nil {
		return err
	}
	for _, selection := range []struct {
		what string
		list func(context.Context, client.Client, workspace.Tree, *v1alpha1.Placement) ([]string, error)
	}{{"namespaces", selectedNamespaces}, {"targets", selectedTargets}} {
		switch names, err := selection.list(ctx, hub, tree, w.placement); {
		case apierrors.IsForbidden(err):
			out.Say("It selects %s that you may not list.", selection.what)
		case err != nil:
			return fmt.Errorf("listing the %s: %w", selection.what, err)
		case len(names) == 0:
			out.Say("It selects no %s.", selection.what)
		default:
			out.Say("It selects the %s %s.", selection.what, strings.Join(names, ", "))
		}
	}
	return nil
}

// changedFields gives a line for each field of the spec that differs.
func changedFields(before, after *v1alpha1.PlacementSpec) ([]string, error) {
	was, err := runtime.DefaultUnstructuredConverter.ToUnstructured(before)
	if err != nil {
		return nil, err
	}
	is, err := runtime.DefaultUnstructuredConverter.ToUnstructured(after)
	if err != nil {
		return nil, err
	}
	both := maps.Clone(was)
	maps.Copy(both, is)
	var lines []string
	for _, name := range slices.Sorted(maps.Keys(both)) {
		switch from, to := string(nested.Encode(was[name])), string(nested.Encode(is[name])); {
		case from == to:
		case was[name] == nil:
			lines = append(lines, fmt.Sprintf("spec.%s: %s", name, to))
		case is[name] == nil:
			lines = append(lines, fmt.Sprintf("spec.%s: removed (was %s)", name, from))
		default:
			lines = append(lines, fmt.Sprintf("spec.%s: %s (was %s)", name, to, from))
		}
	}
	return lines, nil
}

func selectedNamespaces(ctx context.Context, hub client.Client, tree workspace.Tree, placement *v1alpha1.Placement) (names []string, err error) {
	var namespaces corev1.NamespaceList
	err = hub.List(ctx, &namespaces)
	for i := range namespaces.Items {
		if ns := &namespaces.Items[i]; schedule.Selects(tree, placement, ns) {
			names = append(names, ns.Name)
		}
	}
	return names, err
}

// selectedTargets also says why one cannot be chosen now.
func selectedTargets(ctx context.Context, hub client.Client, tree workspace.Tree, placement *v1alpha1.Placement) (names []string, err error) {
	location := tree.Resolve(placement.Namespace, placement.Spec.LocationWorkspace)
	if location == nil {
		return nil, nil
	}
	var targets v1alpha1.SyncTargetList
	err = hub.List(ctx, &targets, client.InNamespace(location.Spec.Namespace))
	for i := range targets.Items {
		target := &targets.Items[i]
		switch why := schedule.RejectionOf(target, time.Now()); {
		case !schedule.SelectsTarget(placement, target):
		case why != "":
			names = append(names, fmt.Sprintf("%s (%s)", target.Name, why))
		default:
			names = append(names, target.Name)
		}
	}
	return names, err
}
