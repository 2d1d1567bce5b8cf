// Package divide works out one target's share of a namespace's replicas, and when it may give some up. It has no client.
package divide

import (
	"crypto/sha256"
	"encoding/hex"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
	"github.com/holdfast-dev/holdfast/internal/kube/nested"
)

// Digest identifies a division, as v1alpha1.CopyReport does.
func Digest(division *v1alpha1.Division) string {
	sum := sha256.Sum256(nested.Encode(division))
	return hex.EncodeToString(sum[:5])
}
