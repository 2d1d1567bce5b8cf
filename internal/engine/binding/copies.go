package binding

import (
	"cmp"
	"slices"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
	"github.com/holdfast-dev/holdfast/internal/decide/translate"
)

// WriteCopies fills in that part of an Assignment's status. While some objects are unread, those keep the reports that they have.
func (b *Binding) WriteCopies(status *v1alpha1.AssignmentStatus, kinds Kinds, unread bool) {
	var reports []v1alpha1.CopyReport
	visited := map[v1alpha1.ObjectName]bool{}
	b.locked(func() {
		for key, e := range b.entries {
			if e.Report != nil && kinds.Serves(key.Kind) {
				reports = append(reports, *e.Report)
			}
			if unread && len(status.Copies) > 0 && e.Progress != Unvisited {
				visited[v1alpha1.ObjectName{GroupResource: key.Kind.Ref(), Name: key.Name}] = true
			}
		}
	})
	for _, report := range status.Copies {
		if unread && !visited[report.ObjectName] {
			reports = append(reports, report)
		}
	}
	// If there are too many, Deployments keep their places: those that are divided depend on their reports.
	rank := map[v1alpha1.GroupResource]int{translate.Deployments.Ref(): -1}
	slices.SortFunc(reports, func(a, b v1alpha1.CopyReport) int {
		return cmp.Or(rank[a.GroupResource]-rank[b.GroupResource], cmp.Compare(a.Resource, b.Resource), cmp.Compare(a.Group, b.Group), cmp.Compare(a.Name, b.Name))
	})
	status.Copies = reports[:min(len(reports), v1alpha1.MaxCopies)]
}
