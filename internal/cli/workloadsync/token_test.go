package workloadsync

import (
	"testing"

	. "github.com/onsi/gomega"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
	"github.com/holdfast-dev/holdfast/internal/connect/enrol"
)

var edgeKey = client.ObjectKey{Namespace: "team", Name: "edge"}

func admitNew(g Gomega, target *v1alpha1.SyncTarget, rotate bool) tokenChoice {
	choice := chooseToken(edgeKey, target, nil, rotate)
	g.Expect(choice.minted).To(BeTrue())
	g.Expect(choice.admit(target)).To(Succeed())
	return choice
}

func TestARevokedOrForeignTokenIsNotReused(t *testing.T) {
	g, revoked, foreign := NewWithT(t), enrol.NewToken("team", "edge"), enrol.NewToken("team", "other")
	target := &v1alpha1.SyncTarget{}
	g.Expect(chooseToken(edgeKey, target, []string{revoked}, false).token).NotTo(BeElementOf(revoked, ""))
	target.Spec.Connection.AgentTokenHashes = []string{enrol.HashToken(foreign)}
	kept := chooseToken(edgeKey, target, []string{revoked, foreign}, false)
	g.Expect(kept.token).To(BeEmpty())
	g.Expect(kept.admit(&v1alpha1.SyncTarget{})).To(MatchError(ContainSubstring("just been changed")))
}

func TestRotationsStopAtTheLimit(t *testing.T) {
	g, target := NewWithT(t), &v1alpha1.SyncTarget{}
	for range maxTokenHashes {
		before := hashesOf(target)
		choice := admitNew(g, target, true)
		g.Expect(enrol.Retiring(target)).To(ConsistOf(before))
		g.Expect(hashesOf(target)).To(Equal(append(before, choice.hash)))
	}
	g.Expect(chooseToken(edgeKey, target, nil, true).admit(target)).To(MatchError(ContainSubstring("can have no more")))
}

func TestARotationDropsParkedHashesUnlessItIsWithdrawn(t *testing.T) {
	g, target := NewWithT(t), &v1alpha1.SyncTarget{}
	admitNew(g, target, false)
	parkHashes(target)
	target.Spec.Connection = v1alpha1.Connection{Type: v1alpha1.ConnectionKubeconfig, KubeconfigSecretRef: &v1alpha1.SecretKeyReference{Name: "edge"}}
	before := target.DeepCopy()
	choice := admitNew(g, target, true)
	g.Expect(hashesOf(target)).To(ConsistOf(choice.hash))
	g.Expect(target.Annotations).To(BeEmpty())
	choice.withdraw(target, before)
	g.Expect(target).To(Equal(before))
}

func TestIsLoopback(t *testing.T) {
	for host, want := range map[string]bool{
		"localhost": true, "hub.LOCALHOST.": true, "127.1.2.3": true, "::1": true, "0.0.0.0": true,
		"notlocalhost": false, "localhost.example.com": false, "192.0.2.1": false,
	} {
		NewWithT(t).Expect(isLoopback(host)).To(Equal(want), host)
	}
}

func TestAServicesNameIsKnownAsSuch(t *testing.T) {
	for host, want := range map[string]bool{
		"holdfast-agents.hub.svc": true, "holdfast-agents.hub.svc.cluster.local.": true, "agents.svc.example.com": false, "192.0.2.1": false,
	} {
		NewWithT(t).Expect(isService(host)).To(Equal(want), host)
	}
}
