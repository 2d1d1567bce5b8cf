// Package httpconnect has both ends of HTTP's CONNECT, as an API server's egress selector speaks it.
package httpconnect

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"strings"
	"time"
)

const (
	// RequestTimeout is how long a caller may take to say where it wants to go.
	RequestTimeout = 10 * time.Second
	maxHeaderBytes = 8 << 10
)

// Refusal is a proxy's reason for making no connection.
type Refusal string

func (r Refusal) Error() string { return string(r) }

// Dial asks the proxy at a TCP address for a connection to another address. The client must be the first to speak on it.
func Dial(ctx context.Context, proxy, address string, header http.Header) (net.Conn, error) {
	conn, err := (&net.Dialer{}).DialContext(ctx, "tcp", proxy)
	if err != nil {
		return nil, err
	}
	stop := context.AfterFunc(ctx, func() { _ = conn.Close() })
	err = handshake(conn, &http.Request{Method: http.MethodConnect, URL: &url.URL{Opaque: address}, Host: address, Header: header})
	if !stop() {
		return nil, ctx.Err()
	}
	if err != nil {
		_ = conn.Close()
		return nil, err
	}
	return conn, nil
}

func handshake(conn net.Conn, request *http.Request) error {
	if err := request.Write(conn); err != nil {
		return err
	}
	answer, err := http.ReadResponse(bufio.NewReader(io.LimitReader(conn, maxHeaderBytes)), request)
	if err != nil || answer.StatusCode == http.StatusOK {
		return err
	}
	_, reason, _ := strings.Cut(answer.Status, " ")
	return Refusal(reason)
}

// Read reads a CONNECT request. Its Host is the address that is asked for.
func Read(from io.Reader) (*http.Request, error) {
	request, err := http.ReadRequest(bufio.NewReader(io.LimitReader(from, maxHeaderBytes)))
	if err == nil && request.Method != http.MethodConnect {
		err = errors.New("only CONNECT is served")
	}
	return request, err
}

// Accept tells the caller that the connection now leads where it asked.
func Accept(conn io.Writer) error {
	_, err := io.WriteString(conn, "HTTP/1.1 200 OK\r\n\r\n")
	return err
}

// Refuse puts the cause in the status line, which is all that an API server shows its user.
func Refuse(conn io.Writer, cause error) {
	fmt.Fprintf(conn, "HTTP/1.1 503 %.1000s\r\nContent-Length: 0\r\n\r\n", strings.Join(strings.Fields(cause.Error()), " "))
}

// Splice copies bytes both ways until either side ends, and then closes both.
func Splice(a, b io.ReadWriteCloser) {
	pass := func(to, from io.ReadWriteCloser) {
		_, _ = io.Copy(to, from) // Both ends learn of a failure by the close.
		_, _ = to.Close(), from.Close()
	}
	go pass(a, b)
	pass(b, a)
}
