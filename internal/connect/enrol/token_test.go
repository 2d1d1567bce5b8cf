package enrol

import (
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/types"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
)

const secret = "0123456789abcdef0123456789abcdef"

func TestParse(t *testing.T) {
	g := NewWithT(t)
	made := NewToken("team", "edge.1")
	g.Expect(NewToken("team", "edge.1")).NotTo(Equal(made))
	for _, token := range []string{made, made + "\n", made + "\r\n", "team:edge.1:" + secret, "team:edge.1:+/=:" + secret} {
		g.Expect(ParseToken(token)).To(Equal(types.NamespacedName{Namespace: "team", Name: "edge.1"}))
	}
	for token, cause := range map[string]string{
		"":                                      "NAMESPACE:NAME:SECRET",
		"edge:" + secret:                        "NAMESPACE:NAME:SECRET",
		":edge:" + secret:                       "first part",
		"team:../edge:" + secret:                "second part",
		"team:edge:" + secret[1:] + "\n":        "32 to 512",
		"team:edge:" + strings.Repeat("a", 513): "32 to 512",
		"team:edge:" + secret + "\n" + secret:   "one line",
	} {
		g.Expect(ParseToken(token)).Error().To(MatchError(And(ContainSubstring(cause), Not(ContainSubstring(secret[1:])))))
	}
}

func TestMatches(t *testing.T) {
	g := NewWithT(t)
	const token, bySHA256Sum = "team:edge:" + secret, "sha256:15be327f8048149f3da40eb637450d83e27ab3424f41e2bf3ea67cb32f4bed02"
	other := HashToken(NewToken("team", "edge"))
	g.Expect(HashToken(token + "\r\n")).To(Equal(bySHA256Sum))
	g.Expect(TokenMatches(token, []string{other, bySHA256Sum, other})).To(BeTrue())
	g.Expect(TokenMatches(token, []string{other, "", token})).To(BeFalse())
	g.Expect(TokenMatches(bySHA256Sum, []string{bySHA256Sum})).To(BeFalse())
	g.Expect(TokenMatches(token, nil)).To(BeFalse())
}

func TestRetiring(t *testing.T) {
	g, target := NewWithT(t), &v1alpha1.SyncTarget{}
	g.Expect(Retiring(target)).To(BeEmpty())
	target.Annotations = map[string]string{RetireAnnotation: "a, b,\n"}
	g.Expect(Retiring(target)).To(Equal([]string{"a", "b"}))
}
