package schedule_test

import (
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
	"github.com/holdfast-dev/holdfast/internal/decide/heartbeat"
)

const (
	available = v1alpha1.AssignmentAvailable
	syncing   = v1alpha1.AssignmentSyncing
	withdrawn = v1alpha1.AssignmentWithdrawn
)

func (h *hub) addTarget(name string) {
	h.Targets = append(h.Targets, v1alpha1.SyncTarget{ObjectMeta: metav1.ObjectMeta{
		Namespace: "default", Name: name, Labels: map[string]string{"name": name}, CreationTimestamp: metav1.NewTime(h.Now),
	}})
	h.answer(name)
}

func (h *hub) target(name string) *v1alpha1.SyncTarget {
	return &h.Targets[slices.IndexFunc(h.Targets, func(t v1alpha1.SyncTarget) bool { return t.Name == name })]
}

func (h *hub) setReady(name string, status metav1.ConditionStatus) {
	meta.SetStatusCondition(&h.target(name).Status.Conditions, metav1.Condition{Type: v1alpha1.ConditionReady, Status: status, LastTransitionTime: metav1.NewTime(h.Now)})
}

func (h *hub) answer(name string) {
	// LostAt keeps the wall clock out of the condition.
	heartbeat.Record{State: v1alpha1.HeartbeatHealthy, LostAt: h.Now}.Write(h.target(name))
	h.setReady(name, metav1.ConditionTrue)
}

func (h *hub) silence(name string, state v1alpha1.HeartbeatState, ago time.Duration) {
	heartbeat.Record{State: state, LostAt: h.Now.Add(-ago)}.Write(h.target(name))
	h.setReady(name, metav1.ConditionFalse)
}

func (h *hub) lose(name string) { h.silence(name, v1alpha1.HeartbeatLost, 0) }
func (h *hub) expire(name string) {
	h.silence(name, v1alpha1.HeartbeatExpired, v1alpha1.DefaultGracePeriod)
}
func (h *hub) cordon(name string)  { h.target(name).Spec.Unschedulable = true }
func (h *hub) pause(name string)   { h.target(name).Spec.Paused = true }
func (h *hub) drain(name string)   { h.target(name).Spec.EvictAfter = new(metav1.NewTime(h.Now)) }
func (h *hub) undrain(name string) { h.target(name).Spec.EvictAfter = nil }

func (h *hub) deleteTarget(name string) {
	h.target(name).DeletionTimestamp = new(metav1.NewTime(h.Now))
}

func (h *hub) removeTarget(name string) {
	h.Targets = slices.DeleteFunc(h.Targets, func(t v1alpha1.SyncTarget) bool { return t.Name == name })
}

type option func(*v1alpha1.Placement)

func named(names ...string) metav1.LabelSelector {
	return metav1.LabelSelector{MatchExpressions: []metav1.LabelSelectorRequirement{{Key: "name", Operator: metav1.LabelSelectorOpIn, Values: names}}}
}

func on(targets ...string) option {
	return func(p *v1alpha1.Placement) {
		p.Spec.LocationSelectors = nil
		for _, name := range targets {
			p.Spec.LocationSelectors = append(p.Spec.LocationSelectors, named(name))
		}
	}
}

func of(namespaces ...string) option {
	return func(p *v1alpha1.Placement) { p.Spec.NamespaceSelector = new(named(namespaces...)) }
}

func count(n int32) option { return func(p *v1alpha1.Placement) { p.Spec.Scheduling.Count = &n } }

func from(path string) option {
	return func(p *v1alpha1.Placement) { p.Spec.LocationWorkspace = path }
}

func all(p *v1alpha1.Placement)      { p.Spec.Scheduling.Type = v1alpha1.SchedulingAll }
func recreate(p *v1alpha1.Placement) { p.Spec.StatefulPolicy = v1alpha1.StatefulRecreate }
func inTeam(p *v1alpha1.Placement)   { p.Namespace, p.Spec.LocationWorkspace = "team", "root" }

// place creates a Placement, or edits the one of that name.
func (h *hub) place(name string, options ...option) {
	if !slices.ContainsFunc(h.Placements, func(p v1alpha1.Placement) bool { return p.Name == name }) {
		h.Placements = append(h.Placements, v1alpha1.Placement{
			ObjectMeta: metav1.ObjectMeta{Namespace: "default", Name: name, CreationTimestamp: metav1.NewTime(h.Now)},
			Spec:       v1alpha1.PlacementSpec{Scheduling: v1alpha1.Scheduling{Type: v1alpha1.SchedulingCount}, StatefulPolicy: v1alpha1.StatefulStay},
		})
	}
	for _, set := range options {
		set(h.placement(name))
	}
}

func (h *hub) placement(name string) *v1alpha1.Placement {
	return &h.Placements[slices.IndexFunc(h.Placements, func(p v1alpha1.Placement) bool { return p.Name == name })]
}

// unplace deletes p.
func (h *hub) unplace() {
	h.Placements = slices.DeleteFunc(h.Placements, func(p v1alpha1.Placement) bool { return p.Name == "p" })
}

// start places p, and runs it.
func (h *hub) start(options ...option) {
	h.Helper()
	h.place("p", options...)
	h.run()
}
