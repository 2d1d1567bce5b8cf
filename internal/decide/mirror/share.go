package mirror

// Share is what decides how many of the hub's mirrors one target may have.
type Share struct {
	// Held counts the target's mirrors, and Limit is its own maxObjects.
	Held, Limit int
	// Total counts the hub's mirrors, and Cap is the most that it takes.
	Total, Cap int
	// Targets counts the targets that have an Assignment.
	Targets int
}

// Room returns how many more mirrors the target may have, or if negative, how many it must give up.
//
// Every target has a right to an equal part of the cap. It may also borrow what the others leave unused, up to
// nine tenths of the cap in all. The last tenth is kept for targets that are below their own part, and when they use it,
// borrowers must give mirrors up. So no target needs to know how many another wants.
func (s Share) Room() int {
	lendable := s.Cap
	if s.Targets > 1 {
		lendable -= s.Cap / 10
	}
	own := min(s.Cap/max(s.Targets, 1)-s.Held, max(s.Cap-s.Total, 0))
	return min(s.Limit-s.Held, max(own, lendable-s.Total))
}
