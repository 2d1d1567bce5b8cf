package tunnel

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"sync/atomic"
	"time"

	"github.com/hashicorp/yamux"
)

const (
	// An end that has sent nothing for quietTicks pings, and one that has heard
	// nothing for deadTicks gives up. Any byte counts, so a connection that is only
	// slow, and keeps a ping waiting behind a big list, is not taken for dead.
	tick       = time.Second
	quietTicks = 3
	deadTicks  = 10

	// streamWindow is what one stream may have under way, and so the most that
	// it can hold in memory or put ahead of another stream's bytes.
	streamWindow = 1 << 20

	// This long after one end has closed a stream, it is reset, and what the peer has not read is lost.
	// The operator closes a stream only when it needs no more of it. The agent closes
	// one after its last byte, which a slow reader of logs may not have reached yet.
	operatorLinger = 30 * time.Second
	agentLinger    = 10 * time.Minute
)

var (
	errSilent       = fmt.Errorf("nothing has arrived for %s", deadTicks*tick)
	errClosedByPeer = errors.New("the connection was closed")
)

// Session is one end of a tunnel. At the agent's end it is the listener of the
// operator's connections.
type Session struct {
	mux    *yamux.Session
	silent atomic.Bool
}

type newMux func(io.ReadWriteCloser, *yamux.Config) (*yamux.Session, error)

func newSession(p *pipe, start newMux, linger time.Duration) (*Session, error) {
	config := yamux.DefaultConfig()
	config.EnableKeepAlive = false
	config.ConnectionWriteTimeout = time.Minute
	config.MaxStreamWindowSize = streamWindow
	config.StreamCloseTimeout = linger
	config.LogOutput = io.Discard
	mux, err := start(p, config)
	if err != nil {
		return nil, errors.Join(err, p.Close())
	}
	s := &Session{mux: mux}
	go s.watch(p)
	return s, nil
}

// watch counts ticks and not time, so that a pause of this process is not held against the peer.
func (s *Session) watch(p *pipe) {
	ticker := time.NewTicker(tick)
	defer ticker.Stop()
	for unheard, unspoken := 0, 0; ; {
		select {
		case <-s.Done():
			return
		case <-ticker.C:
		}
		if unheard++; p.heard.Swap(false) {
			unheard = 0
		}
		if unspoken++; p.spoke.Swap(false) {
			unspoken = 0
		}
		switch {
		case unheard >= deadTicks:
			s.silent.Store(true)
			_ = s.Close()
		case unspoken >= quietTicks:
			unspoken = 0
			go func() { _, _ = s.mux.Ping() }() // The answer counts as any other bytes do.
		}
	}
}

// Accept implements net.Listener.
func (s *Session) Accept() (net.Conn, error) {
	accepted, err := s.mux.AcceptStream()
	if err != nil {
		// An http.Server would retry some of yamux's errors for ever.
		return nil, net.ErrClosed
	}
	return newStream(accepted), nil
}

// Addr implements net.Listener.
func (s *Session) Addr() net.Addr { return s.mux.Addr() }

// Close ends the session and all its streams.
func (s *Session) Close() error { return s.mux.Close() }

// Done is closed when the session has ended.
func (s *Session) Done() <-chan struct{} { return s.mux.CloseChan() }

// Err says why a session has ended.
func (s *Session) Err() error {
	if s.silent.Load() {
		return errSilent
	}
	return errClosedByPeer
}

// open starts a stream. It takes no round trip, but can wait behind a connection that is stuck.
func (s *Session) open(ctx context.Context) (net.Conn, error) {
	type outcome struct {
		stream *yamux.Stream
		err    error
	}
	done := make(chan outcome)
	go func() {
		opened, err := s.mux.OpenStream()
		select {
		case done <- outcome{opened, err}:
		case <-ctx.Done():
			if err == nil {
				_ = opened.Close()
			}
		}
	}()
	select {
	case o := <-done:
		if o.err != nil {
			return nil, o.err
		}
		return newStream(o.stream), nil
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}
