package link

import (
	"context"
	"crypto/tls"
	"net"
	"net/http"
	"sync"
	"sync/atomic"
)

// wire is a listener whose connections can be broken, or silenced, below TLS.
type wire struct {
	net.Listener
	hung *atomic.Bool
	open sync.Map // of *conn
}

func (w *wire) Accept() (net.Conn, error) {
	accepted, err := w.Listener.Accept()
	if err != nil {
		return nil, err
	}
	c := &conn{Conn: accepted, wire: w}
	w.open.Store(c, nil)
	return c, nil
}

func (w *wire) drop() {
	for c := range w.open.Range {
		c.(*conn).dropped.Store(true)
		_ = c.(*conn).Close()
	}
}

type conn struct {
	net.Conn
	wire    *wire
	dropped atomic.Bool
}

type connKey struct{}

// withConn is an http.Server's ConnContext, for dropped.
func withConn(ctx context.Context, c net.Conn) context.Context {
	return context.WithValue(ctx, connKey{}, c.(*tls.Conn).NetConn())
}

// dropped reports whether the link has broken the connection that a request came over.
func dropped(r *http.Request) bool { return r.Context().Value(connKey{}).(*conn).dropped.Load() }

func (c *conn) Read(p []byte) (int, error) {
	for {
		n, err := c.Conn.Read(p)
		if err != nil || !c.wire.hung.Load() {
			return n, err
		}
	}
}

func (c *conn) Write(p []byte) (int, error) {
	if c.wire.hung.Load() {
		return len(p), nil
	}
	return c.Conn.Write(p)
}

func (c *conn) Close() error {
	c.wire.open.Delete(c)
	return c.Conn.Close()
}
