package gateway

import (
	"fmt"
	"net/http"
	"slices"

	"k8s.io/apimachinery/pkg/types"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
	"github.com/holdfast-dev/holdfast/internal/connect/enrol"
	"github.com/holdfast-dev/holdfast/internal/connect/tunnel"
)

// judge returns why an agent is refused, or nil. For a SyncTarget that does not exist, pass an empty one.
func judge(key types.NamespacedName, target *v1alpha1.SyncTarget, hello tunnel.Hello) *tunnel.Refusal {
	connection, tied := target.Spec.Connection, target.Status.ClusterID
	switch {
	case !enrol.TokenMatches(hello.Token, connection.AgentTokenHashes) || connection.KubeconfigSecretRef != nil:
		// One answer for all of these keeps a stranger from learning which names exist.
		return &tunnel.Refusal{Status: http.StatusUnauthorized, Message: fmt.Sprintf(
			"no SyncTarget with the name %s takes it. The token is wrong or revoked, or the SyncTarget is gone; "+
				"apply a new manifest from: holdfast workload sync %s --rotate-token -o FILE", key, key.Name)}
	case tied != "" && hello.Cluster != "" && hello.Cluster != tied:
		return &tunnel.Refusal{Status: http.StatusConflict, Message: fmt.Sprintf(
			"it runs in cluster %s, but SyncTarget %s is tied to another cluster, %s. If that was rebuilt, run: holdfast workload reset %s",
			hello.Cluster, key, tied, key.Name)}
	}
	return nil
}

// rotated returns the token hashes that stay after a rotation, and whether the
// rotation is over. It is over once an agent has connected with one of those tokens.
func rotated(target *v1alpha1.SyncTarget, connected []tunnel.Hello) (staying []string, over bool) {
	retiring := enrol.Retiring(target)
	staying = slices.DeleteFunc(slices.Clone(target.Spec.Connection.AgentTokenHashes), func(hash string) bool { return slices.Contains(retiring, hash) })
	return staying, len(retiring) > 0 && slices.ContainsFunc(connected, func(h tunnel.Hello) bool { return enrol.TokenMatches(h.Token, staying) })
}
