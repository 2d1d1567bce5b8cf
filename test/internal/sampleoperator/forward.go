package sampleoperator

import (
	"bufio"
	"net"
	"net/http"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/streaming/pkg/httpstream"
	"k8s.io/streaming/pkg/httpstream/spdy"

	"github.com/holdfast-dev/holdfast/internal/connect/httpconnect"
)

// PodPort is the one port on which the operator's pods listen.
const PodPort = "8443"

// Kubelet answers the port-forward of any pod. One to PodPort leads to the operator, and any other is refused.
func (o *Operator) Kubelet() http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if _, err := httpstream.Handshake(r, w, []string{"portforward.k8s.io"}); err != nil {
			return
		}
		session := spdy.NewResponseUpgrader().UpgradeResponse(hijacker{w}, r, func(stream httpstream.Stream, replied <-chan struct{}) error {
			go o.forward(stream, replied)
			return nil
		})
		if session != nil {
			<-session.CloseChan()
			_ = session.Close() // The other end has gone.
		}
	})
}

// hijacker lets the upgrader, which asks for http.Hijacker, reach the connection behind a wrapped ResponseWriter.
type hijacker struct{ http.ResponseWriter }

func (h hijacker) Hijack() (net.Conn, *bufio.ReadWriter, error) {
	return http.NewResponseController(h.ResponseWriter).Hijack()
}

func (o *Operator) forward(stream httpstream.Stream, replied <-chan struct{}) {
	<-replied
	switch data, listens := stream.Headers().Get(corev1.StreamType) == corev1.StreamTypeData, stream.Headers().Get(corev1.PortHeader) == PodPort; {
	case data && listens:
		if pod, err := net.Dial("tcp", o.Listener.Addr().String()); err == nil {
			httpconnect.Splice(stream, pod)
		}
		_ = stream.Reset() // It may be closed already.
	case !data && !listens:
		_, _ = stream.Write([]byte("connection refused")) // The caller has hung up.
	}
}
