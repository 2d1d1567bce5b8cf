package main

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
)

func at(second int) time.Time { return time.Unix(1e9+int64(second), 0) }

func spans(seconds ...int) []span {
	var all []span
	for pair := range slices.Chunk(seconds, 2) {
		all = append(all, span{at(pair[0]), at(pair[1])})
	}
	return all
}

// In each case the round begins at second 0 with the namespace on east, and
// east's copy is deleted at second 40, when west has one too.
func TestJudge(t *testing.T) {
	drained := func(t *truth, _ *original) { t.round.drainedAt["east"] = at(5) }
	omitted := func(target string, seconds ...int) func(*truth, *original) {
		return func(t *truth, o *original) { t.omits[site{o.namespace, target}] = spans(seconds...) }
	}
	for _, c := range []struct {
		name  string
		setUp func(*truth, *original)
		want  excuse
	}{
		{"nothing happened", func(*truth, *original) {}, ""},
		{"the user deleted it", func(_ *truth, o *original) { o.kind, o.deletedAt = claims, at(39) }, deletedByUser},
		{"the user deleted it later", func(_ *truth, o *original) { o.deletedAt = at(41) }, ""},
		{"omitted", omitted("east", 30, 50), omittedByUser},
		{"omitted earlier, and later", omitted("east", 5, 20, 41, 50), ""},
		{"omitted on another target", omitted("west", 30, 50), ""},
		{"omitted, and stateful", func(t *truth, o *original) { omitted("east", 30, 50)(t, o); o.kind = statefulSets }, ""},
		{"another kind is omitted", func(t *truth, o *original) { omitted("east", 30, 50)(t, o); o.kind = secrets }, ""},
		{"drained", drained, movedAway},
		{"placed elsewhere", func(t *truth, o *original) { t.round.askedToMove[o.namespace] = true }, replaced},
		{"drained later", func(t *truth, _ *original) { t.round.drainedAt["east"] = at(41) }, ""},
		{"drained, and stateful", func(t *truth, o *original) { drained(t, o); o.kind = claims }, ""},
		{"drained before the replacement came", func(t *truth, o *original) {
			drained(t, o)
			t.stays[copyKey{"west", o.life}] = spans(45, 50)
		}, ""},
		{"drained, and the replacement lacks another original", func(t *truth, o *original) {
			drained(t, o)
			t.conceive(secrets, o.namespace, "other").bornAt = at(-1)
		}, ""},
		{"another target was drained", func(t *truth, _ *original) { t.round.drainedAt["west"] = at(5) }, ""},
		{"the new side of a move", func(t *truth, o *original) {
			t.round.drainedAt["west"], t.round.served[o.namespace] = at(5), []string{"west"}
		}, calledOff},
		{"the new side of a move that had no cause", func(t *truth, o *original) {
			t.round.drainedAt["east"], t.round.served[o.namespace] = at(5), []string{"west"}
		}, ""},
		{"cut past the grace period", func(t *truth, _ *original) { t.round.silences["east"] = spans(5, 25) }, movedAway},
		{"cut twice within it", func(t *truth, _ *original) { t.round.silences["east"] = spans(5, 14, 18, 27) }, ""},
		{"cut twice, with the operator away in between", func(t *truth, _ *original) {
			t.round.silences["east"], t.round.silences[hubSide] = spans(5, 14, 18, 27), spans(13, 17)
		}, movedAway},
		{"only the hub was cut", func(t *truth, _ *original) { t.round.silences[hubSide] = spans(5, 30) }, ""},
	} {
		t.Run(c.name, func(t *testing.T) {
			known := newTruth()
			o := known.conceive(configMaps, "shop", "settings")
			o.bornAt, known.round.began = at(-1), at(0)
			known.round.served = map[string][]string{"shop": {"east"}}
			known.stays[copyKey{"west", o.life}] = []span{{from: at(30)}}
			c.setUp(known, o)
			if why, objection := known.judge(deletion{copyKey{"east", o.life}, at(40), false}); why != c.want || (objection == "") != (c.want != "") {
				t.Errorf("got excuse %q and objection %q, want excuse %q", why, objection, c.want)
			}
		})
	}
}

func TestCheckCopies(t *testing.T) {
	assignments := []v1alpha1.Assignment{{
		Spec:   v1alpha1.AssignmentSpec{Namespace: "shop", TargetRef: v1alpha1.TargetReference{Name: "east"}},
		Status: v1alpha1.AssignmentStatus{TargetNamespace: "shop"},
	}}
	for _, k := range kinds {
		t.Run(k.name, func(t *testing.T) {
			copies := map[objectKey]*unstructured.Unstructured{}
			version := func(name string, l life, revision int) *original {
				return &original{life: l, kind: k, namespace: "shop", name: name, revision: revision}
			}
			for _, o := range []*original{version("right", "1", 2), version("stale", "1", 1), version("earlier", "0", 2), version("stray", "1", 2), version("orphan", "1", 2)} {
				copies[objectKey{k, "shop", o.name}] = o.manifest()
			}
			copies[objectKey{k, "shop", "orphan"}].SetAnnotations(map[string]string{v1alpha1.OrphanAnnotation: "Brake"})

			found := &findings{orphans: map[string]int{}}
			found.checkCopies("east", copies, assignments, []*original{version("right", "1", 2), version("stale", "1", 2), version("earlier", "1", 2), version("missing", "1", 2)})
			// One that runs once may have done so elsewhere.
			lost := map[bool]int{false: 3, true: 2}[k.runsOnce]
			if len(found.lost) != lost || len(found.stuck) != 1 || !strings.Contains(found.stuck[0], "stray") || found.orphans["Brake"] != 1 {
				t.Errorf("got %+v, want %d lost updates, 1 stuck object and 1 orphan", found, lost)
			}
		})
	}
}

// In each case five replicas are divided, and east has three times the weight of the others.
func TestCheckShares(t *testing.T) {
	o := &original{kind: deployments, namespace: "api", revision: 2}
	for _, c := range []struct {
		east, north, west int64
		lost              int
	}{{3, 1, 1, 0}, {3, 1, 0, 1}, {3, 2, 1, 1}, {1, 2, 2, 1}} {
		found := &findings{
			wishes: map[string]wish{"api": {heavy: "east", weight: 3}},
			shares: map[*original]map[string]int64{o: {"east": c.east, "north": c.north, "west": c.west}},
		}
		if found.checkShares(); len(found.lost) != c.lost {
			t.Errorf("%+v: got %q", c, found.lost)
		}
	}
}

func TestASeedGivesOnePlan(t *testing.T) {
	same := func(a, b fault) bool { return a.start == b.start && a.String() == b.String() }
	for number := range 6 {
		plan := func() []fault { return planRound(rand.New(rand.NewPCG(7, 0)), number, 35) }
		if first := plan(); len(first) != 35 || !slices.EqualFunc(first, plan(), same) {
			t.Errorf("round %d: got %v, and then %v", number, first, plan())
		}
	}
}
