package target

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptrace"
	"strconv"
	"strings"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/streaming/pkg/httpstream"
	"k8s.io/streaming/pkg/httpstream/spdy"
)

const (
	portForwardProtocol = "portforward.k8s.io"
	maxComplaintBytes   = 512
	complaintWait       = 200 * time.Millisecond
)

// Forward connects to one port of a pod, as `kubectl port-forward` does. ctx bounds only the connecting. Whether the pod
// takes the connection shows only later: settled is then called once, with "" at the pod's first byte, or with the kubelet's complaint.
//
// Each call has a connection of its own to the target. SPDY's streams have no flow control, so one slow reader would hold up all the others.
func (t *Target) Forward(ctx context.Context, namespace, pod string, port int32, settled func(complaint string)) (io.ReadWriteCloser, error) {
	conn, err := t.upgrade(ctx, t.PodURL(namespace, pod).JoinPath("portforward").String())
	if err != nil {
		return nil, err
	}
	session, err := spdy.NewClientConnection(conn)
	if err != nil {
		return nil, err
	}
	f := &forwarded{conn: conn, session: session, settled: settled, complained: make(chan struct{})}
	// The library waits half a minute for a stream, and takes no context.
	opened := make(chan error, 1)
	go func() { opened <- f.open(port) }()
	select {
	case err = <-opened:
	case <-ctx.Done():
		err = ctx.Err()
	}
	if err != nil {
		_ = f.Close()
		return nil, err
	}
	return f, nil
}

// upgrade returns a connection that speaks SPDY.
func (t *Target) upgrade(ctx context.Context, url string) (net.Conn, error) {
	transport, err := t.StreamTransport()
	if err != nil {
		return nil, err
	}
	conn := &upgraded{}
	ctx = httptrace.WithClientTrace(ctx, &httptrace.ClientTrace{GotConn: func(got httptrace.GotConnInfo) { conn.Conn = got.Conn }})
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, url, nil)
	if err != nil {
		return nil, err
	}
	request.Header.Set(httpstream.HeaderConnection, httpstream.HeaderUpgrade)
	request.Header.Set(httpstream.HeaderUpgrade, spdy.HeaderSpdy31)
	request.Header.Set(httpstream.HeaderProtocolVersion, portForwardProtocol)
	answer, err := transport.RoundTrip(request)
	if err != nil {
		return nil, err
	}
	if answer.StatusCode == http.StatusSwitchingProtocols {
		conn.body = answer.Body
		return conn, nil
	}
	defer answer.Body.Close() //nolint:errcheck // It was only read.
	status := metav1.Status{Message: fmt.Sprintf("it answers a port-forward with status %d", answer.StatusCode)}
	_ = json.NewDecoder(io.LimitReader(answer.Body, maxStreamHeaderBytes)).Decode(&status) // The message above will do otherwise.
	status.Code = int32(answer.StatusCode)
	return nil, &apierrors.StatusError{ErrStatus: status}
}

// upgraded reads through the answer's body, which may hold bytes that came with the headers.
type upgraded struct {
	net.Conn
	body io.Reader
}

func (u *upgraded) Read(b []byte) (int, error) { return u.body.Read(b) }

// forwarded is the data stream of one port-forward.
type forwarded struct {
	io.ReadWriter
	conn    net.Conn
	session httpstream.Connection
	// complained is closed once the kubelet's complaint has been read, or there can be none.
	complained chan struct{}
	settle     sync.Once
	settled    func(complaint string)
}

func (f *forwarded) Read(b []byte) (int, error) {
	n, err := f.ReadWriter.Read(b)
	if n > 0 {
		f.settle.Do(func() { f.settled("") })
	} else {
		// The complaint comes on another stream, and the caller is about to close both.
		select {
		case <-f.complained:
		case <-time.After(complaintWait):
		}
	}
	return n, err
}

func (f *forwarded) open(port int32) error {
	stream := func(kind string) (httpstream.Stream, error) {
		header := http.Header{}
		header.Set(corev1.StreamType, kind)
		header.Set(corev1.PortHeader, strconv.Itoa(int(port)))
		header.Set(corev1.PortForwardRequestIDHeader, "0")
		return f.session.CreateStream(header)
	}
	failures, err := stream(corev1.StreamTypeError)
	if err != nil {
		return err
	}
	go func() {
		// A kubelet writes here when the forward has failed, as when nothing listens on the port.
		defer close(f.complained)
		complaint := make([]byte, maxComplaintBytes)
		if n, _ := failures.Read(complaint); n > 0 {
			f.settle.Do(func() { f.settled(strings.ToValidUTF8(string(complaint[:n]), "")) })
			_ = f.Close()
		}
	}()
	f.ReadWriter, err = stream(corev1.StreamTypeData)
	return err
}

// Close ends the connection first: the session would write to it, which blocks on a link that hangs.
func (f *forwarded) Close() error {
	err := f.conn.Close()
	_ = f.session.Close()
	return err
}
