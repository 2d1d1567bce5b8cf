package schedule

import (
	"fmt"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
	"github.com/holdfast-dev/holdfast/internal/decide/translate"
)

// request is a Placement with its references resolved.
type request struct {
	*v1alpha1.Placement
	namespaces []string
	selected   map[v1alpha1.TargetReference]bool
	// located holds every target of the location workspace.
	located []*target
	needs   []v1alpha1.GroupResource
	// preferred holds the selectors of spec.scheduling.prefer, and weighted those of spec.divide.weights.
	preferred, weighted []labels.Selector
	// single is true if the hub gives a namespace one target. yielded then lists, for a message, the selected namespaces that another Placement has.
	single  bool
	yielded []string
	// failed is set if the placement cannot be resolved, or may not be used. Nothing of it then changes.
	failed *problem

	choice
	// stranded lists the namespaces that stay only because the placement is mistyped.
	stranded []string
	// refused is set if the state gate has kept one of its namespaces from a chosen target.
	refused *problem
	// crowded is set if it is to divide a namespace among too many targets.
	crowded *problem
}

// problem is why a Placement is not Ready.
type problem struct{ reason, message string }

func (r *request) all() bool { return r.scheduling() == v1alpha1.SchedulingAll }

func (r *request) stays() bool { return keepsStateInPlace(r.Placement) }

func keepsStateInPlace(placement *v1alpha1.Placement) bool {
	return placement.Spec.StatefulPolicy != v1alpha1.StatefulRecreate
}

func (r *request) revoked() bool {
	return r.failed != nil && r.failed.reason == v1alpha1.ReasonBindRevoked
}

// remembers reports whether the placement's status names a target.
func (r *request) remembers(ref v1alpha1.TargetReference) bool {
	return slices.ContainsFunc(r.Status.Targets, func(c v1alpha1.ChosenTarget) bool { return c.TargetReference == ref })
}

func (r *request) scheduling() v1alpha1.SchedulingType {
	if r.single {
		return v1alpha1.SchedulingCount
	}
	return r.Spec.Scheduling.Type
}

// has reports whether the Assignment is, among others perhaps, this placement's.
func (r *request) has(a *v1alpha1.Assignment) bool {
	return a.Namespace == r.Namespace && slices.Contains(a.Spec.Placements, r.Name)
}

// count is the fewest targets that meet the request.
func (r *request) count() int {
	if c := r.Spec.Scheduling.Count; c != nil && !r.all() && !r.single {
		return int(*c)
	}
	return 1
}

func (p *planner) resolve(placement *v1alpha1.Placement) *request {
	r := &request{Placement: placement, selected: map[v1alpha1.TargetReference]bool{}}
	for _, step := range []func(*request) *problem{
		p.checkRight, p.selectNamespaces, p.limitToOneTarget, p.selectTargets, p.resolveExports, p.resolvePreferences, p.resolveWeights,
	} {
		if r.failed = step(r); r.failed != nil {
			break
		}
	}
	return r
}

func (p *planner) checkRight(r *request) *problem {
	author, revoked := p.Revoked[r.Name]
	if !revoked {
		return nil
	}
	return &problem{v1alpha1.ReasonBindRevoked, fmt.Sprintf(
		"User %q, who last changed it, may no longer bind the targets of workspace %s. What runs stays and deletions follow, but nothing else is sent. "+
			"To resume, give the right back, or have someone who has it run: kubectl annotate placements.%s %s -n %s %s-",
		author, r.Spec.LocationWorkspace, v1alpha1.GroupName, r.Name, r.Namespace, v1alpha1.AuthorAnnotation)}
}

func (p *planner) selectNamespaces(r *request) *problem {
	selector, err := namespaceSelector(r.Placement)
	if err != nil {
		return &problem{v1alpha1.ReasonInvalidSelector, fmt.Sprintf("Correct spec.namespaceSelector: %v.", err)}
	}
	for i := range p.Namespaces {
		ns := &p.Namespaces[i]
		if p.member(ns) && ns.DeletionTimestamp == nil && selector.Matches(labels.Set(ns.Labels)) {
			r.namespaces = append(r.namespaces, ns.Name)
		}
	}
	slices.Sort(r.namespaces)
	return nil
}

func (p *planner) member(namespace metav1.Object) bool {
	w := p.Tree.Of(namespace)
	return w != nil && w.Name == p.Workspace.Name
}

func (p *planner) selectTargets(r *request) *problem {
	location := p.Tree.Resolve(r.Namespace, r.Spec.LocationWorkspace)
	if location == nil {
		return &problem{v1alpha1.ReasonWorkspaceNotFound,
			fmt.Sprintf("Workspace %s does not exist. Create it, or change spec.locationWorkspace.", r.Spec.LocationWorkspace)}
	}
	selectors, failed := parseSelectors("spec.locationSelectors[%d]", r.Spec.LocationSelectors)
	if failed != nil {
		return failed
	}
	for ref, t := range p.targets {
		if ref.Workspace != location.Spec.Path {
			continue
		}
		r.located = append(r.located, t)
		if len(selectors) == 0 || firstMatch(selectors, t) >= 0 {
			r.selected[ref] = true
		}
	}
	slices.SortFunc(r.located, func(a, b *target) int { return compareRefs(a.ref, b.ref) })
	return nil
}

func (p *planner) resolveExports(r *request) *problem {
	for _, ref := range r.Spec.APIExports {
		w := p.Tree.Resolve(r.Namespace, ref.Path)
		if w == nil {
			return &problem{v1alpha1.ReasonWorkspaceNotFound,
				fmt.Sprintf("Workspace %s does not exist. Create it, or change spec.apiExports.", ref.Path)}
		}
		i := slices.IndexFunc(p.Exports, func(e v1alpha1.APIExport) bool {
			return e.Namespace == w.Spec.Namespace && e.Name == ref.Export
		})
		if i < 0 {
			return &problem{v1alpha1.ReasonExportNotFound,
				fmt.Sprintf("Workspace %s has no APIExport %s. Create it, or change spec.apiExports.", w.Spec.Path, ref.Export)}
		}
		for _, resource := range p.Exports[i].Spec.Resources {
			// A target whose own export lacks one of these still runs the workloads.
			if ref.Export != v1alpha1.KubernetesExportName || !translate.IsOptional(resource.GroupResource) {
				r.needs = append(r.needs, resource.GroupResource)
			}
		}
	}
	return nil
}
