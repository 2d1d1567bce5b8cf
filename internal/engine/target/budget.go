package target

import (
	"context"
	"fmt"

	"golang.org/x/time/rate"
)

const (
	maxStatusBytes = 256 << 10
	// A write counts as at least writeUnit bytes, which makes the rate 500 writes a second.
	writeUnit, writeRate, writeBurst = 4 << 10, 2 << 20, 16 << 20
)

// Budget bounds the writes to the hub that one target can cause, since a target is not trusted.
type Budget struct {
	bytes   *rate.Limiter
	onSpend func()
}

// NewBudget returns a full budget, which calls onSpend for each write.
func NewBudget(onSpend func()) *Budget {
	return &Budget{rate.NewLimiter(writeRate, writeBurst), onSpend}
}

// Spend waits until there is room for one small write.
func (b *Budget) Spend(ctx context.Context) error { return b.SpendOnStatus(ctx, 0) }

// SpendOnStatus waits until there is room for a status of that many bytes, and refuses one that is too large.
func (b *Budget) SpendOnStatus(ctx context.Context, size int) error {
	if size > maxStatusBytes {
		return fmt.Errorf("its copy's status is not brought back, since it is larger than %d KiB", maxStatusBytes>>10)
	}
	b.onSpend()
	return b.bytes.WaitN(ctx, max(size, writeUnit))
}
