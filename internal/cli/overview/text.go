package overview

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/util/duration"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
	"github.com/holdfast-dev/holdfast/internal/cli/display"
)

// Text lays the report out. No table has more than limit rows, and problems of
// one kind and reason share an entry, unless limit is 0.
func (r Report) Text(style display.Style, limit int) string {
	parts := []string{
		r.headline(style), r.problemsText(style, limit), r.trustText(style, limit),
		table(style, limit, r.Workspaces, "workspace", "WORKSPACE HOME STATUS TARGETS PLACEMENTS", Workspace.cells),
		table(style, limit, r.Targets, "target", "TARGET WORKSPACE STATUS HEARTBEAT GRACE NAMESPACES READY FAILED ORPHANS",
			func(t Target) []display.Cell { return t.cells(r.ObservedAt.Time) }),
		table(style, limit, r.Placements, "placement", "PLACEMENT WORKSPACE STATUS AVAILABLE NAMESPACES READY FAILED", Placement.cells),
	}
	if len(r.Omitted) > 0 {
		parts = append(parts, style.Prose(0, display.Caution, LeftOut(r.Omitted)))
	}
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), "\n")
}

// LeftOut says what the user may not list.
func LeftOut(omitted []Omission) string {
	var places []string
	resources := map[string][]string{}
	for _, o := range omitted {
		place := ""
		if len(o.Namespaces) > 0 {
			place = " in " + display.Some(o.Namespaces)
		}
		if resources[place] == nil {
			places = append(places, place)
		}
		resources[place] = append(resources[place], o.Resource)
	}
	for i, place := range places {
		places[i] = strings.Join(resources[place], ", ") + place
	}
	return "Left out, as you may not list them: " + strings.Join(places, "; ") + "."
}

func (r Report) headline(style display.Style) string {
	t := r.Totals
	return style.Prose(0, display.Heading, fmt.Sprintf("%d of %s and %d of %s ready. %s synced, %d failed, %s.",
		t.ReadyTargets, display.Count(t.Targets, "target"), t.ReadyPlacements, display.Count(t.Placements, "placement"),
		display.Count(t.Objects.Synced, "object"), t.Objects.Failed, display.Count(t.Orphans, "orphan")))
}

func (r Report) problemsText(style display.Style, limit int) string {
	switch {
	case len(r.Problems) > 0:
	case len(r.Omitted) > 0 && len(r.Targets)+len(r.Placements) == 0:
		return style.Prose(0, display.Caution, "There is no target or placement in what you may read. --namespace chooses another workspace.")
	case len(r.Omitted) > 0:
		return style.Prose(0, display.Good, "No problems in what you may read.")
	default:
		return style.Prose(0, display.Good, "No problems.")
	}
	var groups [][]Problem
	for _, p := range r.Problems {
		i := -1
		if limit > 0 {
			i = slices.IndexFunc(groups, func(g []Problem) bool { return g[0].Kind == p.Kind && g[0].Reason == p.Reason })
		}
		if i < 0 {
			groups = append(groups, []Problem{p})
		} else {
			groups[i] = append(groups[i], p)
		}
	}
	var text strings.Builder
	for _, group := range groups {
		first, names := group[0], make([]string, len(group))
		for i, p := range group {
			names[i] = p.label()
		}
		kind, message := first.Kind, first.Message
		if len(group) > 1 {
			kind, message = display.Count(len(group), kind), "The first: "+message
		}
		text.WriteString(style.Prose(0, display.Bad, fmt.Sprintf("%s: %s %s", first.Reason, kind, display.Some(names))))
		text.WriteString(style.Prose(2, display.Plain, message))
		for _, p := range group[:min(len(group), cmp.Or(limit, 1))] {
			if p.Command != "" {
				text.WriteString("  Run: " + style.Paint(display.Plain, p.Command) + "\n") // It is never wrapped, so that it can be pasted.
			}
		}
	}
	return text.String()
}

// trustText reminds of trust, which outlasts the operator that it was given for.
func (r Report) trustText(style display.Style, limit int) string {
	var lines []string
	for _, t := range r.Targets {
		if len(t.Trusted) > 0 && (limit <= 0 || len(lines) < limit) {
			lines = append(lines, style.Prose(0, display.Caution, fmt.Sprintf("Target %s is trusted with %s.", t.Name, display.Sorted(t.Trusted))))
		}
	}
	return strings.Join(lines, "")
}

