package tunnel

import (
	"errors"
	"io"
	"net"
	"sync/atomic"
	"time"

	"github.com/hashicorp/yamux"
)

const shrinkAfter = time.Second

// stream makes a yamux stream close as a TCP connection does. yamux's own Close
// only ends the writing half, and waits until the WebSocket has taken that.
type stream struct {
	*yamux.Stream
	closed atomic.Bool
	// idle frees the receive buffer when nothing is being read. The stream of a watch
	// would otherwise keep a buffer the size of its first list for as long as it lives.
	idle *time.Timer
}

func newStream(s *yamux.Stream) *stream {
	return &stream{Stream: s, idle: time.AfterFunc(shrinkAfter, s.Shrink)}
}

func (s *stream) Read(b []byte) (int, error) {
	if s.closed.Load() {
		return 0, net.ErrClosed
	}
	n, err := s.Stream.Read(b)
	s.idle.Reset(shrinkAfter)
	switch {
	case err != nil && s.closed.Load():
		err = net.ErrClosed
	case errors.Is(err, yamux.ErrConnectionReset):
		err = io.ErrUnexpectedEOF
	}
	return n, err
}

func (s *stream) Close() error {
	if s.closed.Swap(true) {
		return nil
	}
	go func() { _ = s.Stream.Close() }() // It never fails.
	return s.SetDeadline(time.Unix(1, 0))
}
