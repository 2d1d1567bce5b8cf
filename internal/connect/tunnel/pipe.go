package tunnel

import (
	"context"
	"encoding/binary"
	"errors"
	"io"
	"sync/atomic"

	"github.com/coder/websocket"
	"golang.org/x/time/rate"
)

// The parts of a yamux frame's header that a pipe reads.
const (
	frameHeaderSize = 12
	frameData       = 0
	framePing       = 2
)

type frameHeader [frameHeaderSize]byte

func (h *frameHeader) kind() byte { return h[1] }

func (h *frameHeader) bodySize() int64 {
	if h.kind() != frameData {
		return 0
	}
	return int64(binary.BigEndian.Uint32(h[8:]))
}

var errPingFlood = errors.New("the other end sends too many pings")

// pipe is a WebSocket as the byte stream under a yamux session.
type pipe struct {
	socket *websocket.Conn
	// cork is nil at the operator's end.
	cork *cork
	// heard is set by each read and spoke by each write. Session.watch clears both at each tick.
	heard, spoke atomic.Bool

	// outgoing belongs to the one goroutine that writes.
	outgoing []byte
	// The rest belongs to the one goroutine that reads.
	message io.Reader
	frames  frameScanner
}

func newPipe(socket *websocket.Conn, cork *cork) *pipe {
	// Messages are streamed, and yamux's windows bound what is held.
	socket.SetReadLimit(-1)
	return &pipe{socket: socket, cork: cork, frames: frameScanner{pings: rate.NewLimiter(10, 100)}}
}

func (p *pipe) Read(b []byte) (n int, err error) {
	for n == 0 && err == nil && len(b) > 0 {
		if p.message == nil {
			if _, p.message, err = p.socket.Reader(context.Background()); err != nil {
				return 0, err
			}
		}
		// A bare io.EOF ends one message. A wrapped one means that the connection has ended.
		if n, err = p.message.Read(b); err == io.EOF { //nolint:errorlint
			p.message, err = nil, nil
		}
	}
	p.heard.Store(true)
	if !p.frames.scan(b[:n]) {
		return 0, errPingFlood
	}
	return n, err
}

// Write sends a frame as one message, though yamux writes its header and its body apart.
func (p *pipe) Write(b []byte) (int, error) {
	p.outgoing = append(p.outgoing, b...)
	if len(p.outgoing) == frameHeaderSize && (*frameHeader)(p.outgoing).bodySize() > 0 {
		return len(b), nil
	}
	p.spoke.Store(true)
	err := p.cork.gather(func() error { return p.socket.Write(context.Background(), websocket.MessageBinary, p.outgoing) })
	if p.outgoing = p.outgoing[:0]; err != nil {
		return 0, err
	}
	return len(b), nil
}

// Close skips the closing handshake, which would wait for a peer that may be dead.
func (p *pipe) Close() error { return p.socket.CloseNow() }

// frameScanner counts incoming pings. yamux starts a goroutine for each, so a
// peer that sent them and read no answers could use up this process's memory.
type frameScanner struct {
	pings  *rate.Limiter
	header frameHeader
	filled int
	body   int64
}

// scan takes the next bytes of the stream, and reports whether they are within bounds.
func (s *frameScanner) scan(b []byte) bool {
	for len(b) > 0 {
		skipped := min(s.body, int64(len(b)))
		s.body, b = s.body-skipped, b[skipped:]
		copied := copy(s.header[s.filled:], b)
		s.filled, b = s.filled+copied, b[copied:]
		if s.filled < frameHeaderSize {
			continue
		}
		s.filled, s.body = 0, s.header.bodySize()
		if s.header.kind() == framePing && !s.pings.Allow() {
			return false
		}
	}
	return true
}
