package envtest_test

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/gexec"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
)

// terminal is the hub's administrator with kubeconfig files of their own, which `ws` may change.
type terminal struct {
	kubeconfigs []string
}

func newTerminal(namespace string) *terminal {
	GinkgoHelper()
	config := loadKubeconfig(env.Hub.KubeconfigPath)
	config.Contexts[config.CurrentContext].Namespace = namespace
	return &terminal{kubeconfigs: []string{saveKubeconfig(config)}}
}

func loadKubeconfig(path string) *clientcmdapi.Config {
	GinkgoHelper()
	config, err := clientcmd.LoadFromFile(path)
	Expect(err).NotTo(HaveOccurred())
	return config
}

func saveKubeconfig(config *clientcmdapi.Config) string {
	GinkgoHelper()
	path := filepath.Join(GinkgoT().TempDir(), "kubeconfig")
	Expect(clientcmd.WriteToFile(*config, path)).To(Succeed())
	return path
}

func (u *terminal) run(args ...string) *gexec.Session {
	GinkgoHelper()
	cmd := exec.Command(holdfastBinary, args...)
	cmd.Env = append(os.Environ(), "KUBECONFIG="+strings.Join(u.kubeconfigs, string(filepath.ListSeparator)))
	return launch(cmd)
}

func (u *terminal) namespace() string {
	GinkgoHelper()
	config := loadKubeconfig(u.kubeconfigs[0])
	return config.Contexts[config.CurrentContext].Namespace
}

// workspaceAt returns the Workspace with a path, or nil.
func workspaceAt(ctx context.Context, path string) *v1alpha1.Workspace {
	GinkgoHelper()
	var list v1alpha1.WorkspaceList
	Expect(env.Hub.Client.List(ctx, &list)).To(Succeed())
	for i := range list.Items {
		if list.Items[i].Spec.Path == path {
			return &list.Items[i]
		}
	}
	return nil
}

