package runner

import (
	"context"
	"sync"
)

// lifetime holds the goroutines of one runner. Unlike a bare sync.WaitGroup, it may be added to while it ends.
type lifetime struct {
	ctx    context.Context
	cancel context.CancelFunc

	mu      sync.Mutex
	running sync.WaitGroup
}

func newLifetime(ctx context.Context) *lifetime {
	l := &lifetime{}
	l.ctx, l.cancel = context.WithCancel(ctx)
	return l
}

// spawn runs f in a goroutine that end waits for, unless the lifetime has ended.
func (l *lifetime) spawn(f func()) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.ctx.Err() == nil {
		l.running.Go(f)
	}
}

// end cancels the context, and waits for every goroutine.
func (l *lifetime) end() {
	l.mu.Lock()
	l.cancel()
	l.mu.Unlock()
	l.running.Wait()
}
