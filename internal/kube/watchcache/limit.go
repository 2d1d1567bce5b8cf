package watchcache

import (
	"context"
	"errors"
	"fmt"
	"time"
)

// ErrTooMany means that the cluster has more objects than Options.Limit allows.
var ErrTooMany = errors.New("there are more than Holdfast keeps in memory")

// overflowRetry is long because each attempt may download as many objects as the limit allows.
const overflowRetry = 30 * time.Second

// overflow is the state of a cache with regard to Options.Limit. The cache's lock guards it.
//
// A cache at its limit does not go on without some objects, which would look deleted.
// It stops, as one whose watch has broken does, and holds what was true until then.
type overflow struct {
	// halt ends the reflector. While halted is true, whatever the reflector still delivers is dropped.
	halt   context.CancelFunc
	halted bool
	// err stays set until a whole list has fitted, so that the start of a new attempt does not look like a recovery.
	err error
	// arrived counts the objects of the list under way, which the reflector holds until it has them all.
	arrived int
}

// attempt returns the context of a reflector, which ends if the cache overflows.
func (c *Cache) attempt(ctx context.Context) (context.Context, context.CancelFunc) {
	c.mu.Lock()
	defer c.mu.Unlock()
	ctx, c.overflow.halt = context.WithCancel(ctx)
	c.overflow.halted = false
	return ctx, c.overflow.halt
}

// fits reports whether the cache may hold so many objects, and halts it if not. The caller does not hold the lock.
func (c *Cache) fits(objects int) bool {
	if c.opts.Limit == nil {
		return true
	}
	limit := c.opts.Limit()
	c.mu.Lock()
	halted := c.overflow.halted
	overflows := !halted && objects > limit
	if overflows {
		c.overflow.halted, c.overflow.err = true, fmt.Errorf("%w (%d); remove those that are not needed", ErrTooMany, limit)
		c.overflow.halt()
	}
	c.mu.Unlock()
	if overflows {
		c.opts.OnHealth()
	}
	return !halted && !overflows
}

// beginList starts the count of a list, and reports whether an earlier one has overflowed.
func (c *Cache) beginList() (overflowed bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.overflow.arrived = 0
	return c.overflow.err != nil
}

// arrive counts a part of a list, and reports whether that still fits.
func (c *Cache) arrive(objects int) bool {
	c.mu.Lock()
	c.overflow.arrived += objects
	arrived := c.overflow.arrived
	c.mu.Unlock()
	return c.fits(arrived)
}

// sizeWith returns how many objects the cache would hold with one of that name.
func (c *Cache) sizeWith(namespace, name string) int {
	c.mu.RLock()
	defer c.mu.RUnlock()
	if c.objects[namespace][name] == nil {
		return c.size + 1
	}
	return c.size
}
