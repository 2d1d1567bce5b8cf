package mirrors

import (
	"testing"

	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/holdfast-dev/holdfast/internal/decide/mirror"
	"github.com/holdfast-dev/holdfast/internal/decide/translate"
)

func testPod(uid types.UID, terminating bool) *mirror.Object {
	o := &mirror.Object{}
	o.SetNamespace("app")
	o.SetUID(uid)
	if terminating {
		o.SetDeletionTimestamp(new(metav1.Unix(1, 0)))
	}
	return o
}

func mirrorPod(deleted, retired bool) *record {
	return &record{testPod("mirror", deleted), mirror.Pods, translate.MirrorMark{Name: "web", UID: "real", Retired: retired}}
}

func TestOnlyADeletionByOthersIsQueued(t *testing.T) {
	for name, test := range map[string]struct{ deleted, retired, want bool }{
		"not deleted":         {},
		"deleted by a user":   {deleted: true, want: true},
		"deleted by Holdfast": {deleted: true, retired: true},
	} {
		t.Run(name, func(t *testing.T) {
			g, ds, r := NewWithT(t), newDeletions(newQueues().requests), mirrorPod(test.deleted, test.retired)
			ds.note(r)
			g.Expect(ds.pending(r.key()) != nil).To(Equal(test.want))
			g.Expect(ds.requests.Idle()).To(Equal(!test.want))
		})
	}
}

func TestADeletionIsRememberedUntilTheCacheShowsIt(t *testing.T) {
	for name, test := range map[string]struct {
		done           bool
		cached         *mirror.Object
		underWay, kept bool
	}{
		"pending, and the Pod runs":     {cached: testPod("real", false), underWay: true, kept: true},
		"pending, and the Pod is gone":  {kept: true},
		"done, and the cache is behind": {done: true, cached: testPod("real", false), underWay: true, kept: true},
		"done, and the Pod terminates":  {done: true, cached: testPod("real", true)},
		"done, and the Pod is replaced": {done: true, cached: testPod("other", false)},
		"done, and the Pod is gone":     {done: true},
	} {
		t.Run(name, func(t *testing.T) {
			g, ds, r := NewWithT(t), newDeletions(newQueues().requests), mirrorPod(true, false)
			if ds.note(r); test.done {
				ds.complete(ds.pending(r.key()))
			}
			g.Expect(ds.underWay(r.key(), test.cached)).To(Equal(test.underWay))
			g.Expect(ds.byKey[r.key()] != nil).To(Equal(test.kept))
		})
	}
}

func TestDismissingADeletionKeepsALaterOne(t *testing.T) {
	g, ds, r := NewWithT(t), newDeletions(newQueues().requests), mirrorPod(true, false)
	ds.note(r)
	first := ds.pending(r.key())
	ds.note(r)
	ds.dismiss(first)
	g.Expect(ds.pending(r.key())).NotTo(BeNil())
	ds.dismiss(ds.pending(r.key()))
	g.Expect(ds.pending(r.key())).To(BeNil())
}
