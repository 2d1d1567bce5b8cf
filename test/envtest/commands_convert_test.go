package envtest_test

import (
	"os"
	"path/filepath"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
)

var _ = Describe("convert", Label("commands"), func() {
	It("turns kcp's manifests into ones that kubectl applies, or writes nothing", func(ctx SpecContext) {
		t := newTenant(ctx)
		u, args := newTerminal(t.home), []string{"convert"}
		for _, name := range []string{"synctarget-v0.10-exported.yaml", "placement-v0.11.yaml", "apiexport-v0.11.json"} {
			args = append(args, "-f", filepath.Join("..", "..", "internal", "cli", "convert", "testdata", name))
		}
		session := u.run(args...)
		manifest := outputOf(session)
		Expect(string(session.Err.Contents())).To(ContainSubstring(`APIExport "web": left out spec.identity`))

		Expect(env.Hub.KubectlWithInput(ctx, manifest, "apply", "--validate=strict", "-n", t.home, "-f", "-")).To(ContainSubstring("configmap/notes created"))
		target := &v1alpha1.SyncTarget{ObjectMeta: metav1.ObjectMeta{Namespace: t.home, Name: "legacy"}}
		DeferCleanup(func(ctx SpecContext) { t.delete(ctx, target) })
		Expect(t.read(ctx, target)()).To(HaveField("Spec.SupportedAPIExports",
			[]v1alpha1.APIExportReference{{Path: "root:compute", Export: "kubernetes"}, {Export: "kubernetes"}}))
		Expect(env.Hub.Kubectl(ctx, "get", "placement/shop", "apiexport/web", "-n", t.home,
			"-o=jsonpath={.items[0].spec.locationSelectors[*].matchLabels.region} {.items[1].spec.resources[*].resource}")).To(Equal("west services ingresses"))

		broken := filepath.Join(GinkgoT().TempDir(), "broken.yaml")
		Expect(os.WriteFile(broken, []byte("kind: ["), 0o600)).To(Succeed())
		session = u.run(append(args, "-f", broken)...)
		Expect(complaintOf(session)).To(ContainSubstring("broken.yaml: document 1"))
		Expect(session.Out.Contents()).To(BeEmpty())
	})
})
