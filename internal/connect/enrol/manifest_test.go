package enrol

import (
	"bytes"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
	"github.com/holdfast-dev/holdfast/internal/decide/translate"
)

func edge() Agent {
	return Agent{
		Owner: translate.Owner{HubID: "hub", Workspace: "root", Target: "edge"}, Image: "holdfast:test", Replicas: 1,
		Server: "https://hub.example.com", CA: []byte("ca"), Token: NewToken("default", "edge"), Mirrored: Mirrored(&v1alpha1.SyncTarget{}),
	}
}

func TestNamesAreValidAndDistinct(t *testing.T) {
	g, long, seen := NewWithT(t), strings.Repeat("a.", 126), map[string]bool{}
	for _, owner := range [][3]string{
		{"hub", "root", "edge"}, {"other", "root", "edge"}, {"hub", "root:team", "edge"},
		{"hub", "root", "a.b"}, {"hub", "root", "a-b"}, {"hub", "root", long + "a"}, {"hub", "root", long + "b"},
	} {
		name := Agent{Owner: translate.Owner{HubID: owner[0], Workspace: owner[1], Target: owner[2]}}.Name()
		g.Expect(validation.IsDNS1123Label(name)).To(BeEmpty())
		g.Expect(seen).NotTo(HaveKey(name))
		seen[name] = true
	}
}

func TestOnlyItsOwnNamespaceIsInTheManifest(t *testing.T) {
	g, agent := NewWithT(t), edge()
	for _, agent.Namespace = range []string{"", agent.Name()} {
		g.Expect(agent.Objects()[0]).To(And(HaveField("Kind", "Namespace"), HaveField("Name", agent.Name()),
			HaveField("Labels", HaveKeyWithValue("pod-security.kubernetes.io/enforce", "restricted"))))
	}
	for _, agent.Namespace = range []string{"shared", "default", "kube-system"} {
		g.Expect(agent.Objects()).NotTo(ContainElement(HaveField("Kind", "Namespace")))
		g.Expect(agent.YAML()).To(ContainSubstring("needs the namespace " + agent.Namespace))
	}
}

func TestAnothersNamespaceIsRecognised(t *testing.T) {
	g, agent, other := NewWithT(t), edge(), edge()
	other.Owner.Target = "other"
	for namespace, want := range map[string]bool{"": false, agent.Name(): false, "holdfast-agents": false, "holdfast-agent-shared": false, other.Name(): true} {
		agent.Namespace = namespace
		g.Expect(agent.InAnothersNamespace()).To(Equal(want), namespace)
	}
}

func TestOnlyANewSecretReplacesThePods(t *testing.T) {
	g, agent := NewWithT(t), edge()
	first := agent.deployment()
	agent.Token, agent.TokenHash = "", HashToken(agent.Token)
	g.Expect(agent.deployment()).To(Equal(first))
	g.Expect(agent.Objects()).NotTo(ContainElement(HaveField("Kind", "Secret")))
	g.Expect(edge().deployment().Spec.Template).NotTo(Equal(first.Spec.Template))
}

func TestTokens(t *testing.T) {
	g, agent := NewWithT(t), edge()
	manifest, err := agent.YAML()
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(agent.YAML()).To(Equal(manifest))
	g.Expect(Tokens(manifest)).To(ConsistOf(agent.Token))
	g.Expect(Tokens(bytes.ReplaceAll(manifest, []byte("\n"), []byte("\r\n")))).To(ConsistOf(agent.Token))
	g.Expect(Tokens([]byte("{{ no\n---\nkind: Secret\nstringData: {token: '" + agent.Token + "'}"))).To(ConsistOf(agent.Token))
	g.Expect(Tokens([]byte("kind: Secret\nstringData: {token: other}"))).To(BeEmpty())
}
