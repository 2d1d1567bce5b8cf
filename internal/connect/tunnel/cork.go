package tunnel

import (
	"io"
	"net/http"
	"sync"
)

// cork joins the writes of one message into one, as TCP_CORK does. The WebSocket library masks what a
// client sends in pieces of 4 KiB, and each would be a TLS record and a system call.
type cork struct {
	io.ReadWriteCloser

	mu      sync.Mutex
	holding bool
	held    []byte
}

// Write passes straight through outside gather, as the library answers pings by itself.
func (c *cork) Write(b []byte) (int, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if !c.holding {
		return c.ReadWriteCloser.Write(b)
	}
	c.held = append(c.held, b...)
	return len(b), nil
}

// gather sends all that write writes as one piece. A nil cork only calls write.
func (c *cork) gather(write func() error) error {
	if c == nil {
		return write()
	}
	c.mu.Lock()
	c.holding = true
	c.mu.Unlock()
	err := write()

	c.mu.Lock()
	defer c.mu.Unlock()
	if err == nil {
		_, err = c.ReadWriteCloser.Write(c.held)
	}
	c.holding, c.held = false, c.held[:0]
	return err
}

// corking is a transport that puts its cork on the connection of an upgrade.
type corking struct {
	http.RoundTripper
	cork *cork
}

func (t corking) RoundTrip(r *http.Request) (*http.Response, error) {
	response, err := t.RoundTripper.RoundTrip(r)
	if err != nil {
		return nil, err
	}
	if conn, upgraded := response.Body.(io.ReadWriteCloser); upgraded {
		t.cork.ReadWriteCloser, response.Body = conn, t.cork
	}
	return response, nil
}