func (p Problem) label() string {
	if p.Namespace == "" {
		return cmp.Or(p.Workspace, p.Name)
	}
	if p.Kind == kindService || p.Kind == kindOverride {
		return p.Namespace + "/" + p.Name
	}
	return p.home() + "/" + p.Name
}

func (id Identity) home() string { return cmp.Or(id.Workspace, "("+id.Namespace+")") }

func table[T any](style display.Style, limit int, items []T, noun, headings string, cells func(T) []display.Cell) string {
	if len(items) == 0 {
		return ""
	}
	rows := make([][]display.Cell, 1)
	for _, heading := range strings.Fields(headings) {
		rows[0] = append(rows[0], display.Cell{Text: heading, Tone: display.Heading})
	}
	shown := min(len(items), cmp.Or(limit, len(items)))
	for _, item := range items[:shown] {
		rows = append(rows, cells(item))
	}
	text := style.Grid(rows)
	if shown < len(items) {
		text += style.Prose(0, display.Plain, fmt.Sprintf("... and %s; --all shows them.", display.Count(len(items)-shown, "more "+noun)))
	}
	return text
}

var blank = display.Cell{Text: "-"}

func (w Workspace) cells() []display.Cell {
	targets, placements := display.Cell{Text: "?"}, display.Cell{Text: "?"}
	if t := w.Totals; t != nil {
		targets, placements = fraction(t.ReadyTargets, t.Targets), fraction(t.ReadyPlacements, t.Placements)
	}
	return []display.Cell{{Text: w.Path}, {Text: w.HomeNamespace}, w.cell(), targets, placements}
}

func (t Target) cells(now time.Time) []display.Cell {
	status := t.cell()
	for _, mark := range []struct {
		word string
		set  bool
	}{{"Deleting", t.Deleting}, {"Paused", t.Paused}, {"Drained", t.Drained}, {"Cordoned", t.Cordoned && !t.Drained}} {
		if mark.set {
			status.Text += "," + mark.word
			if t.Ready {
				status.Tone = display.Caution
			}
		}
	}
	heartbeat, grace := display.Cell{Text: string(t.Heartbeat), Tone: display.Bad}, blank
	switch {
	case t.Heartbeat == v1alpha1.HeartbeatHealthy:
		heartbeat.Tone = display.Good
	case t.LastHeartbeatTime == nil:
		heartbeat.Tone = display.Caution
	default:
		heartbeat.Text += " " + duration.HumanDuration(max(0, now.Sub(t.LastHeartbeatTime.Time)))
	}
	if left := t.GraceSecondsLeft; left != nil && *left > 0 {
		grace = display.Cell{Text: duration.HumanDuration(time.Duration(*left)*time.Second) + " left", Tone: display.Caution}
	} else if left != nil {
		grace = display.Cell{Text: "over", Tone: display.Bad}
	}
	return []display.Cell{
		{Text: t.Name}, {Text: t.home()}, status, heartbeat, grace, number(t.Namespaces, display.Plain),
		fraction(t.Objects.Ready, t.Objects.Synced), number(t.Objects.Failed, display.Bad), number(t.Orphans, display.Caution),
	}
}

func (p Placement) cells() []display.Cell {
	return []display.Cell{
		{Text: p.Name}, {Text: p.home()}, p.cell(), fraction(p.AvailableTargets, p.ChosenTargets), number(p.Namespaces, display.Plain),
		fraction(p.Objects.Ready, p.Objects.Synced), number(p.Objects.Failed, display.Bad),
	}
}

func (r Readiness) cell() display.Cell {
	if r.Ready {
		return display.Cell{Text: r.Reason, Tone: display.Good}
	}
	return display.Cell{Text: r.Reason, Tone: display.Bad}
}

func fraction(part, whole int) display.Cell {
	cell := display.Cell{Text: fmt.Sprintf("%d/%d", part, whole)}
	if part < whole {
		cell.Tone = display.Caution
	}
	return cell
}

func number(n int, unlessZero display.Tone) display.Cell {
	if n == 0 {
		return display.Cell{Text: "0"}
	}
	return display.Cell{Text: strconv.Itoa(n), Tone: unlessZero}
}
