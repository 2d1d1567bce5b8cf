package envtest_test

import (
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync/atomic"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/gexec"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
	"github.com/holdfast-dev/holdfast/internal/connect/enrol"
	"github.com/holdfast-dev/holdfast/test/envtest"
)

var _ = Describe("workload sync -o", Label("enrol"), func() {
	It("writes a manifest that a restricted namespace admits, and keeps its token until a rotation", func(ctx SpecContext) {
		t := newTenant(ctx)
		edge := t.newSite("edge", env.Targets[0]).newEnrolDesk()
		session := edge.sync("-o agent.yaml --syncer-image=example.com/holdfast:v1 --replicas=2 --resources=bolts.example.com --qps=20 --kcp-namespace=default")
		Expect(outputOf(session)).To(containing("edge created", "kubectl apply -f agent.yaml"))
		Expect(session.Err.Contents()).To(containing("loopback", "--qps is kcp's", "--kcp-namespace is kcp's"))
		Expect(os.Stat(filepath.Join(edge.dir, "agent.yaml"))).To(HaveField("Mode()", os.FileMode(0o600)))
		first, hash, name := edge.file("agent.yaml"), edge.hashIn("agent.yaml"), edge.removeLater("agent.yaml")
		Expect(edge.status(ctx)()).To(admitOnly(hash))

		By("applying it beside another workspace's agent")
		Expect(edge.cluster.KubectlWithInput(ctx, first, "apply", "--warnings-as-errors", "-f", "-")).Error().NotTo(HaveOccurred())
		other := newTenant(ctx).newSite("edge", env.Targets[0]).newEnrolDesk()
		session = other.sync("-o - | tee agent.yaml | kubectl --context edge create -f -")
		Expect(outputOf(session)).To(ContainSubstring("deployment.apps/" + other.removeLater("agent.yaml") + " created"))
		Expect(session.Err.Contents()).To(containing("edge created", "no registry has"))
		Expect(edge.copyOf(ctx, namespace(name))()).To(enforce("restricted"))
		Eventually(func() ([]corev1.Pod, error) {
			var pods corev1.PodList
			err := edge.cluster.Client.List(ctx, &pods, client.InNamespace(name))
			return pods.Items, err
		}).Should(HaveLen(2))
		Expect(edge.copyOf(ctx, &rbacv1.ClusterRole{ObjectMeta: metav1.ObjectMeta{Name: name}})()).To(HaveField("Rules", And(
			ContainElement(HaveField("Resources", ContainElement("bolts"))),
			HaveEach(WithTransform(func(rule rbacv1.PolicyRule) []string {
				return slices.Concat(rule.APIGroups, rule.Resources, rule.Verbs)
			},
				Not(ContainElement(MatchRegexp(`\*|/token`))))),
			HaveEach(Or(HaveField("APIGroups", Not(ContainElement(rbacv1.GroupName))), HaveField("Verbs", ConsistOf("list")))))))

		By("running it again")
		Expect(outputOf(edge.sync("-o agent.yaml"))).To(containing("edge unchanged", "the one that agent.yaml held"))
		Expect(edge.file("agent.yaml")).To(Equal(first))
		secret, err := edge.secretThere(ctx, name)()
		Expect(err).NotTo(HaveOccurred())
		Expect(outputOf(edge.sync("-o bare.yaml"))).To(containing("edge unchanged", "leaves out Secret "+name))
		Expect(enrol.Tokens([]byte(edge.file("bare.yaml")))).To(BeEmpty())
		Expect(outputOf(edge.sh("kubectl --context edge apply -f bare.yaml"))).To(ContainSubstring("deployment.apps/" + name + " unchanged"))
		outputOf(edge.sh("kubectl --context edge apply --server-side -f bare.yaml"))
		Expect(edge.secretThere(ctx, name)()).To(Equal(secret))
		outputOf(edge.sh("for f in agent bare; do kubectl --context edge apply --server-side -f $f.yaml; done"))
		Expect(edge.secretThere(ctx, name)()).To(HaveField("Data", secret.(*corev1.Secret).Data))

		By("rotating, after which the old file's token is not written again")
		Expect(outputOf(edge.sync("-o new.yaml --rotate-token"))).To(ContainSubstring("The old one works until"))
		Expect(outputOf(edge.sync("-o agent.yaml"))).To(ContainSubstring("leaves out Secret"))
		Expect(edge.status(ctx)()).To(And(admitOnly(hash, edge.hashIn("new.yaml")), beRetiring(hash)))
		Expect(outputOf(edge.sh("ls -A"))).To(Equal("agent.yaml\nbare.yaml\nnew.yaml\n"))
	})

	It("leaves no hash whose token was not written", func(ctx SpecContext) {
		t := newTenant(ctx)
		edge := t.newSite("edge", env.Targets[2]).newEnrolDesk()
		hub, err := env.Hub.NewLink()
		Expect(err).NotTo(HaveOccurred())
		DeferCleanup(hub.Cut)
		through := " --server=" + hub.URL()

		for flags, cause := range map[string]string{
			"-o missing/agent.yaml":      "no file can be made in missing",
			"-o .":                       "is a directory",
			"-o yaml":                    "not a format",
			"-o f --agent-namespace=A":   "--agent-namespace is",
			"-o f --replicas=-1":         "not negative",
			"-o f --target-context=edge": "cannot be given with -o",
			"-o - --timeout=1m":          "would wait as well",
			"-o f --apiexports=root:comptue:kubernetes":   `"root:compute"`,
			"--target-kubeconfig=f --syncer-image=image1": "either an agent or a kubeconfig",
		} {
			Expect(complaintOf(edge.sync(flags + " --resources=rs"))).To(ContainSubstring(cause))
		}
		rule := inject(hub, envtest.Match{Resources: []string{"configmaps"}}, envtest.FailWith(http.StatusNotFound))
		Expect(complaintOf(edge.sync("-o f --resources=rs" + through))).To(ContainSubstring("--agent-url"))
		rule.Remove()
		Expect(exists(edge.status(ctx))()).To(BeFalse())
		Expect(exists(t.read(ctx, t.export()))()).To(BeFalse())
		Expect(os.ReadDir(edge.dir)).To(BeEmpty())

		By("rotating into a pipe whose reader has gone")
		outputOf(edge.sync("-o agent.yaml"))
		first, asBefore := edge.file("agent.yaml"), And(admitOnly(edge.hashIn("agent.yaml")), beRetiring())
		reader, writer, err := os.Pipe()
		Expect(err).NotTo(HaveOccurred())
		Expect(reader.Close()).To(Succeed())
		DeferCleanup(writer.Close)
		piped := edge.command("holdfast workload sync edge --rotate-token -o - >&3")
		piped.ExtraFiles = []*os.File{writer}
		Expect(complaintOf(launch(piped))).To(containing("edge updated", "broken pipe", "does not admit it"))
		Expect(edge.status(ctx)()).To(asBefore)

		By("rotating while the hub's answers to writes are lost")
		rule = inject(hub, envtest.Writes("synctargets"), envtest.DropResponse())
		session := edge.sync("--rotate-token -o agent.yaml" + through)
		Expect(complaintOf(session)).To(ContainSubstring("writing SyncTarget edge"))
		Expect(session.Out.Contents()).To(ContainSubstring("does not admit it"))
		Expect(edge.status(ctx)()).To(asBefore)
		Expect(os.ReadDir(edge.dir)).To(HaveLen(1))
		rule.Remove()

		By("keeping the token while the hub will not say whether it has the hash")
		var written atomic.Bool
		inject(hub, envtest.Match{Resources: []string{"synctargets"}, Where: func(r envtest.Request) bool {
			if envtest.Writes().Matches(r) {
				written.Store(true)
			}
			return written.Load()
		}}, envtest.FailWith(http.StatusForbidden))
		staged := regexp.MustCompile(`move (agent.yaml.new-\d+)`).FindStringSubmatch(complaintOf(edge.sync("--rotate-token -o agent.yaml" + through)))
		Expect(staged).To(HaveLen(2))
		Expect(edge.hashIn(staged[1])).NotTo(Equal(edge.hashIn("agent.yaml")))
		Expect(edge.file("agent.yaml")).To(Equal(first))
	})

	It("is what the webhook names for a target that has no token", func(ctx SpecContext) {
		t := newTenant(ctx)
		edge := t.newSite("edge", env.Targets[2]).newEnrolDesk()
		apply := func(hashes string) *gexec.Session {
			cmd := edge.command("kubectl apply -n " + t.home + " -f -")
			cmd.Stdin = strings.NewReader("{apiVersion: " + v1alpha1.GroupVersion.String() + ", kind: SyncTarget, metadata: {name: edge}, " +
				"spec: {connection: {agentTokenHashes: [" + hashes + "]}}}")
			return launch(cmd).Wait(timeout)
		}
		command := "holdfast workload sync edge --namespace " + t.home + " -o "
		Expect(apply("").Err.Contents()).To(containing("stays Pending", command))
		Expect(complaintOf(apply(enrol.HashToken("")))).To(ContainSubstring("hash of an empty token"))
		Expect(apply(enrol.HashToken(enrol.NewToken(t.home, "edge"))).Err.Contents()).To(BeEmpty())
		Expect(apply("").Err.Contents()).To(containing("cut off", command))
	})
})
