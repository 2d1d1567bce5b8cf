package model

import (
	"maps"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"pgregory.net/rapid"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
	"github.com/holdfast-dev/holdfast/internal/decide/retention"
	"github.com/holdfast-dev/holdfast/internal/hub/history"
)

func pick[T any](w *world, label string, from ...T) T {
	return rapid.SampledFrom(from).Draw(w.t, label)
}

func (w *world) anyKey() key {
	return key{pick(w, "namespace", namespaceNames...), pick(w, "object", objectNames...)}
}

// anyTarget favours the targets that have Assignments, where a fault matters.
func (w *world) anyTarget() string {
	var names []string
	for _, a := range sorted(w.assignments) {
		names = append(names, a.Spec.TargetRef.Name, a.Spec.TargetRef.Name)
	}
	return pick(w, "target", append(names, targetNames...)...)
}

func (w *world) editTarget(edit func(*v1alpha1.SyncTarget)) {
	if t := w.targets[w.anyTarget()]; t != nil {
		edit(t)
	}
}

func (w *world) addTarget(name string) {
	if w.targets[name] == nil {
		w.targets[name] = &v1alpha1.SyncTarget{ObjectMeta: w.newMeta(home, name)}
		w.setPolicy(w.targets[name])
	}
}

func (w *world) setPolicy(t *v1alpha1.SyncTarget) {
	t.Spec.Heartbeat.Timeout = &metav1.Duration{Duration: timeout}
	t.Spec.Heartbeat.GracePeriod = &metav1.Duration{Duration: pick(w, "grace", 2*time.Minute, 10*time.Minute, 0)}
	t.Spec.EvictionPolicy = pick(w, "eviction", v1alpha1.EvictAfterGracePeriod, v1alpha1.EvictAfterGracePeriod, v1alpha1.EvictAfterGracePeriod, v1alpha1.EvictNever)
}

func (w *world) markDeleted(m *metav1.ObjectMeta) {
	if m.DeletionTimestamp == nil {
		m.DeletionTimestamp = new(metav1.NewTime(w.now))
	}
}

func named(names []string) metav1.LabelSelector {
	return metav1.LabelSelector{MatchExpressions: []metav1.LabelSelectorRequirement{{Key: "name", Operator: metav1.LabelSelectorOpIn, Values: names}}}
}

func selectedTargets(p *v1alpha1.Placement) []string {
	return p.Spec.LocationSelectors[0].MatchExpressions[0].Values
}

func selectedNamespaces(p *v1alpha1.Placement) []string {
	return p.Spec.NamespaceSelector.MatchExpressions[0].Values
}

// wanted returns a placement's count, or 0 for All.
func wanted(p *v1alpha1.Placement) int {
	if p.Spec.Scheduling.Count == nil {
		return 0
	}
	return int(*p.Spec.Scheduling.Count)
}

// place creates a Placement, or replaces its spec.
func (w *world) place(name string) {
	spec := v1alpha1.PlacementSpec{
		LocationSelectors: []metav1.LabelSelector{named(pick(w, "targets", targetNames, targetNames, targetNames[:2], targetNames[1:], []string{"a"}, []string{"b"}, []string{"typo"}))},
		NamespaceSelector: new(named(pick(w, "namespaces", namespaceNames, namespaceNames, namespaceNames[:1], namespaceNames[1:], []string{"typo"}))),
		Scheduling:        v1alpha1.Scheduling{Type: v1alpha1.SchedulingAll},
		StatefulPolicy:    pick(w, "policy", v1alpha1.StatefulStay, v1alpha1.StatefulStay, v1alpha1.StatefulRecreate),
	}
	if count := pick[int32](w, "count", 1, 1, 1, 2, 0); count > 0 {
		spec.Scheduling = v1alpha1.Scheduling{Type: v1alpha1.SchedulingCount, Count: &count}
	}
	if old := w.placements[name]; old != nil {
		spec.Divide = old.Spec.Divide
	}
	w.setSpec(name, spec)
}

