package model

import (
	"iter"
	"maps"

	"k8s.io/apimachinery/pkg/types"

	"github.com/holdfast-dev/holdfast/internal/decide/translate"
)

// running is a copy.
type running struct {
	original, assignment types.UID
	version              int
	stamp                string
	// replicas is how many pods it is to have, ready how many it has, and total the original's number when it was last sent.
	replicas, ready, total int32
	site                   string
	// serves is true for a workload that has a ready pod, and for a Job until it has finished. An edit rolls out without a gap.
	serves, orphan bool
	// Only the judges read the rest. They say whose it is, and when it was made and last taken up, by the count of steps.
	tenant            string
	namespace         types.UID
	madeAt, takenUpAt int
	// askedAt is when its namespace was given the target.
	askedAt int
}

// space is a namespace on a target.
type space struct {
	locator translate.Locator
	copies  map[string]*running
}

// cluster is a target, which outlives its SyncTarget.
type cluster struct {
	name string
	// A cluster that is refusing answers, but does not accept the credentials.
	cut, refusing bool
	// broken holds the workloads whose pods cannot start here, and slow is true while its Jobs take their time.
	broken         map[key]bool
	slow           bool
	spaces, backup map[string]*space
}

func newCluster(name string) *cluster {
	return &cluster{name: name, broken: map[key]bool{}, spaces: map[string]*space{}, backup: map[string]*space{}}
}

func (c *cluster) away() bool { return c.cut || c.refusing }

// copies yields every copy, in an order that depends on nothing else.
func (c *cluster) copies() iter.Seq2[key, *running] {
	return func(yield func(key, *running) bool) {
		for _, s := range sorted(c.spaces) {
			for _, k := range keysOf(s.locator.Namespace) {
				if o := s.copies[k.name]; o != nil && !yield(k, o) {
					return
				}
			}
		}
	}
}

// remove deletes the copies that match, as someone on the cluster might.
func (c *cluster) remove(matches func(key, *running) bool) {
	for _, s := range sorted(c.spaces) {
		maps.DeleteFunc(s.copies, func(name string, o *running) bool { return matches(key{s.locator.Namespace, name}, o) })
	}
}

// rollOut is the work of a target's own controllers, which need no link.
func (c *cluster) rollOut() {
	for k, o := range c.copies() {
		if k.name == jobName {
			o.serves = o.serves && c.slow
		} else if !c.broken[k] {
			o.ready, o.serves = o.replicas, o.replicas > 0
		}
	}
}

func snapshot(spaces map[string]*space) map[string]*space {
	clone := map[string]*space{}
	for name, s := range spaces {
		clone[name] = &space{s.locator, map[string]*running{}}
		for object, o := range s.copies {
			clone[name].copies[object] = new(*o)
		}
	}
	return clone
}
