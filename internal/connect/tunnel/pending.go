package tunnel

import (
	"context"
	"errors"
	"net"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/time/rate"
)

const (
	// maxHandshakeBytes is what a connection may send before it is admitted.
	maxHandshakeBytes = 32 << 10
	// maxPending is how many connections may be waiting to be admitted.
	maxPending = 1024
	// arrivalRate bounds the processor time that goes into TLS. It also means that a flood
	// needs more than a second to push a pending connection out, in which a real agent is admitted.
	arrivalRate  = 500
	arrivalBurst = 256
)

var errHandshakeTooBig = errors.New("the handshake is too big")

// limitedListener bounds the number, size and age of pending connections: those that are
// not admitted yet. It bans no address, as good agents may share one with an attacker, and
// turns no newcomer away, as idle connections would then keep everyone out. When full,
// it drops the oldest connection of the address that has the most.
type limitedListener struct {
	net.Listener
	arrivals *rate.Limiter

	mu sync.Mutex
	// waiting holds each address's pending connections, oldest first.
	waiting map[string][]*limitedConn
	count   int
}

func newLimitedListener(listener net.Listener) *limitedListener {
	return &limitedListener{Listener: listener, arrivals: rate.NewLimiter(arrivalRate, arrivalBurst), waiting: map[string][]*limitedConn{}}
}

func (l *limitedListener) Accept() (net.Conn, error) {
	if err := l.arrivals.Wait(context.Background()); err != nil {
		return nil, err
	}
	conn, err := l.Listener.Accept()
	if err != nil {
		return nil, err
	}
	c := &limitedConn{Conn: conn, listener: l}
	c.address, _, _ = net.SplitHostPort(conn.RemoteAddr().String()) // Any other kind of address counts as one.
	if dropped := l.enter(c); dropped != nil {
		_ = dropped.Close()
	}
	return c, nil
}

// enter adds a pending connection, and returns the one that must be closed to make room, if any.
func (l *limitedListener) enter(c *limitedConn) *limitedConn {
	l.mu.Lock()
	defer l.mu.Unlock()
	c.entered, c.expiry = time.Now(), time.AfterFunc(handshakeTimeout, func() { _ = c.Close() })
	l.waiting[c.address] = append(l.waiting[c.address], c)
	if l.count++; l.count <= maxPending {
		return nil
	}
	most := l.waiting[c.address]
	for _, conns := range l.waiting {
		if len(conns) > len(most) || (len(conns) == len(most) && conns[0].entered.Before(most[0].entered)) {
			most = conns
		}
	}
	return most[0]
}

func (l *limitedListener) leave(c *limitedConn) {
	l.mu.Lock()
	defer l.mu.Unlock()
	conns := l.waiting[c.address]
	i := slices.Index(conns, c)
	if i < 0 {
		return
	}
	c.expiry.Stop()
	l.count--
	if l.waiting[c.address] = slices.Delete(conns, i, i+1); len(conns) == 1 {
		delete(l.waiting, c.address)
	}
}

// limitedConn is a connection from a limitedListener.
type limitedConn struct {
	net.Conn
	listener *limitedListener
	address  string
	entered  time.Time
	expiry   *time.Timer
	admitted atomic.Bool
	received atomic.Int64
}

// admit lifts the listener's bounds.
func (c *limitedConn) admit() {
	c.admitted.Store(true)
	c.listener.leave(c)
}

func (c *limitedConn) Read(b []byte) (int, error) {
	n, err := c.Conn.Read(b)
	if !c.admitted.Load() && c.received.Add(int64(n)) > maxHandshakeBytes {
		return 0, errHandshakeTooBig
	}
	return n, err
}

func (c *limitedConn) Close() error {
	c.listener.leave(c)
	return c.Conn.Close()
}
