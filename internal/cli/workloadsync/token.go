package workloadsync

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
	"github.com/holdfast-dev/holdfast/internal/cli/distinct"
	"github.com/holdfast-dev/holdfast/internal/cli/flaglist"
	"github.com/holdfast-dev/holdfast/internal/connect/enrol"
)

const (
	// parkedAnnotation holds a target's hashes while it has a kubeconfig, so
	// that a switch can be undone without a visit to the cluster.
	parkedAnnotation = v1alpha1.GroupName + "/parked-token-hashes"

	// maxTokenHashes is the schema's limit on agentTokenHashes.
	maxTokenHashes = 8
)

func parkHashes(target *v1alpha1.SyncTarget) {
	if hashes := target.Spec.Connection.AgentTokenHashes; len(hashes) > 0 {
		metav1.SetMetaDataAnnotation(&target.ObjectMeta, parkedAnnotation, strings.Join(hashes, ","))
	}
	target.Spec.Connection.AgentTokenHashes = nil
}

// hashesOf returns the hashes that a target admits, or would again after a switch to its agent.
func hashesOf(target *v1alpha1.SyncTarget) []string {
	if target.Spec.Connection.KubeconfigSecretRef != nil {
		return flaglist.Items([]string{target.Annotations[parkedAnnotation]})
	}
	return slices.Clone(target.Spec.Connection.AgentTokenHashes)
}

// tokenChoice is the token that a manifest is written for.
type tokenChoice struct {
	// token is empty if only the cluster has it.
	token, hash string
	// minted is true for a new token, whose hash the hub does not have yet.
	minted bool
	// replaces is true if the other tokens are to be retired once this one has connected.
	replaces bool
}

// chooseToken keeps a target's token, unless it has none or rotate asks for a new one.
// The hub has only hashes, so inFile holds the tokens of the file that is being replaced.
func chooseToken(key client.ObjectKey, target *v1alpha1.SyncTarget, inFile []string, rotate bool) tokenChoice {
	hashes := hashesOf(target)
	if rotate || len(hashes) == 0 {
		token := enrol.NewToken(key.Namespace, key.Name)
		return tokenChoice{token: token, hash: enrol.HashToken(token), minted: true, replaces: rotate}
	}
	// A token that is being retired is not reused: the manifest could put it back in the
	// cluster just as the hub drops its hash.
	retiring := enrol.Retiring(target)
	if staying := slices.DeleteFunc(slices.Clone(hashes), func(hash string) bool { return slices.Contains(retiring, hash) }); len(staying) > 0 {
		hashes = staying
	}
	for _, token := range inFile {
		if owner, _ := enrol.ParseToken(token); owner == key && enrol.TokenMatches(token, hashes) {
			return tokenChoice{token: token, hash: enrol.HashToken(token)}
		}
	}
	return tokenChoice{hash: hashes[len(hashes)-1]}
}

// admit sets the target's connection to an agent, with the token's hash among those it accepts.
func (c tokenChoice) admit(target *v1alpha1.SyncTarget) error {
	hashes := hashesOf(target)
	if c.replaces && target.Spec.Connection.KubeconfigSecretRef != nil {
		hashes = nil // No agent is connected, so the old tokens need not work until the new one does.
	}
	switch {
	case !c.minted && !slices.Contains(hashes, c.hash):
		return errors.New("its tokens have just been changed; run this again")
	case !c.minted:
	case len(hashes) >= maxTokenHashes:
		return fmt.Errorf("it has %d tokens, and can have no more; apply the manifest of the last rotation, or remove unused ones from spec.connection.agentTokenHashes", len(hashes))
	case len(hashes) == 0:
		delete(target.Annotations, enrol.RetireAnnotation)
	case c.replaces:
		metav1.SetMetaDataAnnotation(&target.ObjectMeta, enrol.RetireAnnotation, strings.Join(hashes, ","))
	}
	delete(target.Annotations, parkedAnnotation)
	target.Spec.Connection = v1alpha1.Connection{Type: v1alpha1.ConnectionAgent, AgentTokenHashes: distinct.Append(hashes, c.hash)}
	return nil
}

// withdraw undoes admit for a token that could not be delivered. before is the target as admit found it.
func (c tokenChoice) withdraw(target, before *v1alpha1.SyncTarget) {
	connection := &target.Spec.Connection
	i := slices.Index(connection.AgentTokenHashes, c.hash)
	if i < 0 {
		return
	}
	if connection.AgentTokenHashes = slices.Delete(connection.AgentTokenHashes, i, i+1); before.Spec.Connection.KubeconfigSecretRef != nil {
		*connection = before.Spec.Connection
	}
	for _, key := range []string{enrol.RetireAnnotation, parkedAnnotation, agentImageAnnotation, agentNamespaceAnnotation, agentReplicasAnnotation} {
		if value, had := before.Annotations[key]; had {
			metav1.SetMetaDataAnnotation(&target.ObjectMeta, key, value)
		} else {
			delete(target.Annotations, key)
		}
	}
}
