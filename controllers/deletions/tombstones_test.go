package deletions

import (
	"fmt"
	"slices"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
	"github.com/holdfast-dev/holdfast/internal/decide/translate"
)

var now = time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC)

func tombstone(resource string, uid types.UID) v1alpha1.Tombstone {
	return v1alpha1.Tombstone{GroupResource: v1alpha1.GroupResource{Resource: resource}, Name: string(uid), UID: uid, DeletedAt: metav1.NewTime(now)}
}

// deleted returns the held object that a tombstone is for.
func deleted(t v1alpha1.Tombstone) heldObject {
	h := heldObject{object: &metav1.PartialObjectMetadata{ObjectMeta: metav1.ObjectMeta{UID: t.UID}}, tombstone: &t}
	if t.Resource != "namespaces" {
		h.kind = translate.Secrets
	}
	return h
}

// fullOfOriginals returns tombstones that leave room for only the namespace's.
func fullOfOriginals() []v1alpha1.Tombstone {
	var all []v1alpha1.Tombstone
	for i := range v1alpha1.MaxTombstones - 1 {
		all = append(all, tombstone("secrets", types.UID(fmt.Sprint(i))))
	}
	return all
}

func TestMayGo(t *testing.T) {
	type targets = []*v1alpha1.SyncTarget
	target := func(ready metav1.ConditionStatus) *v1alpha1.SyncTarget {
		t := &v1alpha1.SyncTarget{}
		t.Spec.Heartbeat.GracePeriod = &metav1.Duration{Duration: time.Minute}
		t.Status.Conditions = []metav1.Condition{
			{Type: v1alpha1.ConditionHeartbeatHealthy, Reason: string(v1alpha1.HeartbeatHealthy)}, {Type: v1alpha1.ConditionReady, Status: ready},
		}
		return t
	}
	up, down, secret := target(metav1.ConditionTrue), target(metav1.ConditionFalse), deleted(tombstone("secrets", "a"))
	type answers = []v1alpha1.TombstoneState
	for name, tc := range map[string]struct {
		held heldObject
		// answers has one entry for each Assignment.
		answers        answers
		targets        targets
		after, recheck time.Duration
		goes           bool
	}{
		"in use":                          {answers: answers{""}, targets: targets{up}},
		"in use, during a removal":        {answers: answers{""}},
		"no longer placed":                {goes: true},
		"no longer stateful":              {held: heldObject{unneeded: true}, answers: answers{""}, targets: targets{up}, goes: true},
		"deleted, and not answered":       {held: secret, answers: answers{""}, targets: targets{up}, recheck: waitPoll},
		"answered by one of two targets":  {held: secret, answers: answers{v1alpha1.TombstoneDone, ""}, targets: targets{up, up}, recheck: waitPoll},
		"answered by both":                {held: secret, answers: answers{v1alpha1.TombstoneDone, v1alpha1.TombstoneDone}, targets: targets{up, up}, goes: true},
		"held by the target's finalizers": {held: secret, answers: answers{v1alpha1.TombstoneDeleting}, targets: targets{up}, after: time.Hour, recheck: waitPoll},
		"just before the deadline":        {held: secret, answers: answers{""}, targets: targets{down}, after: time.Minute - time.Second, recheck: time.Second},
		"at the deadline":                 {held: secret, answers: answers{""}, targets: targets{down}, after: time.Minute, goes: true},
		"its target has gone":             {held: secret, answers: answers{""}, targets: targets{nil}, goes: true},
		"deleted during a removal":        {held: secret, answers: answers{""}, goes: true},
	} {
		t.Run(name, func(t *testing.T) {
			g := NewWithT(t)
			assignments := make([]v1alpha1.Assignment, len(tc.answers))
			for i, answer := range tc.answers {
				assignments[i].Status.Tombstones = []v1alpha1.TombstoneStatus{{UID: "a", State: answer}}
			}
			goes, recheck := tc.held.mayGo(assignments, tc.targets, now.Add(tc.after))
			g.Expect(goes).To(Equal(tc.goes))
			if tc.recheck == 0 {
				g.Expect(recheck).To(BeZero())
			} else {
				g.Expect(recheck).To(Equal(now.Add(tc.after + tc.recheck)))
			}
		})
	}
}

