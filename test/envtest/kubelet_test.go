package envtest_test

import (
	"context"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
	"github.com/holdfast-dev/holdfast/test/envtest"
)

// askKubelet calls a Node's kubelet endpoint with one of the hub's certificates, or
// none, and the administrator's token. It returns the answer's status and text.
func askKubelet(ctx context.Context, node *corev1.Node, certificate, path string, headerPairs ...string) string {
	GinkgoHelper()
	return askKubeletOf(ctx, env.Hub, node, certificate, path, headerPairs...)
}

func askKubeletOf(ctx context.Context, hub *envtest.Hub, node *corev1.Node, certificate, path string, headerPairs ...string) string {
	GinkgoHelper()
	pki := filepath.Join(filepath.Dir(hub.KubeconfigPath), "pki")
	config := &rest.Config{BearerToken: hub.Config.BearerToken, TLSClientConfig: rest.TLSClientConfig{CAFile: filepath.Join(pki, "kubelet-ca.crt")}}
	if certificate != "" {
		pair, err := os.ReadFile(filepath.Join(pki, certificate))
		Expect(err).NotTo(HaveOccurred())
		config.CertData, config.KeyData = pair, pair
	}
	caller, err := rest.HTTPClientFor(config)
	Expect(err).NotTo(HaveOccurred())
	address := net.JoinHostPort(node.Status.Addresses[0].Address, fmt.Sprint(node.Status.DaemonEndpoints.KubeletEndpoint.Port))
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, "https://"+address+path, nil)
	Expect(err).NotTo(HaveOccurred())
	for pair := range slices.Chunk(headerPairs, 2) {
		request.Header.Set(pair[0], pair[1])
	}
	answer, err := caller.Do(request)
	Expect(err).NotTo(HaveOccurred())
	defer func() { Expect(answer.Body.Close()).To(Succeed()) }()
	text, err := io.ReadAll(answer.Body)
	Expect(err).NotTo(HaveOccurred())
	return fmt.Sprintf("%d %s", answer.StatusCode, text)
}

var _ = Describe("The kubelet endpoint", Label("kubelet"), func() {
	It("serves only the hub's API server, and only for placed namespaces", func(ctx SpecContext) {
		t := newTenant(ctx)
		east := t.join(ctx, "east", env.Targets[0])
		node := east.virtualNode()
		Eventually(t.read(ctx, node)).Should(beReady())
		pod := east.strayPod(ctx)
		DeferCleanup(func(ctx SpecContext) error { return t.hub.Client.Delete(ctx, pod, client.GracePeriodSeconds(0)) })
		logs := "/containerLogs/" + t.home + "/stray/main"

		Expect(askKubelet(ctx, node, "", logs)).To(HavePrefix("401 a client certificate is needed"))
		Expect(askKubelet(ctx, node, "", "/pods")).To(HavePrefix("401 "))
		Expect(askKubelet(ctx, node, "etcd.pem", logs)).To(HavePrefix("401 the client certificate is not trusted"))
		Expect(askKubelet(ctx, node, "kubelet.pem", logs)).To(HavePrefix(`403 user "localhost" may not get nodes/proxy`))
		Expect(askKubelet(ctx, node, "kubelet.pem", "/exec/"+t.home+"/missing/main")).To(HavePrefix(`403 user "localhost" may not create nodes/proxy`))

		const apiServer = "kubelet-client.pem"
		Expect(askKubelet(ctx, node, apiServer, "/pods")).To(HavePrefix("404 a virtual Node serves only"))
		Expect(askKubelet(ctx, node, apiServer, "/containerLogs/"+t.home+"/missing/main")).To(HavePrefix("404 the hub has no Pod"))
		Expect(askKubelet(ctx, node, apiServer, "/containerLogs/"+t.home+"/No_Name/main")).To(HavePrefix("400 "))
		for _, command := range [][]string{{"logs", "stray"}, {"exec", "stray", "--", "true"}} {
			Expect(t.hub.Kubectl(ctx, append([]string{"-n", t.home}, command...)...)).Error().To(MatchError(ContainSubstring("is not placed on any target")))
		}
	})
})

