// Package tunnel carries connections from the operator to an agent, over one
// WebSocket that the agent has dialled.
//
// The agent says who it is in the headers of its handshake. From then on the
// WebSocket holds a yamux session, in which only the operator opens streams.
// Each stream is a plain HTTP/1.1 connection to the agent.
package tunnel

import (
	"net/http"
	"regexp"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/types"
)

const (
	path        = "/tunnel"
	subprotocol = "v1.tunnel.workload.kcp.io"

	clusterHeader  = "Holdfast-Cluster"
	instanceHeader = "Holdfast-Instance"

	// handshakeTimeout covers TCP, a proxy, TLS and the upgrade.
	handshakeTimeout = 10 * time.Second
)

// Hello is what an agent says of itself.
type Hello struct {
	Token string
	// Cluster is the UID of its kube-system namespace, or empty if it cannot read that.
	Cluster types.UID
	// Instance is unique to the agent's process, so that a reconnect can be told from a second replica of the agent.
	Instance string
}

func (h Hello) header() http.Header {
	return http.Header{"Authorization": {"Bearer " + h.Token}, clusterHeader: {string(h.Cluster)}, instanceHeader: {h.Instance}}
}

// identifier bounds what an agent can put into a log or a status.
var identifier = regexp.MustCompile(`^[A-Za-z0-9-]{0,64}$`)

func readHello(r *http.Request) (Hello, error) {
	token, bearer := strings.CutPrefix(r.Header.Get("Authorization"), "Bearer ")
	h := Hello{Token: token, Cluster: types.UID(r.Header.Get(clusterHeader)), Instance: r.Header.Get(instanceHeader)}
	switch {
	case r.URL.Path != path:
		return h, &Refusal{http.StatusNotFound, "this port only takes Holdfast's agents"}
	case r.Header.Get("Sec-WebSocket-Protocol") != subprotocol:
		return h, &Refusal{http.StatusBadRequest, "this operator speaks " + subprotocol + ": run an agent of its release"}
	case !bearer:
		return h, &Refusal{http.StatusUnauthorized, "the agent sent no token"}
	case h.Instance == "" || !identifier.MatchString(h.Instance) || !identifier.MatchString(string(h.Cluster)):
		return h, &Refusal{http.StatusBadRequest, "the agent's instance or cluster id is malformed"}
	}
	return h, nil
}

// Refusal is the answer to a handshake that is turned down.
type Refusal struct {
	// Status is an HTTP status code.
	Status int
	// Message goes into the agent's log.
	Message string
}

func (r *Refusal) Error() string { return r.Message }
