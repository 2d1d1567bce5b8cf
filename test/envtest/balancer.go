package envtest

import (
	"fmt"
	"io"
	"net"
	"slices"
	"sync"
)

// balancer stands in for a Service: it hands each connection to the next backend that takes it.
type balancer struct {
	listener net.Listener

	mu       sync.Mutex
	backends []string
}

func startBalancer(address string) (*balancer, error) {
	listener, err := net.Listen("tcp", address)
	if err != nil {
		return nil, fmt.Errorf("starting a balancer: %w", err)
	}
	b := &balancer{listener: listener}
	go func() {
		for {
			conn, err := listener.Accept()
			if err != nil {
				return
			}
			go b.forward(conn)
		}
	}()
	return b, nil
}

// stop takes no more connections. Those that are open end with their backends.
func (b *balancer) stop() { _ = b.listener.Close() }

func (b *balancer) add(backend string) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.backends = append(b.backends, backend)
}

func (b *balancer) remove(backend string) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.backends = slices.DeleteFunc(b.backends, func(other string) bool { return other == backend })
}

// turn returns the backends in the order in which to try them, and moves on.
func (b *balancer) turn() []string {
	b.mu.Lock()
	defer b.mu.Unlock()
	order := slices.Clone(b.backends)
	if len(order) > 0 {
		b.backends = slices.Concat(order[1:], order[:1])
	}
	return order
}

func (b *balancer) forward(front net.Conn) {
	defer func() { _ = front.Close() }()
	for _, address := range b.turn() {
		back, err := net.Dial("tcp", address)
		if err != nil {
			continue
		}
		go func() {
			_, _ = io.Copy(back, front)
			_ = back.Close()
		}()
		_, _ = io.Copy(front, back)
		return
	}
}
