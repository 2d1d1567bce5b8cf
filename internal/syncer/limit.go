package syncer

import "github.com/holdfast-dev/holdfast/internal/translate"

// maxStrangers is how many objects of one kind a target can make a runner keep that the hub does not
// account for. It is as many as the Pods of the largest cluster that Kubernetes supports.
const maxStrangers = 150_000

func strangersLimit() int { return maxStrangers }

// limitOf returns the limit of a cache that holds a kind's copies, so that no number of originals can reach it.
func (r *Runner) limitOf(kind *translate.Kind) func() int {
	return func() int { return r.source.Originals.Count(kind) + maxStrangers }
}
