package nsselector

import (
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/validation"
)

func TestASelectorMatchesACopyIfItMatchesItsOriginal(t *testing.T) {
	const hub, other = Hub("ours"), Hub("theirs")
	onHub := labels.Set{"kubernetes.io/metadata.name": "front", "tier": "front", "example.com/tier": "other"}
	for text, system := range map[string]bool{
		"": true, "tier=front": false, "tier=back": false, "tier notin (back)": true, "!tier": true, "example.com/tier=front": false,
		"kubernetes.io/metadata.name=front": false, "kubernetes.io/metadata.name in (front,kube-system)": true,
	} {
		t.Run(text, func(t *testing.T) {
			g := NewWithT(t)
			written, err := metav1.ParseToLabelSelector(text)
			g.Expect(err).NotTo(HaveOccurred())
			plain, err := labels.Parse(text)
			g.Expect(err).NotTo(HaveOccurred())
			copies, err := metav1.LabelSelectorAsSelector(hub.Copies(written))
			g.Expect(err).NotTo(HaveOccurred())

			g.Expect(copies.Matches(labels.Set(hub.Labels("front", onHub)))).To(Equal(plain.Matches(onHub)))
			g.Expect(copies.Matches(onHub)).To(BeFalse(), "a stranger with the same labels")
			g.Expect(copies.Matches(labels.Set(other.Labels("front", onHub)))).To(BeFalse(), "another hub's")
			g.Expect(SelectsSystem(written)).To(Equal(system))
		})
	}
}

// Targets keep these keys, so a change here would shut out every peer.
func TestKeysAreStableAndValid(t *testing.T) {
	g := NewWithT(t)
	g.Expect(Hub("hub").Key("example.com/tier")).To(Equal("bf6559a81056555c.ns.workload.kcp.io/tier"))
	g.Expect(validation.IsQualifiedName(Hub("hub").Key(strings.Repeat("a", 253) + "/" + strings.Repeat("b", 63)))).To(BeEmpty())
}
