package divide

import (
	"cmp"
	"container/heap"
	"crypto/sha256"
	"encoding/binary"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
)

// Apportion shares a total out by Webster's method, and returns each member's share.
// Each gets one before any gets two, the heaviest first. A member with no weight gets nothing.
//
// Seats go out one by one in a fixed order, so a larger total lowers no share, and a member that joins only takes from the others.
// Ties go by a hash of the target's name and of key, so that different objects' odd replicas go to different targets.
func Apportion(total int32, members []v1alpha1.Member, key string) []int32 {
	shares, line := make([]int32, len(members)), claims{}
	var weights int64
	for _, m := range members {
		weights += int64(m.Weight)
	}
	left := total
	for i, m := range members {
		if m.Weight == 0 {
			continue
		}
		// No share is smaller than this, which leaves about three seats for each member to hand out.
		shares[i] = int32(max((int64(total)-int64(len(members)))*int64(m.Weight)/weights-1, 0))
		left -= shares[i]
		sum := sha256.Sum256([]byte(key + "\x00" + m.String()))
		line = append(line, claim{weight: int64(m.Weight), tie: binary.BigEndian.Uint64(sum[:]), share: &shares[i]})
	}
	for heap.Init(line); left > 0 && len(line) > 0; left-- {
		*line[0].share++
		heap.Fix(line, 0)
	}
	return shares
}

// claim is a member's claim to its next seat.
type claim struct {
	weight int64
	tie    uint64
	share  *int32
}

// claims is a heap with the strongest first. Its length never changes.
type claims []claim

func (c claims) Less(i, j int) bool {
	a, b := c[i], c[j]
	if (*a.share == 0) != (*b.share == 0) {
		return *a.share == 0
	}
	// The claim is the weight divided by twice the share plus one.
	return cmp.Or(cmp.Compare(b.weight*(2*int64(*a.share)+1), a.weight*(2*int64(*b.share)+1)), cmp.Compare(a.tie, b.tie)) < 0
}

func (c claims) Len() int      { return len(c) }
func (c claims) Swap(i, j int) { c[i], c[j] = c[j], c[i] }
func (claims) Push(any)        {}
func (claims) Pop() any        { return nil }