var _ = Describe("A request for a Pod's log", Label("kubelet"), func() {
	It("reaches that Pod and no other, and brings back nothing of the target's but text", func(ctx SpecContext) {
		t := newTenant(ctx)
		east := t.join(ctx, "east", env.Targets[0], withGrace(time.Hour), func(s *v1alpha1.SyncTarget) { s.Spec.NamespaceNames = v1alpha1.NamespaceNamesHashed })
		t.place(ctx)
		Eventually(east.assignment(ctx)).Should(haveState(v1alpha1.AssignmentAvailable))
		t.runPods(ctx, t.barePod("web"))
		node := east.virtualNode()
		Eventually(t.read(ctx, node)).Should(beReady())
		logs := func(args ...string) (string, error) {
			return t.hub.Kubectl(ctx, append([]string{"logs", "-n", t.app}, args...)...)
		}
		// Simulated nodes have no logs, so the link answers for them.
		answer := func(handler http.HandlerFunc) {
			inject(east.link, envtest.Match{Subresource: "log"}, envtest.AnswerWith(handler))
		}

		By("going to the target's namespace, with its parameters")
		answer(func(w http.ResponseWriter, r *http.Request) { fmt.Fprint(w, r.URL.RequestURI()) })
		asked := regexp.MustCompile(`^/api/v1/namespaces/(` + t.app + `-\w+)/pods/web/log\?container=main&previous=true&tailLines=3$`)
		uri, err := logs("web", "--previous", "--tail=3")
		Expect(uri, err).To(MatchRegexp(asked.String()))
		there := asked.FindStringSubmatch(uri)[1]

		By("refusing a Pod that only shares its name with one there, or is on another Node")
		namesake, elsewhere := annotated(t.barePod("namesake"), v1alpha1.SendAnnotation, "false"), t.barePod("elsewhere")
		namesake.Spec.NodeName, elsewhere.Spec.NodeName = east.virtualNode().Name, "another-node"
		t.create(ctx, namesake, elsewhere)
		Expect(logs("namesake")).Error().To(MatchError(ContainSubstring("has no Pod namesake")))
		east.createThere(ctx, &corev1.Pod{ObjectMeta: metav1.ObjectMeta{Namespace: there, Name: "namesake"}, Spec: podTemplate("namesake").Spec})
		Expect(logs("namesake")).Error().To(MatchError(ContainSubstring("is another of that name")))
		Expect(askKubelet(ctx, node, "kubelet-client.pem", "/containerLogs/"+t.app+"/elsewhere/main")).To(HavePrefix("403 Pod elsewhere is not bound"))
		Expect(east.link.Requests(envtest.Match{Subresource: "log"})).To(HaveLen(1))

		By("going to the real name of a mirror that could not keep it")
		Eventually(logs).WithArguments("namesake-east").Should(HavePrefix("/api/v1/namespaces/" + there + "/pods/namesake/log?"))

		By("following no redirect")
		answer(func(w http.ResponseWriter, r *http.Request) {
			http.Redirect(w, r, east.link.URL()+"/moved", http.StatusFound)
		})
		Expect(logs("web")).Error().To(MatchError(ContainSubstring("a redirect (302), which is never followed")))
		Expect(east.link.Requests(envtest.Match{})).NotTo(ContainElement(HaveField("Path", "/moved")))

		By("passing on none of a user's headers")
		headers := make(chan http.Header, 1)
		inject(east.link, envtest.Match{Subresource: "exec"}, envtest.AnswerWith(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			headers <- r.Header
			http.Error(w, "expired", http.StatusUnauthorized)
		})))
		Expect(askKubelet(ctx, node, "kubelet-client.pem", "/exec/"+t.app+"/web/main?command=true&output=1",
			"Connection", "Upgrade", "Upgrade", "SPDY/3.1", "Impersonate-User", "admin")).To(HavePrefix("500 target " + east.ref().String()))
		Expect(headers).To(Receive(And(HaveKeyWithValue("Upgrade", []string{"SPDY/3.1"}), Not(HaveKey("Impersonate-User")))))

		By("naming a target that is lost")
		east.link.Cut()
		Eventually(east.status(ctx)).Should(haveHeartbeat(v1alpha1.HeartbeatLost))
		Expect(logs("web")).Error().To(MatchError(ContainSubstring("target " + east.ref().String() + " cannot be reached")))
	})
})