func (w *world) setSpec(name string, spec v1alpha1.PlacementSpec) {
	if w.placements[name] == nil {
		w.placements[name] = &v1alpha1.Placement{ObjectMeta: w.newMeta(home, name), Spec: v1alpha1.PlacementSpec{NamespaceSelector: new(named(nil))}}
	}
	p := w.placements[name]
	if spec.LocationWorkspace = v1alpha1.RootPath; name == placementNames[len(placementNames)-1] {
		p.Namespace = guest
	}
	// What the hub has yet to see of the edit before is not held against it.
	had := slices.DeleteFunc(w.placed(p), func(namespace string) bool {
		return p.Status.Namespaces == 0 || !slices.ContainsFunc(w.assignmentsOf(namespace), func(a *v1alpha1.Assignment) bool { return slices.Contains(a.Spec.Placements, name) })
	})
	if p.Spec = spec; len(w.placed(p)) == 0 {
		w.mistyped[name] = append(had, w.mistyped[name]...)
	}
}

// replace deletes one of root's Placements, and makes it again under the other name, as it was or otherwise.
func (w *world) replace() {
	i := pick(w, "placement", 0, 1)
	if old := w.placements[placementNames[i]]; old != nil {
		delete(w.placements, old.Name)
		if w.setSpec(placementNames[1-i], old.Spec); pick(w, "otherwise", true, false) {
			w.place(placementNames[1-i])
		}
	}
}

// swap gives each of root's Placements the other's namespaces.
func (w *world) swap() {
	if p, q := w.placements[placementNames[0]], w.placements[placementNames[1]]; p != nil && q != nil {
		ofP, ofQ := p.Spec, q.Spec
		ofP.NamespaceSelector, ofQ.NamespaceSelector = ofQ.NamespaceSelector, ofP.NamespaceSelector
		w.setSpec(p.Name, ofP)
		w.setSpec(q.Name, ofQ)
	}
}

// label sets or removes a label of a namespace. That is intent, whatever a Placement is mistyped to say.
func (w *world) label(key string, value func(namespace string) string) {
	if ns := w.namespaces[pick(w, "namespace", namespaceNames...)]; ns != nil && ns.DeletionTimestamp == nil {
		if ns.Labels[key] != "" {
			delete(ns.Labels, key)
		} else {
			ns.Labels[key] = value(ns.Name)
		}
		for name, had := range w.mistyped {
			w.mistyped[name] = slices.DeleteFunc(slices.Clone(had), func(namespace string) bool { return namespace == ns.Name })
		}
	}
}

// strike removes copies behind Holdfast's back.
func (w *world) strike(c *cluster, matches func(key, *running) bool) {
	c.remove(func(k key, o *running) bool {
		if matches(k, o) {
			w.struckAt[k] = w.step + 1
		}
		return matches(k, o)
	})
}

func (w *world) restoreTarget() {
	c := w.clusters[w.anyTarget()]
	w.strike(c, func(key, *running) bool { return true })
	c.spaces = snapshot(c.backup)
	w.reached["restored target"]++
}

// apply creates or edits an original, and creates its namespace if need be.
func (w *world) apply(k key) {
	if w.namespaces[k.namespace] == nil {
		w.namespaces[k.namespace] = &corev1.Namespace{ObjectMeta: w.newMeta("", k.namespace)}
		if w.backup != nil && pick(w, "guest's", true, false) {
			w.namespaces[k.namespace].Labels[v1alpha1.WorkspaceLabel] = guest
		}
	}
	if w.namespaces[k.namespace].DeletionTimestamp != nil {
		return
	}
	o, exists := w.originals[k]
	if o.version++; !exists {
		o.uid, o.replicas = w.newUID(), 3
	}
	w.originals[k] = o
}

func (w *world) deleteOriginal(k key) {
	o, exists := w.originals[k]
	if !exists || !o.deletedAt.IsZero() {
		return
	}
	w.deleted[o.uid] = deletion{namespace: k.namespace}
	if o.held {
		o.deletedAt = w.now
		w.originals[k] = o
		return
	}
	delete(w.originals, k)
	w.witnessed[o.uid] = w.stale == nil
}

func (w *world) deleteUnseen(k key) {
	if o, exists := w.originals[k]; exists && o.deletedAt.IsZero() {
		w.deleted[o.uid] = deletion{namespace: k.namespace, forced: true}
		delete(w.originals, k)
	}
}

func (w *world) deleteNamespace(name string) {
	if w.namespaces[name] == nil {
		return
	}
	w.markDeleted(&w.namespaces[name].ObjectMeta)
	delete(w.overrides, name)
	for _, k := range keysOf(name) {
		w.deleteOriginal(k)
	}
	// Deleting a namespace asks for all that was ever in it to go.
	for uid, how := range w.deleted {
		if how.namespace == name {
			w.deleted[uid] = deletion{namespace: name}
		}
	}
}

