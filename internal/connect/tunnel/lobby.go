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
	// lobbySize is how many connections may be waiting for that.
	lobbySize = 1024
	// arrivalRate bounds the processor time that goes into TLS. It also means that
	// newer connections take over a second to push one out of the lobby.
	arrivalRate  = 500
	arrivalBurst = 256
)

var errHandshakeTooBig = errors.New("the handshake is too big")

// lobby is a listener that bounds connections in number, size and time until
// they are admitted. It bans no address, as good agents may share one with an
// attacker, and turns no newcomer away, as idle connections would then keep
// everyone out. When full, it drops the oldest of the address that has the most.
type lobby struct {
	net.Listener
	arrivals *rate.Limiter

	mu sync.Mutex
	// waiting holds each address's guests, oldest first.
	waiting map[string][]*guest
	count   int
}

func newLobby(listener net.Listener) *lobby {
	return &lobby{Listener: listener, arrivals: rate.NewLimiter(arrivalRate, arrivalBurst), waiting: map[string][]*guest{}}
}

func (l *lobby) Accept() (net.Conn, error) {
	if err := l.arrivals.Wait(context.Background()); err != nil {
		return nil, err
	}
	conn, err := l.Listener.Accept()
	if err != nil {
		return nil, err
	}
	g := &guest{Conn: conn, lobby: l}
	g.address, _, _ = net.SplitHostPort(conn.RemoteAddr().String()) // Any other kind of address counts as one.
	if dropped := l.enter(g); dropped != nil {
		_ = dropped.Close()
	}
	return g, nil
}

// enter returns the guest that has to make room, if any.
func (l *lobby) enter(g *guest) *guest {
	l.mu.Lock()
	defer l.mu.Unlock()
	g.entered, g.expiry = time.Now(), time.AfterFunc(handshakeTimeout, func() { _ = g.Close() })
	l.waiting[g.address] = append(l.waiting[g.address], g)
	if l.count++; l.count <= lobbySize {
		return nil
	}
	most := l.waiting[g.address]
	for _, guests := range l.waiting {
		if len(guests) > len(most) || (len(guests) == len(most) && guests[0].entered.Before(most[0].entered)) {
			most = guests
		}
	}
	return most[0]
}

func (l *lobby) leave(g *guest) {
	l.mu.Lock()
	defer l.mu.Unlock()
	guests := l.waiting[g.address]
	i := slices.Index(guests, g)
	if i < 0 {
		return
	}
	g.expiry.Stop()
	l.count--
	if l.waiting[g.address] = slices.Delete(guests, i, i+1); len(guests) == 1 {
		delete(l.waiting, g.address)
	}
}

// guest is a connection that came through the lobby.
type guest struct {
	net.Conn
	lobby    *lobby
	address  string
	entered  time.Time
	expiry   *time.Timer
	admitted atomic.Bool
	received atomic.Int64
}

// admit lifts the lobby's bounds.
func (g *guest) admit() {
	g.admitted.Store(true)
	g.lobby.leave(g)
}

func (g *guest) Read(b []byte) (int, error) {
	n, err := g.Conn.Read(b)
	if !g.admitted.Load() && g.received.Add(int64(n)) > maxHandshakeBytes {
		return 0, errHandshakeTooBig
	}
	return n, err
}

func (g *guest) Close() error {
	g.lobby.leave(g)
	return g.Conn.Close()
}
