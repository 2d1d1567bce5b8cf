package tunnel

import (
	"errors"
	"io"
	"net"
	"sync/atomic"
	"time"

	"github.com/hashicorp/yamux"
)

// stream makes a yamux stream close as a TCP connection does. yamux's own Close
// only ends the writing half, and waits for the link.
type stream struct {
	*yamux.Stream
	closed atomic.Bool
}

func (s *stream) Read(b []byte) (int, error) {
	if s.closed.Load() {
		return 0, net.ErrClosed
	}
	n, err := s.Stream.Read(b)
	if n < len(b) {
		// A watch would otherwise keep the buffer of its first list for good.
		s.Shrink()
	}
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