func (w *world) prune(name string) {
	c, t := w.clusters[name], w.targets[name]
	if t == nil || t.Spec.Paused || c.away() {
		return
	}
	w.strike(c, func(k key, workload *running) bool {
		if workload.orphan && retention.Decide(retention.Facts{Hub: retention.HubNormal, Copy: retention.CopyPruned, Stateful: k.stateful()}).Action() == retention.Delete {
			w.reached["prune"]++
			return true
		}
		return false
	})
}

// restore puts the backup in the hub's place. What it brings back was, for this hub, never deleted.
func (w *world) restore() {
	w.hub = w.backup.clone()
	for _, o := range w.originals {
		if delete(w.deleted, o.uid); !o.deletedAt.IsZero() {
			w.deleted[o.uid] = deletion{}
		}
	}
	// The hub no longer knows of the runs and the wishes since its backup, and has older wishes again.
	clear(w.runs)
	w.restoredAt = w.step + 1
	w.reached["restore"]++
	w.restart()
}

// rebuild applies the backup's manifests to an empty hub, which gives them new UIDs and no status.
func (w *world) rebuild() {
	w.restore()
	w.ledger = history.Ledger{}
	clear(w.assignments)
	clear(w.heard)
	clear(w.mistyped)
	for _, t := range sorted(w.targets) {
		t.ObjectMeta, t.Status = w.newMeta(home, t.Name), v1alpha1.SyncTargetStatus{}
	}
	for _, p := range sorted(w.placements) {
		p.ObjectMeta, p.Status = w.newMeta(p.Namespace, p.Name), v1alpha1.PlacementStatus{}
	}
	for _, ns := range sorted(w.namespaces) {
		ns.UID, ns.DeletionTimestamp, ns.Annotations = w.newUID(), nil, nil
		for _, k := range keysOf(ns.Name) {
			if o, exists := w.originals[k]; exists {
				w.originals[k] = original{uid: w.newUID(), version: o.version, replicas: o.replicas}
			}
		}
	}
}

// pass lets time go by with the operator probing. Links do not change meanwhile, so two probes stand for all.
func (w *world) pass(d time.Duration) {
	w.probe()
	w.now = w.now.Add(d)
	w.probe()
}

func (w *world) anyWhile() time.Duration {
	return pick(w, "while", 3*time.Minute, timeout, 11*time.Minute, withdrawDelay, time.Second)
}

