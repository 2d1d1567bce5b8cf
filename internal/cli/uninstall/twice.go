package uninstall

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
	"github.com/holdfast-dev/holdfast/internal/decide/podstatus"
	"github.com/holdfast-dev/holdfast/internal/decide/translate"
	"github.com/holdfast-dev/holdfast/internal/decide/virtualnode"
	"github.com/holdfast-dev/holdfast/internal/decide/workspace"
)

// maxListedNamespaces keeps a refusal on one screen.
const maxListedNamespaces = 10

// podFacts is what decides whether a Pod would run both on the hub and on a target after an uninstall.
type podFacts struct {
	// ownNodes are the hub's real Nodes.
	ownNodes map[string]bool
	// onTargets are the hub namespaces that are assigned to a target, or have left orphans on one.
	onTargets map[string]bool
}

// wouldRunTwice reports whether a controller would replace the Pod on the hub, beside a copy that may run.
func (f podFacts) wouldRunTwice(pod *corev1.Pod) bool {
	if _, mirror := translate.MirrorOf(pod); mirror || metav1.GetControllerOfNoCopy(pod) == nil || podstatus.Finished(pod.Status.Phase) {
		return false
	}
	if node := pod.Spec.NodeName; node != "" {
		return translate.MayBeVirtual(node) && !f.ownNodes[node]
	}
	// A Pod that waits may be the replacement of one whose copy still runs.
	return pod.Spec.SchedulerName == translate.SchedulerName && f.onTargets[pod.Namespace]
}

// requireNothingRunsTwice only reads, and works whether or not the operator runs.
func (u *uninstaller) requireNothingRunsTwice(ctx context.Context) error {
	var facts podFacts
	var err error
	if facts.ownNodes, err = u.ownNodes(ctx); err != nil {
		return err
	}
	// The root Workspace may have gone with the CRDs. The hub's own Nodes then tell its kind.
	var root v1alpha1.Workspace
	if err := u.hub.Get(ctx, client.ObjectKey{Name: v1alpha1.RootWorkspaceName}, &root); ignoreAbsent(err) != nil {
		return fmt.Errorf("reading the root Workspace: %w", err)
	}
	if kind := workspace.HubKind(root.Annotations[v1alpha1.HubKindAnnotation]); kind != workspace.ClusterHub && (kind != "" || len(facts.ownNodes) == 0) {
		return nil
	}
	if facts.onTargets, err = u.namespacesOnTargets(ctx); err != nil {
		return err
	}
	counts := map[string]int{}
	err = u.eachPod(ctx, func(pod *corev1.Pod) {
		if facts.wouldRunTwice(pod) {
			counts[pod.Namespace]++
		}
	})
	if err != nil || len(counts) == 0 {
		return err
	}
	return errRunsTwice(counts)
}

func errRunsTwice(counts map[string]int) error {
	var places []string
	for _, namespace := range slices.Sorted(maps.Keys(counts)) {
		places = append(places, fmt.Sprintf("%d in %s", counts[namespace], namespace))
	}
	if len(places) > maxListedNamespaces {
		places = append(places[:maxListedNamespaces], fmt.Sprintf("more in %d other namespace(s)", len(places)-maxListedNamespaces))
	}
	return fmt.Errorf(`refusing to uninstall: Pods would start on the hub's own Nodes while their copies keep running on targets (%s).
While the operator runs, scale those workloads to zero, or delete their Placements and prune any orphans. Try again once the Pods have left the virtual Nodes.
To have them run in both places, stop the operator (with Helm: helm uninstall --no-hooks), and run: holdfast uninstall --%s`, strings.Join(places, ", "), allowTwiceFlag)
}

func (u *uninstaller) ownNodes(ctx context.Context) (map[string]bool, error) {
	var nodes corev1.NodeList
	if err := u.hub.List(ctx, &nodes); err != nil {
		return nil, fmt.Errorf("listing Nodes: %w", err)
	}
	own := map[string]bool{}
	for i := range nodes.Items {
		if node := &nodes.Items[i]; !virtualnode.Is(node) {
			own[node.Name] = true
		}
	}
	return own, nil
}

func (u *uninstaller) namespacesOnTargets(ctx context.Context) (map[string]bool, error) {
	var assignments v1alpha1.AssignmentList
	if err := u.hub.List(ctx, &assignments); ignoreAbsent(err) != nil {
		return nil, fmt.Errorf("listing Assignments: %w", err)
	}
	var targets v1alpha1.SyncTargetList
	if err := u.hub.List(ctx, &targets); ignoreAbsent(err) != nil {
		return nil, fmt.Errorf("listing SyncTargets: %w", err)
	}
	namespaces := map[string]bool{}
	for i := range assignments.Items {
		namespaces[assignments.Items[i].Spec.Namespace] = true
	}
	for i := range targets.Items {
		if orphans := targets.Items[i].Status.Orphans; orphans.Count > 0 {
			for _, namespace := range orphans.Namespaces {
				namespaces[namespace] = true
			}
		}
	}
	return namespaces, nil
}

// ignoreAbsent drops the error of an object that is gone, or whose CRD is.
func ignoreAbsent(err error) error {
	if apierrors.IsNotFound(err) || meta.IsNoMatchError(err) {
		return nil
	}
	return err
}
