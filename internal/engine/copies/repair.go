package copies

import (
	"cmp"
	"fmt"
	"time"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
)

// mayRepair reports whether a change that someone made on the target is to be undone now. If not, a step follows when it is.
func (s *step) mayRepair(cause string) bool {
	wait := s.notes.Repairs.Wait(cause, time.Now(), s.timings.DriftRepair)
	if wait > 0 {
		s.lookAgainAfter(wait)
	}
	return wait == 0
}

// repaired takes the result of a write that undoes such a change.
func (s *step) repaired(err error) error {
	if err == nil {
		s.notes.Repairs.Made(time.Now())
	}
	return err
}

// fight returns the failure of an object that the target keeps changing, or "".
func (s *step) fight() string {
	cause, left := s.notes.Repairs.Fight(time.Now(), s.timings.DriftRepair)
	if cause == "" {
		return ""
	}
	s.lookAgainAfter(left)
	return fmt.Sprintf("on the target, %s, again and again. Holdfast now waits for up to %s before it undoes that. "+
		"Stop that there, or leave the field to the target: remove it from the original, or list it in the annotation %s",
		cause, s.timings.DriftRepair, v1alpha1.InitialFieldsAnnotation)
}

// lookAgainAfter asks for another step, for something of which no watch tells.
func (s *step) lookAgainAfter(delay time.Duration) { s.again = min(cmp.Or(s.again, delay), delay) }
