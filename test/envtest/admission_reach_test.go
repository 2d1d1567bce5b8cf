package envtest_test

import (
	"fmt"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
)

var _ = Describe("A kubeconfig's server", Label("admission"), func() {
	It("is judged when a SyncTarget names it", func(ctx SpecContext) {
		t := newTenant(ctx)
		for server, verdict := range map[string]OmegaMatcher{
			"http://127.0.0.1:1":  MatchError(ContainSubstring("not an https:// address")),
			"https://[fe80::1]":   MatchError(ContainSubstring("link-local")),
			"https://127.0.0.1:1": Succeed(), // This hub is on loopback.
		} {
			meta := metav1.ObjectMeta{Namespace: t.home, Name: uniqueName("far")}
			t.create(ctx, &corev1.Secret{ObjectMeta: meta, StringData: map[string]string{
				"kubeconfig": fmt.Sprintf("{contexts: [{name: c, context: {cluster: c}}], clusters: [{name: c, cluster: {server: %q}}]}", server),
			}})
			target := &v1alpha1.SyncTarget{ObjectMeta: meta}
			target.Spec.Connection.KubeconfigSecretRef = &v1alpha1.SecretKeyReference{Name: meta.Name}
			// With a dry run nothing is dialled, even if the check is broken.
			Expect(t.hub.Client.Create(ctx, target, client.DryRunAll)).To(verdict, server)
		}
	})
})
