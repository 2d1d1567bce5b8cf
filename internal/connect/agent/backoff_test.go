package agent

import (
	"errors"
	"testing"
	"time"

	. "github.com/onsi/gomega"

	"github.com/holdfast-dev/holdfast/internal/connect/tunnel"
)

func TestBackoffGrowsToItsCapWithJitter(t *testing.T) {
	g := NewWithT(t)
	for ceiling, cause := range map[time.Duration]error{maxDelay: errors.New("no route"), maxRefusedDelay: &tunnel.Refusal{}} {
		var b backoff
		g.Expect(b.next(cause)).To(BeNumerically("<", firstDelay))
		for range 10 {
			b.next(cause)
		}
		pauses := map[time.Duration]bool{}
		for range 20 {
			pause := b.next(cause)
			pauses[pause] = true
			g.Expect(pause).To(And(BeNumerically(">=", ceiling/2), BeNumerically("<", ceiling)))
		}
		g.Expect(len(pauses)).To(BeNumerically(">", 10))
		g.Expect(b.afterLoss(settled/2)).To(BeNumerically(">=", maxDelay/2), "a tunnel that broke at once was no success")
		g.Expect(b.afterLoss(settled)).To(BeNumerically("<", firstDelay))
	}
}

func TestACauseIsLoggedOnceAMinute(t *testing.T) {
	g, now := NewWithT(t), time.Now()
	var r repeats
	g.Expect(r.due(errors.New("reset on port 1"), now)).To(BeTrue())
	g.Expect(r.due(errors.New("reset on port 22"), now)).To(BeFalse())
	g.Expect(r.due(errors.New("refused"), now)).To(BeTrue())
	g.Expect(r.due(errors.New("refused"), now.Add(remindEvery))).To(BeTrue())
}
