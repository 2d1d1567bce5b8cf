package envtest_test

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/gexec"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
	"github.com/holdfast-dev/holdfast/internal/connect/enrol"
)

// enrolDesk is a user's shell in an empty folder, with the contexts "hub" and "edge", which is the site's cluster.
type enrolDesk struct {
	*site
	dir, bin, kubeconfig string
}

func (s *site) newEnrolDesk() *enrolDesk {
	GinkgoHelper()
	d := &enrolDesk{site: s, dir: GinkgoT().TempDir(), bin: GinkgoT().TempDir()}
	Expect(os.Symlink(holdfastBinary, filepath.Join(d.bin, "holdfast"))).To(Succeed())
	config := clientcmdapi.NewConfig()
	for name, from := range map[string]*clientcmdapi.Config{"hub": loadKubeconfig(s.hub.KubeconfigPath), "edge": s.ownKubeconfig()} {
		current := from.Contexts[from.CurrentContext]
		config.Clusters[name], config.AuthInfos[name] = from.Clusters[current.Cluster], from.AuthInfos[current.AuthInfo]
		config.Contexts[name] = &clientcmdapi.Context{Cluster: name, AuthInfo: name}
	}
	config.CurrentContext, config.Contexts["hub"].Namespace = "hub", s.app
	d.kubeconfig = saveKubeconfig(config)
	return d
}

func (d *enrolDesk) command(script string) *exec.Cmd {
	cmd := exec.Command("sh", "-ec", script)
	cmd.Dir = d.dir
	cmd.Env = append(os.Environ(), "HOME="+d.bin, "KUBECONFIG="+d.kubeconfig, "PATH="+d.bin+":"+os.Getenv("KUBEBUILDER_ASSETS")+":"+os.Getenv("PATH"))
	return cmd
}

func (d *enrolDesk) sh(script string) *gexec.Session {
	GinkgoHelper()
	return launch(d.command(script))
}

func (d *enrolDesk) sync(flags string) *gexec.Session {
	GinkgoHelper()
	return d.sh("holdfast workload sync " + d.name + " " + flags)
}

func (d *enrolDesk) file(name string) string {
	GinkgoHelper()
	content, err := os.ReadFile(filepath.Join(d.dir, name))
	Expect(err).NotTo(HaveOccurred())
	return string(content)
}

// hashIn returns the hash of a manifest's one token.
func (d *enrolDesk) hashIn(name string) string {
	GinkgoHelper()
	tokens := enrol.Tokens([]byte(d.file(name)))
	Expect(tokens).To(HaveLen(1))
	return enrol.HashToken(tokens[0])
}

// removeLater returns the name of a manifest's objects, which are deleted when the spec ends.
func (d *enrolDesk) removeLater(file string) string {
	GinkgoHelper()
	manifest := d.file(file)
	DeferCleanup(func(ctx SpecContext) {
		Expect(d.cluster.KubectlWithInput(ctx, manifest, "delete", "--wait=false", "--ignore-not-found", "-f", "-")).Error().NotTo(HaveOccurred())
	})
	return regexp.MustCompile(`holdfast-agent-[-\w]+`).FindString(manifest)
}

// runPod stands in for a kubelet: it runs the Deployment's arguments, with its Secret and its ServiceAccount.
func (d *enrolDesk) runPod(ctx context.Context, name string) *gexec.Session {
	GinkgoHelper()
	deployment := &appsv1.Deployment{ObjectMeta: metav1.ObjectMeta{Namespace: name, Name: name}}
	Expect(refresh(ctx, d.cluster.Client, deployment)).To(Succeed())
	pod, dir := deployment.Spec.Template.Spec, GinkgoT().TempDir()
	secret := &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Namespace: name, Name: pod.Volumes[0].Secret.SecretName}}
	Expect(refresh(ctx, d.cluster.Client, secret)).To(Succeed())
	for key, value := range secret.Data {
		Expect(os.WriteFile(filepath.Join(dir, key), value, 0o600)).To(Succeed())
	}
	token, err := d.cluster.Kubectl(ctx, "create", "token", "-n", name, pod.ServiceAccountName)
	Expect(err).NotTo(HaveOccurred())
	kubeconfig, err := d.link.Kubeconfig(strings.TrimSpace(token))
	Expect(err).NotTo(HaveOccurred())
	Expect(os.WriteFile(filepath.Join(dir, "kubeconfig"), kubeconfig, 0o600)).To(Succeed())

	cmd := exec.Command(filepath.Join(d.bin, "holdfast"), append(pod.Containers[0].Args, "--health-probe-bind-address=127.0.0.1:0",
		"--kubeconfig=kubeconfig", "--server="+string(secret.Data["server"]), "--ca-file=ca.crt", "--token-file=token")...)
	cmd.Dir = dir
	return launch(cmd)
}

// secretThere polls an agent's Secret on the cluster.
func (d *enrolDesk) secretThere(ctx context.Context, name string) func() (client.Object, error) {
	return d.copyOf(ctx, &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Namespace: name, Name: name}})
}

func admitOnly(hashes ...string) OmegaMatcher {
	return And(HaveField("Spec.Connection.Type", v1alpha1.ConnectionAgent), HaveField("Spec.Connection.AgentTokenHashes", ConsistOf(hashes)))
}

func beRetiring(hashes ...string) OmegaMatcher {
	return WithTransform(enrol.Retiring, ConsistOf(hashes))
}
