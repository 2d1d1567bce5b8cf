package runner

import "github.com/holdfast-dev/holdfast/internal/decide/translate"

// maxWithoutOriginal is how many objects of one kind a target can make a runner keep that the hub does not
// account for. It is as many as the Pods of the largest cluster that Kubernetes supports.
const maxWithoutOriginal = 150_000

// fixedLimit is the limit of a cache that holds no copies of originals.
func fixedLimit() int { return maxWithoutOriginal }

// limitOf returns the limit of a cache that holds a kind's copies, so that no number of originals can reach it.
func (r *Runner) limitOf(kind *translate.Kind) func() int {
	return func() int { return r.source.Originals.Count(kind) + maxWithoutOriginal }
}
