// Package drift decides when a change that someone made on a target is undone. The first few are undone at once. One
// that keeps coming back is a fight, which costs both clusters writes, and may start what the field asks for each time.
package drift

import "time"

const (
	// freeRepairs is how often a change is undone before that counts as a fight.
	freeRepairs = 3
	// growth is how many times longer each wait is than the one before. The third is the longest.
	growth = 5
)

// Repairs remembers the repairs of one object. The zero value knows none.
type Repairs struct {
	count int
	last  time.Time
	// cause describes the latest change that was found during a fight.
	cause string
}

// Wait takes a change that is there now, and returns how much longer it has to stay. longest is the wait that a fight backs off to.
func (r *Repairs) Wait(cause string, now time.Time, longest time.Duration) time.Duration {
	if now.Sub(r.last) > 2*longest {
		*r = Repairs{}
	}
	if r.count < freeRepairs {
		return 0
	}
	r.cause = cause
	wait := longest
	for range freeRepairs + 2 - r.count {
		wait /= growth
	}
	return max(r.last.Add(wait).Sub(now), 0)
}

// Made records a repair.
func (r *Repairs) Made(now time.Time) { r.count, r.last = r.count+1, now }

// Fight returns the cause of the fight, or "" if there is none, and after how long without a further repair it is over.
func (r *Repairs) Fight(now time.Time, longest time.Duration) (cause string, left time.Duration) {
	if left = r.last.Add(longest + longest/2).Sub(now); left <= 0 || r.cause == "" {
		return "", 0
	}
	return r.cause, left
}