var _ = Describe("ws", Label("commands"), func() {
	It("creates, enters, leaves and lists workspaces", func(ctx SpecContext) {
		t, name := newTenant(ctx), uniqueName("dev")
		u, path := newTerminal(t.app), t.path()+":"+name
		Expect(outputOf(u.run("ws"))).To(ContainSubstring("is " + t.path() + " "))

		Expect(outputOf(u.run("ws", "create", name, "--enter", "--publish-api-groups=a.io, b.io"))).To(ContainSubstring(path + " created"))
		Expect(workspaceAt(ctx, path)).To(beReady())
		Expect(u.namespace()).To(Equal(name))
		Expect(outputOf(u.run("ws", "create", name, "--enter", "--publish-api-groups=c.io"))).To(ContainSubstring(path + " exists already"))
		Expect(workspaceAt(ctx, path).Spec.PublishAPIGroups).To(ConsistOf("a.io", "b.io", "c.io"))
		Expect(workspaceAt(ctx, path+":"+name)).To(BeNil())
		Expect(outputOf(u.run("ws", "tree"))).To(MatchRegexp(`── %s .*\n\* .*└── %[2]s +%[2]s +%[2]s\n`, t.home, name))

		for _, step := range [][2]string{{".", name}, {"..", t.home}, {name, name}, {"root", v1alpha1.RootNamespace}, {path, name}} {
			outputOf(u.run("ws", step[0]))
			Expect(u.namespace()).To(Equal(step[1]), step[0])
		}
	})

	It("refuses bad input, and stays where it is", func(ctx SpecContext) {
		t := newTenant(ctx)
		u := newTerminal(t.app)
		Expect(complaintOf(u.run("ws", "root/"+t.home))).To(containing("the separator is a colon", t.path()))
		Expect(complaintOf(u.run("ws", "root:comptue"))).To(ContainSubstring(`"root:compute"`))
		Expect(complaintOf(u.run("ws", "..", "-n", v1alpha1.RootNamespace))).To(ContainSubstring("no parent"))
		Expect(complaintOf(u.run("ws", "create", "a:b"))).To(ContainSubstring("is a path"))
		Expect(complaintOf(u.run("ws", "create", "a", "--publish-api-groups=a.io/v1"))).To(ContainSubstring("without a version"))
		Expect(workspaceAt(ctx, t.path()+":a")).To(BeNil())
		Expect(u.namespace()).To(Equal(t.app))
	})

	It("leads out of a namespace that is in no workspace", func() {
		u := newTerminal(uniqueName("gone"))
		Expect(complaintOf(u.run("ws"))).To(ContainSubstring("holdfast ws PATH"))
		Expect(outputOf(u.run("ws", "tree"))).To(And(ContainSubstring("compute"), Not(ContainSubstring("*"))))
		outputOf(u.run("ws", v1alpha1.ComputePath))
		Expect(u.namespace()).To(Equal(v1alpha1.ComputeNamespace))
	})

	It("changes only the chosen context, in the file that holds it", func(ctx SpecContext) {
		t := newTenant(ctx)
		u := newTerminal(t.app)
		first := loadKubeconfig(u.kubeconfigs[0])
		before, err := os.ReadFile(u.kubeconfigs[0])
		Expect(err).NotTo(HaveOccurred())
		second := clientcmdapi.NewConfig()
		second.Contexts["other"] = first.Contexts[first.CurrentContext]
		second.AuthInfos["unused"] = &clientcmdapi.AuthInfo{ClientKey: "keys/unused.key"}
		u.kubeconfigs = append(u.kubeconfigs, saveKubeconfig(second))

		outputOf(u.run("ws", "root", "--context=other"))
		Expect(os.ReadFile(u.kubeconfigs[0])).To(Equal(before))
		Expect(loadKubeconfig(u.kubeconfigs[1])).To(And(
			HaveField("Contexts", ConsistOf(HaveField("Namespace", v1alpha1.RootNamespace))),
			HaveField("AuthInfos", ConsistOf(HaveField("ClientKey", "keys/unused.key"))),
			HaveField("Clusters", BeEmpty()), HaveField("CurrentContext", "")))
	})

	It("gives two parents' children of one name their own homes", func(ctx SpecContext) {
		a, b, name := newTenant(ctx), newTenant(ctx), uniqueName("dev")
		first, second := newTerminal(a.home).run("ws", "create", name), newTerminal(b.home).run("ws", "create", name)
		Expect(outputOf(first) + outputOf(second)).To(MatchRegexp("are named ws-.*-%s, because", name))
		ofA, ofB := workspaceAt(ctx, a.path()+":"+name), workspaceAt(ctx, b.path()+":"+name)
		Expect([]*v1alpha1.Workspace{ofA, ofB}).To(HaveEach(beReady()))
		Expect(ofA.Spec.Namespace).NotTo(Equal(ofB.Spec.Namespace))
	})

	It("takes no existing namespace as a home", func(ctx SpecContext) {
		t, taken := newTenant(ctx), namespace(uniqueName("shop"))
		t.create(ctx, taken)
		u := newTerminal(t.home)
		Expect(outputOf(u.run("ws", "create", taken.Name, "--enter"))).To(ContainSubstring("namespace " + taken.Name + " exists already"))
		Expect(u.namespace()).To(Equal(t.home + "-" + taken.Name))
		Expect(t.read(ctx, taken)()).To(HaveField("Labels", Not(HaveKey(v1alpha1.WorkspaceLabel))))
	})

	It("adds namespaces, and takes another workspace's only when told to", func(ctx SpecContext) {
		t, other := newTenant(ctx), newTenant(ctx)
		u, fresh, unlabelled := newTerminal(t.home), uniqueName("new"), uniqueName("old")
		t.create(ctx, namespace(unlabelled))
		Expect(outputOf(u.run("ws", "add", fresh))).To(ContainSubstring("created"))
		Expect(outputOf(u.run("ws", "add", fresh))).To(ContainSubstring("already"))
		Expect(outputOf(u.run("ws", "add", unlabelled))).To(ContainSubstring("moved from workspace root to"))
		Expect(complaintOf(u.run("ws", "add", other.app))).To(containing(other.path(), "--move"))
		outputOf(u.run("ws", "add", other.app, "--move"))
		Expect(complaintOf(u.run("ws", "add", other.home, "--move"))).To(ContainSubstring("is the home of"))
		Expect(complaintOf(u.run("ws", "add", "kube-public"))).To(ContainSubstring("never belong"))
		for _, name := range []string{fresh, unlabelled, other.app} {
			Expect(t.read(ctx, namespace(name))()).To(HaveField("Labels", HaveKeyWithValue(v1alpha1.WorkspaceLabel, t.home)))
		}
	})

	It("binds in the workspace that was entered, even if its home has no label", func(ctx SpecContext) {
		t, name := newTenant(ctx), uniqueName("late")
		t.create(ctx, namespace(name), &v1alpha1.Workspace{ObjectMeta: metav1.ObjectMeta{Name: name}})
		u := newTerminal(t.home)
		outputOf(u.run("ws", "root:"+name))
		// Checked first, as a Placement in root would take other specs' namespaces.
		Expect(outputOf(u.run("ws"))).To(ContainSubstring("root:" + name))

		outputOf(u.run("bind", "compute", t.path(), "--apiexports=kubernetes, root:compute:kubernetes", "--timeout=0"))
		outputOf(u.run("bind", "compute", t.path(), "--apiexports=kubernetes", "--apiexports=root:compute:kubernetes", "--timeout=0"))
		var placements v1alpha1.PlacementList
		Expect(t.hub.Client.List(ctx, &placements, client.InNamespace(name))).To(Succeed())
		Expect(placements.Items).To(ConsistOf(HaveField("Spec.APIExports", HaveLen(2))))

		By("refusing a Placement that is on its way out")
		placement := &placements.Items[0]
		t.edit(ctx, placement, func() { placement.Finalizers = []string{keepFinalizer} })
		t.delete(ctx, placement)
		Expect(complaintOf(u.run("bind", "compute", t.path(), "--name="+placement.Name, "--timeout=0"))).To(ContainSubstring("is being deleted"))
		t.edit(ctx, placement, func() { placement.Finalizers = nil })
	})
})
