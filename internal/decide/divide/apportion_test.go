package divide_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
	"github.com/holdfast-dev/holdfast/internal/decide/divide"
)

func members(weights ...int32) []v1alpha1.Member {
	all := make([]v1alpha1.Member, len(weights))
	for i, weight := range weights {
		all[i] = v1alpha1.Member{TargetReference: v1alpha1.TargetReference{Workspace: "root", Name: fmt.Sprint("t", i)}, Weight: weight}
	}
	return all
}

func sum(numbers []int32) (total int32) {
	for _, n := range numbers {
		total += n
	}
	return total
}

func TestApportion(t *testing.T) {
	for _, c := range []struct {
		total           int32
		weights, shares []int32
	}{
		{10, []int32{7, 3}, []int32{7, 3}},
		{5, []int32{5, 3, 1}, []int32{2, 2, 1}},
		{3, []int32{100, 1, 1}, []int32{1, 1, 1}},
		{2, []int32{1, 3, 2}, []int32{0, 1, 1}},
		{4, []int32{0, 1}, []int32{0, 4}},
		{0, []int32{1, 1}, []int32{0, 0}},
		{math.MaxInt32 - 1, []int32{1000000, 1000000}, []int32{math.MaxInt32 / 2, math.MaxInt32 / 2}},
	} {
		NewWithT(t).Expect(divide.Apportion(c.total, members(c.weights...), "web")).To(Equal(c.shares), "%d by %v", c.total, c.weights)
	}
}

func randomWeights(r *rand.Rand) []int32 {
	weights := make([]int32, 1+r.IntN(6))
	for i := range weights {
		weights[i] = 1 + r.Int32N([]int32{1, 4, 100}[r.IntN(3)])
	}
	return weights
}

func TestSharesAddUpAndOnlyMoveAsTheyMust(t *testing.T) {
	g, r := NewWithT(t), rand.New(rand.NewPCG(1, 1))
	for range 3000 {
		all, total, key := members(randomWeights(r)...), r.Int32N([]int32{8, 60, 5000}[r.IntN(3)]), fmt.Sprint(r.Int())
		shares, where := divide.Apportion(total, all, key), fmt.Sprint(total, all)
		g.Expect(sum(shares)).To(Equal(total), where)
		g.Expect(slices.Contains(shares, 0)).To(Equal(int(total) < len(all)), where)
		for i, share := range divide.Apportion(total+1, all, key) {
			g.Expect(share).To(BeNumerically(">=", shares[i]), "raising the total: "+where)
		}
		// If no other member gains by one's joining, or loses by its leaving, just its own share moves, which is the least that can.
		leaving := r.IntN(len(all))
		for i, share := range divide.Apportion(total, slices.Delete(slices.Clone(all), leaving, leaving+1), key) {
			g.Expect(share).To(BeNumerically(">=", slices.Delete(slices.Clone(shares), leaving, leaving+1)[i]), "without one: "+where)
		}
	}
}

func TestOddReplicasGoToDifferentTargets(t *testing.T) {
	got := make([]int32, 2)
	for i := range 100 {
		got[slices.Index(divide.Apportion(1, members(1, 1), fmt.Sprint("web-", i)), 1)]++
	}
	NewWithT(t).Expect(got).To(HaveEach(BeNumerically(">", 30)))
}