func TestWantedTombstones(t *testing.T) {
	type list = []v1alpha1.Tombstone
	secret, namespace, full := tombstone("secrets", "secret"), tombstone("namespaces", "namespace"), fullOfOriginals()
	for name, tc := range map[string]struct {
		has  list
		done types.UID
		held []heldObject
		want list
	}{
		"a new deletion":                    {held: []heldObject{deleted(secret)}, want: list{secret}},
		"an original that is not deleted":   {held: []heldObject{{object: &corev1.Secret{}, kind: translate.Secrets}}},
		"a known deletion":                  {has: list{secret}, held: []heldObject{deleted(secret)}, want: list{secret}},
		"answered, but still on the hub":    {has: list{secret}, done: "secret", held: []heldObject{deleted(secret)}, want: list{secret}},
		"gone from the hub, but unanswered": {has: list{secret}, want: list{secret}},
		"answered and gone":                 {has: list{secret}, done: "secret", want: list{}},
		"the namespace's is never dropped":  {has: list{namespace}, done: "namespace", want: list{namespace}},
		"the last place is the namespace's": {has: full, held: []heldObject{deleted(secret), deleted(namespace)}, want: slices.Concat(full, list{namespace})},
		"a dropped one makes room":          {has: full, done: "0", held: []heldObject{deleted(secret)}, want: slices.Concat(full[1:], list{secret})},
	} {
		t.Run(name, func(t *testing.T) {
			g := NewWithT(t)
			a := &v1alpha1.Assignment{}
			a.Spec.Tombstones = slices.Clone(tc.has)
			a.Status.Tombstones = []v1alpha1.TombstoneStatus{{UID: tc.done, State: v1alpha1.TombstoneDone}}
			g.Expect(wantedTombstones(a, tc.held)).To(Equal(tc.want))
			g.Expect(a.Spec.Tombstones).To(Equal(tc.has), "the caller compares the two")
		})
	}
}

func TestWithPodTombstones(t *testing.T) {
	type list = []v1alpha1.Tombstone
	plain, earlier, taken := tombstone("pods", "web"), tombstone("pods", "web"), tombstone("pods", "web")
	earlier.DeletedAt, taken.LeaveRunning = metav1.NewTime(now.Add(-time.Hour)), true
	plain.GraceSeconds, taken.GraceSeconds = new(int64(7)), new(int64(7))
	evicted := plain
	evicted.Evicted = true
	for name, tc := range map[string]struct {
		change    func(*corev1.Pod)
		has, want list
	}{
		"the wait starts now":       {want: list{plain}},
		"the wait is not restarted": {has: list{earlier}, want: list{earlier}},
		"no room":                   {has: fullOfOriginals(), want: fullOfOriginals()},
		"never sent":                {change: func(p *corev1.Pod) { p.Finalizers = nil }},
		"no longer to be sent":      {change: func(p *corev1.Pod) { p.Annotations = map[string]string{v1alpha1.SendAnnotation: "false"} }},
		"evicted": {want: list{evicted}, change: func(p *corev1.Pod) {
			p.Status.Conditions = []corev1.PodCondition{{Type: corev1.DisruptionTarget, Status: corev1.ConditionTrue, Reason: "EvictionByEvictionAPI"}}
		}},
		"deleted by the hub's own controllers": {want: list{taken}, change: func(p *corev1.Pod) {
			p.Status.Conditions = []corev1.PodCondition{{Type: corev1.DisruptionTarget, Status: corev1.ConditionTrue, Reason: "DeletionByPodGC"}}
		}},
	} {
		t.Run(name, func(t *testing.T) {
			g := NewWithT(t)
			pod := &corev1.Pod{ObjectMeta: metav1.ObjectMeta{
				Name: "web", UID: "web", Finalizers: []string{v1alpha1.SyncFinalizer}, DeletionTimestamp: new(metav1.NewTime(now.Add(time.Hour))),
				DeletionGracePeriodSeconds: new(int64(7)),
			}}
			if tc.change != nil {
				tc.change(pod)
			}
			fields, err := runtime.DefaultUnstructuredConverter.ToUnstructured(pod)
			g.Expect(err).NotTo(HaveOccurred())
			g.Expect(withPodTombstones(tc.has, []*translate.Object{{Object: fields}}, now)).To(Equal(tc.want))
		})
	}
}
