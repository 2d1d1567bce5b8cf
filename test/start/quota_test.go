package start_test

import (
	"context"
	"crypto/rand"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/gbytes"
	"github.com/onsi/gomega/gexec"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	corev1client "k8s.io/client-go/kubernetes/typed/core/v1"
	"k8s.io/client-go/tools/clientcmd"
)

var _ = Describe("the etcd of holdfast start", func() {
	It("warns, makes room and starts again, however it is filled", func(ctx context.Context) {
		data := newFolder()
		hub := data.start("--etcd-quota=32Mi")
		config, err := clientcmd.BuildConfigFromFlags("", data.path("admin.kubeconfig"))
		Expect(err).NotTo(HaveOccurred())
		config.QPS = -1
		secrets := corev1client.NewForConfigOrDie(config).Secrets(metav1.NamespaceDefault)
		add := func() error {
			_, err := secrets.Create(ctx, halfMiB(metav1.ObjectMeta{GenerateName: "filler-", Labels: map[string]string{"filler": "true"}}), metav1.CreateOptions{})
			return err
		}
		full := MatchError(ContainSubstring("database space exceeded"))
		addUntil := func(message string) {
			GinkgoHelper()
			Eventually(func() *gbytes.Buffer {
				Expect(add()).To(Or(Succeed(), full))
				return hub.Err
			}).Should(gbytes.Say(message))
		}

		By("taking more than its quota in edits")
		edited := metav1.ObjectMeta{Name: "edited"}
		Expect(secrets.Create(ctx, halfMiB(edited), metav1.CreateOptions{})).Error().NotTo(HaveOccurred())
		edit := func() error {
			_, err := secrets.Update(ctx, halfMiB(edited), metav1.UpdateOptions{})
			return err
		}
		for range 70 {
			Eventually(edit).Should(Succeed())
		}

		By("warning while it still takes writes")
		for range 46 {
			Eventually(add).Should(Succeed())
		}
		Eventually(func() *gbytes.Buffer {
			// Edits make it compact, which shows what the objects take. They leave it no fuller.
			Expect(edit()).To(Or(Succeed(), full))
			return hub.Err
		}).Should(gbytes.Say("etcd of hub is nearly full"))
		Eventually(add).Should(Succeed())

		By("starting with the alarm set and nothing to compact")
		addUntil("etcd of hub is full")
		Eventually(hub.Terminate()).Should(gexec.Exit(0))
		hub = data.start()
		Expect(add()).To(Succeed())

		By("coming back by itself once objects are deleted")
		addUntil("etcd of hub is full")
		Expect(add()).To(full)
		Expect(secrets.DeleteCollection(ctx, metav1.DeleteOptions{}, metav1.ListOptions{LabelSelector: "filler"})).To(Succeed())
		Eventually(add).Should(Succeed())
		Expect(secrets.Get(ctx, edited.Name, metav1.GetOptions{})).Error().NotTo(HaveOccurred())
		Eventually(hub.Terminate()).Should(gexec.Exit(0))
	})

	DescribeTable("refuses a quota that cannot be", func(want string, flags ...string) {
		Expect(refusal(append([]string{"start", newFolder().flag()}, flags...)...)).To(ContainSubstring(want))
	},
		Entry(nil, "from 32Mi to 8Gi", "--etcd-quota=2GB"),
		Entry(nil, "from 32Mi to 8Gi", "--etcd-quota=2"),
		Entry(nil, "from 32Mi to 8Gi", "--etcd-quota=9Gi"),
		Entry(nil, "has its own", "--etcd-quota=4Gi", "--etcd-servers=http://127.0.0.1:1"),
	)
})

func halfMiB(meta metav1.ObjectMeta) *corev1.Secret {
	content := make([]byte, 1<<19)
	_, _ = rand.Read(content) // It never fails.
	return &corev1.Secret{ObjectMeta: meta, Data: map[string][]byte{"content": content}}
}