// actions are what users and faults do.
var actions = map[string]func(*world){
	"apply":            func(w *world) { w.apply(w.anyKey()) },
	"delete":           func(w *world) { w.deleteOriginal(w.anyKey()) },
	"delete unseen":    func(w *world) { w.deleteUnseen(w.anyKey()) },
	"delete namespace": func(w *world) { w.deleteNamespace(pick(w, "namespace", namespaceNames...)) },
	"delete copy": func(w *world) {
		struck := w.anyKey()
		w.strike(w.clusters[w.anyTarget()], func(k key, _ *running) bool { return k == struck })
	},
	"prune": func(w *world) { w.prune(w.anyTarget()) },

	"place":            func(w *world) { w.place(pick(w, "placement", placementNames...)) },
	"unplace":          func(w *world) { delete(w.placements, pick(w, "placement", placementNames...)) },
	"replace":          (*world).replace,
	"swap":             (*world).swap,
	"relabel":          func(w *world) { w.label("name", func(namespace string) string { return namespace }) },
	"change workspace": func(w *world) { w.label(v1alpha1.WorkspaceLabel, func(string) string { return guest }) },

	"omit":            (*world).omit,
	"vary":            (*world).vary,
	"delete override": (*world).deleteOverride,
	"divide":          (*world).divide,
	"undivide":        func(w *world) { w.editPlacement(func(spec *v1alpha1.PlacementSpec) { spec.Divide = nil }) },
	"scale":           (*world).scale,

	"break": func(w *world) {
		w.clusters[pick(w, "target", targetNames...)].broken[key{pick(w, "namespace", namespaceNames...), pick(w, "workload", workloadNames...)}] = true
	},
	"break everywhere": func(w *world) {
		broken := key{pick(w, "namespace", namespaceNames...), workloadNames[1]}
		w.deleteOriginal(broken)
		w.apply(broken)
		for _, c := range w.clusters {
			c.broken[broken] = true
		}
	},
	"repair": func(w *world) { clear(w.clusters[w.anyTarget()].broken) },
	"start a long job": func(w *world) {
		job := key{pick(w, "namespace", namespaceNames...), jobName}
		w.deleteOriginal(job)
		w.apply(job)
		w.clusters[w.anyTarget()].slow = true
	},
	"end jobs":       func(w *world) { w.clusters[w.anyTarget()].slow = false },
	"refuse":         func(w *world) { w.clusters[w.anyTarget()].refusing = true; w.pass(w.anyWhile()) },
	"back up target": func(w *world) { c := w.clusters[w.anyTarget()]; c.backup = snapshot(c.spaces) },
	"restore target": (*world).restoreTarget,

	"add target":    func(w *world) { w.addTarget(pick(w, "target", targetNames...)) },
	"delete target": func(w *world) { w.editTarget(func(t *v1alpha1.SyncTarget) { w.markDeleted(&t.ObjectMeta) }) },
	"edit policy":   func(w *world) { w.editTarget(w.setPolicy) },
	"cordon": func(w *world) {
		w.editTarget(func(t *v1alpha1.SyncTarget) { t.Spec.Unschedulable = true })
	},
	"pause": func(w *world) {
		w.editTarget(func(t *v1alpha1.SyncTarget) { t.Spec.Paused = true })
	},
	"drain": func(w *world) {
		w.editTarget(func(t *v1alpha1.SyncTarget) {
			t.Spec.EvictAfter = new(metav1.NewTime(w.now.Add(pick(w, "after", 0, time.Minute))))
		})
	},
	"uncordon": func(w *world) {
		w.editTarget(func(t *v1alpha1.SyncTarget) {
			t.Spec.Unschedulable, t.Spec.Paused, t.Spec.EvictAfter = false, false, nil
		})
	},

	"cut":             func(w *world) { w.clusters[w.anyTarget()].cut = true },
	"cut for a while": func(w *world) { w.clusters[w.anyTarget()].cut = true; w.pass(w.anyWhile()) },
	"cut most": func(w *world) {
		spared := pick(w, "spared", targetNames...)
		for name, c := range w.clusters {
			c.cut = name != spared
		}
	},
	"mend": func(w *world) { c := w.clusters[w.anyTarget()]; c.cut, c.refusing = false, false },
	"mend all": func(w *world) {
		for _, c := range w.clusters {
			c.cut, c.refusing = false, false
		}
	},
	"wait": func(w *world) { w.pass(w.anyWhile()) },

	"outage":          func(w *world) { w.now = w.now.Add(w.anyWhile()); w.restart() },
	"stale cache":     func(w *world) { w.stale = maps.Clone(w.cached()) },
	"empty cache":     func(w *world) { w.stale = map[key]original{} },
	"fresh cache":     func(w *world) { w.stale, w.staleOverrides = nil, nil },
	"stale overrides": func(w *world) { w.staleOverrides = maps.Clone(w.cachedOverrides()) },
	"back up":         func(w *world) { w.backup = new(w.clone()) },
	"restore":         (*world).restore,
	"rebuild":         (*world).rebuild,
}

// themes are the sets of actions that one history draws from. With all of them
// at once, a failover would seldom run its course before its target is deleted.
var themes = [][]string{
	{"cut for a while", "cut for a while", "wait", "mend", "mend all", "cut", "apply", "delete", "outage", "edit policy", "refuse"},
	{"cut for a while", "wait", "mend all", "place", "place", "unplace", "drain", "uncordon", "apply"},
	slices.Sorted(maps.Keys(actions)),
	{"cut for a while", "mend all", "wait", "drain", "cordon", "uncordon", "delete target", "add target", "apply", "delete namespace", "place"},
	{"apply", "delete", "delete unseen", "back up", "restore", "rebuild", "stale cache", "empty cache", "fresh cache", "cut for a while", "mend all", "prune"},
	{"place", "replace", "swap", "unplace", "relabel", "cordon", "uncordon", "wait", "wait", "apply"},
	{"break", "break everywhere", "repair", "start a long job", "end jobs", "drain", "uncordon", "place", "replace", "wait", "wait", "cut for a while", "mend all"},
	{"change workspace", "place", "place", "unplace", "delete namespace", "apply", "apply", "wait", "wait", "back up target", "restore target"},
	{"omit", "omit", "vary", "delete override", "stale overrides", "fresh cache", "apply", "delete", "place", "cut for a while", "mend all", "back up", "restore"},
	{"divide", "divide", "undivide", "scale", "break", "repair", "place", "drain", "uncordon", "wait", "cut for a while", "mend all", "omit", "delete override"},
}
