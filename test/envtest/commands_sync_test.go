package envtest_test

import (
	"context"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/gexec"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
	"github.com/holdfast-dev/holdfast/internal/decide/translate"
	"github.com/holdfast-dev/holdfast/test/envtest"
)

// ownKubeconfig is the site's kubeconfig as its administrator would have it.
func (s *site) ownKubeconfig() *clientcmdapi.Config {
	GinkgoHelper()
	data, err := s.link.Kubeconfig("")
	Expect(err).NotTo(HaveOccurred())
	config, err := clientcmd.Load(data)
	Expect(err).NotTo(HaveOccurred())
	return config
}

// syncCommand starts `workload sync` for the site. A later --target-kubeconfig replaces the site's own.
func (s *site) syncCommand(args ...string) *gexec.Session {
	GinkgoHelper()
	return newTerminal(s.app).run(append([]string{"workload", "sync", s.name, "--target-kubeconfig", saveKubeconfig(s.ownKubeconfig())}, args...)...)
}

func (t *tenant) homeSecret(name string) *corev1.Secret {
	return &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Namespace: t.home, Name: name}}
}

func defaultExportWith(group string, plurals ...string) []v1alpha1.ExportedResource {
	resources := translate.DefaultExport()
	for _, plural := range plurals {
		resources = append(resources, v1alpha1.ExportedResource{GroupResource: v1alpha1.GroupResource{Group: group, Resource: plural}})
	}
	return resources
}

// applyThere applies a manifest to the site's cluster until the spec ends.
func (s *site) applyThere(ctx context.Context, manifest string) {
	GinkgoHelper()
	expectUnshared(s.cluster)
	Expect(s.cluster.KubectlWithInput(ctx, manifest, "apply", "-f", "-")).Error().NotTo(HaveOccurred())
	DeferCleanup(func(ctx SpecContext) {
		Expect(s.cluster.KubectlWithInput(ctx, manifest, "delete", "-f", "-")).Error().NotTo(HaveOccurred())
	})
}

// gizmosAndBrokenAPI is a CRD, and an aggregated API whose Service does not exist.
const gizmosAndBrokenAPI = `
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: gizmos.GROUP}
spec:
  group: GROUP
  scope: Namespaced
  names: {plural: gizmos, kind: Gizmo, shortNames: [gzm]}
  versions: [{name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object}}}]
---
apiVersion: apiregistration.k8s.io/v1
kind: APIService
metadata: {name: v1.broken.GROUP}
spec: {group: broken.GROUP, version: v1, groupPriorityMinimum: 100, versionPriority: 1, service: {namespace: default, name: missing}}
`

var _ = Describe("workload sync", Label("commands"), func() {
	It("points a target at the export of the workspace that was just entered", func(ctx SpecContext) {
		t := &tenant{hub: env.Hub, home: uniqueName("mycompute")}
		control, u := t.newSite("control", env.Targets[2]), newTerminal(v1alpha1.RootNamespace)
		outputOf(u.run("ws", "create", t.home, "--enter"))
		session := u.run("workload", "sync", "control", "--resources=deployments.apps", "--timeout=1m", "--target-kubeconfig", saveKubeconfig(control.ownKubeconfig()))
		Expect(outputOf(session)).To(containing("created in workspace "+t.path(), "It is ready."))
		Expect(session.Err.Contents()).To(BeEmpty())
		Expect(control.status(ctx)()).To(And(beReady(),
			HaveField("Spec.SupportedAPIExports", ConsistOf(v1alpha1.APIExportReference{Export: "kubernetes"})),
			HaveField("Status.Exports", ConsistOf(v1alpha1.APIExportReference{Path: t.path(), Export: "kubernetes"}))))
		Expect(t.read(ctx, t.export())()).To(HaveField("Spec.Resources", Equal(translate.DefaultExport())))
	})

	It("keeps on a rerun what the flags do not mention", func(ctx SpecContext) {
		t := newTenant(ctx)
		east, export := t.newSite("east", env.Targets[2]), t.export()
		outputOf(east.syncCommand("--labels=region=east, tier=edge", "--eviction-policy=never", "--apiexports=root:compute:kubernetes", "--resources=lease"))
		t.edit(ctx, export, func() { export.Spec.Resources[0].Schema = "rev-0123456789abcdef.pods.core" })
		t.edit(ctx, east.target, func() {
			east.target.Spec.Unschedulable = true
			withGrace(time.Hour)(east.target)
		})
		spec, resources := east.target.DeepCopy().Spec, export.DeepCopy().Spec.Resources
		Expect(spec).To(And(HaveField("EvictionPolicy", v1alpha1.EvictNever), HaveField("SupportedAPIExports", HaveLen(2))))
		Expect(outputOf(east.syncCommand("--timeout=0"))).To(containing("east-kubeconfig unchanged", "east unchanged"))

		moved := t.newSite("east", env.Targets[2])
		Expect(outputOf(moved.syncCommand("--labels=tier=core", "--resources=deploy, Deployment,cm", "--resources=rs,podtemplate", "--timeout=1m"))).
			To(containing("east-kubeconfig updated", "It is ready."))
		Expect(east.status(ctx)()).To(And(HaveField("Spec", spec), HaveField("Labels", Equal(map[string]string{"region": "east", "tier": "core"}))))
		Expect(t.read(ctx, t.homeSecret("east-kubeconfig"))()).To(HaveField("Data", HaveKeyWithValue("kubeconfig", ContainSubstring(moved.link.URL()))))
		Expect(t.read(ctx, export)()).To(HaveField("Spec.Resources",
			Equal(append(resources, v1alpha1.ExportedResource{GroupResource: podTemplates}))))
	})

	It("finds a CRD that only the target has, past a broken API, and says how to publish it", func(ctx SpecContext) {
		t := newTenant(ctx)
		east, group := t.newSite("east", env.Targets[2]), t.home+".example.com"
		east.applyThere(ctx, strings.ReplaceAll(gizmosAndBrokenAPI, "GROUP", group))
		Eventually(func() string { return complaintOf(east.syncCommand("--resources=gizmoes")) }).
			Should(containing("did you mean gizmos."+group, "could not list (broken."+group))

		output := outputOf(east.syncCommand("--resources=gzm", "--timeout=0", "--kubeconfig", newTerminal(t.app).kubeconfigs[0]))
		Expect(t.read(ctx, t.export())()).To(HaveField("Spec.Resources", Equal(defaultExportWith(group, "gizmos"))))
		advised := exec.CommandContext(ctx, "sh", "-c", regexp.MustCompile(`kubectl --kubeconfig.*`).FindString(output))
		advised.Env = append(os.Environ(), "HOME="+GinkgoT().TempDir(), "PATH="+os.Getenv("KUBEBUILDER_ASSETS")+":"+os.Getenv("PATH"))
		Expect(advised.CombinedOutput()).To(ContainSubstring("patched"))
		Expect(workspaceAt(ctx, t.path()).Publishes(group)).To(BeTrue())
		Expect(outputOf(east.syncCommand("--resources=Gizmo", "--timeout=0"))).NotTo(ContainSubstring("kubectl"))
	})

	It("adds a target that does not answer yet, and loses no resource to another run", func(ctx SpecContext) {
		t := newTenant(ctx)
		east, west := t.newSite("east", env.Targets[2]), t.newSite("west", env.Targets[1])
		east.link.Cut()
		west.link.Cut()
		first, second := east.syncCommand("--resources=deploy,bolts.example.com", "--timeout=5s"), west.syncCommand("--resources=nuts.v1.example.com", "--timeout=0")
		Expect(outputOf(first)).To(ContainSubstring("not ready yet (" + v1alpha1.ReasonUnreachable))
		Expect(first.Err.Contents()).To(containing("checked against the hub's", `plural "bolts"`))
		outputOf(second)
		Expect(t.read(ctx, t.export())()).To(HaveField("Spec.Resources", ConsistOf(defaultExportWith("example.com", "bolts", "nuts"))))
	})

	It("writes nothing if any input is refused", func(ctx SpecContext) {
		t := newTenant(ctx)
		east := t.newSite("east", env.Targets[2])
		Expect(complaintOf(east.syncCommand("--resources=rs,deploymnets,nodes,sa,Event"))).To(containing(
			"did you mean deployments.apps", "cluster-scoped", "ServiceAccounts are never sent", "events, events.events.k8s.io"))
		for flag, cause := range map[string]string{
			"--apiexports=root:comptue:kubernetes": `"root:compute"`,
			"--labels=region":                      "KEY=VALUE",
			"--eviction-policy=Always":             "AfterGracePeriod or Never",
			"--target-context=nowhere":             "give --target-context one of",
			"--target-kubeconfig=":                 "give -o FILE",
			"-o=agent.yaml":                        "either an agent or a kubeconfig",
		} {
			Expect(complaintOf(east.syncCommand("--resources=rs", flag))).To(ContainSubstring(cause))
		}
		for _, o := range []client.Object{east.target, t.export(), t.homeSecret("east-kubeconfig")} {
			Expect(exists(t.read(ctx, o))()).To(BeFalse())
		}
	})

	It("stores one context with its files, and runs no plugin", func(ctx SpecContext) {
		t := newTenant(ctx)
		east := t.newSite("east", env.Targets[2])
		config, ran := east.ownKubeconfig(), filepath.Join(GinkgoT().TempDir(), "ran")
		name, own := config.CurrentContext, config.Contexts[config.CurrentContext]
		cluster, user := config.Clusters[own.Cluster], config.AuthInfos[own.AuthInfo]
		files := map[string][]byte{"ca.crt": cluster.CertificateAuthorityData, "token": []byte(user.Token + "\r\n")}
		cluster.CertificateAuthority, cluster.CertificateAuthorityData, user.TokenFile, user.Token = "ca.crt", nil, "token", ""
		config.AuthInfos["cloud"] = &clientcmdapi.AuthInfo{Exec: &clientcmdapi.ExecConfig{
			APIVersion: "client.authentication.k8s.io/v1beta1", Command: "touch", Args: []string{ran},
		}}
		config.Contexts["cloud"], config.CurrentContext = &clientcmdapi.Context{Cluster: own.Cluster, AuthInfo: "cloud"}, "cloud"
		path := saveKubeconfig(config)
		for file, content := range files {
			Expect(os.WriteFile(filepath.Join(filepath.Dir(path), file), content, 0o600)).To(Succeed())
		}

		Expect(complaintOf(east.syncCommand("--target-kubeconfig", path, "--resources=deploy"))).To(containing("exec", "agent", "ServiceAccount"))
		Expect(outputOf(east.syncCommand("--target-kubeconfig", path, "--target-context", name, "--timeout=1m"))).To(ContainSubstring("It is ready."))
		Expect(ran).NotTo(BeAnExistingFile())
	})

	It("leaves someone else's Secret alone", func(ctx SpecContext) {
		t := newTenant(ctx)
		east, theirs := t.newSite("east", env.Targets[2]), t.homeSecret("east-kubeconfig")
		theirs.StringData = map[string]string{"value": "theirs"}
		t.create(ctx, theirs)
		version := theirs.ResourceVersion
		Expect(outputOf(east.syncCommand("--timeout=0"))).To(containing("east-kubeconfig is left alone", "east-kubeconfig-2 created"))
		Expect(outputOf(east.syncCommand("--timeout=0"))).To(ContainSubstring("east-kubeconfig-2 unchanged"))
		Expect(t.read(ctx, theirs)()).To(HaveField("ResourceVersion", version))
		Eventually(east.status(ctx)).Should(beReady())
	})

	It("keeps a working kubeconfig from a wrong one, and reports on the new one, not on the one before", func(ctx SpecContext) {
		t := newTenant(ctx)
		east := t.joinBy(ctx, direct, "east", env.Targets[2])
		other, stale := t.newSite("east", env.Targets[1]), east.ownKubeconfig()
		stale.AuthInfos[stale.Contexts[stale.CurrentContext].AuthInfo].Token = "expired"
		Expect(complaintOf(other.syncCommand())).To(containing(v1alpha1.ReasonOtherCluster, "--allow-other-cluster"))
		Expect(complaintOf(other.syncCommand("--target-kubeconfig", saveKubeconfig(stale)))).To(ContainSubstring("refuses the credentials"))
		Expect(t.read(ctx, t.homeSecret("east-kubeconfig"))()).To(HaveField("Data", HaveKeyWithValue("kubeconfig", And(
			ContainSubstring(east.link.URL()), Not(ContainSubstring("expired"))))))

		Expect(complaintOf(other.syncCommand("--allow-other-cluster"))).To(containing("cannot become ready", v1alpha1.ReasonOtherCluster))
		// A distant cluster takes a while to read.
		inject(east.link, envtest.Watches("configmaps"), envtest.Delay(5*time.Second))
		Expect(outputOf(east.syncCommand("--timeout=1m"))).To(containing("east-kubeconfig updated", "It is ready."))
	})

	DescribeTable("does not call a target ready by its old kubeconfig", func(ctx SpecContext, delay func(ctx context.Context, moved *site, during func())) {
		t := newTenant(ctx)
		t.joinBy(ctx, direct, "east", env.Targets[2], func(target *v1alpha1.SyncTarget) {
			target.Spec.Heartbeat.Timeout = &metav1.Duration{Duration: 5 * time.Minute}
		})
		moved := t.newSite("east", env.Targets[2])
		// The first run may change the spec too, which alone would tell the old status from the new.
		Expect(outputOf(t.newSite("east", env.Targets[2]).syncCommand("--timeout=1m"))).To(ContainSubstring("It is ready."))
		delay(ctx, moved, func() {
			Expect(outputOf(moved.syncCommand("--timeout=4s"))).To(containing("east-kubeconfig updated", "east unchanged", "has not finished trying"))
			Expect(outputOf(moved.syncCommand("--timeout=4s"))).To(containing("east-kubeconfig unchanged", "has not finished trying"))
		})
		Expect(outputOf(moved.syncCommand("--timeout=1m"))).To(ContainSubstring("It is ready."))
		Expect(moved.link.Requests(envtest.Watches("configmaps"))).To(ContainElement(HaveField("Code", http.StatusOK)))
	},
		Entry("while no operator runs", func(ctx context.Context, _ *site, during func()) { whileStopped(ctx, env, during) }),
		Entry("while the target is being read", func(_ context.Context, moved *site, during func()) {
			slow := inject(moved.link, envtest.Watches("configmaps"), envtest.Delay(time.Hour))
			during()
			slow.Remove()
		}),
	)

	It("does not vouch for a status that names no kubeconfig", func(ctx SpecContext) {
		t := newTenant(ctx)
		east := t.newSite("east", env.Targets[2])
		Expect(outputOf(east.syncCommand("--timeout=1m"))).To(ContainSubstring("It is ready."))
		whileStopped(ctx, env, func() {
			target := &v1alpha1.SyncTarget{ObjectMeta: metav1.ObjectMeta{Namespace: t.home, Name: "east"}}
			Expect(env.Hub.Client.Status().Patch(ctx, target, admissionPatch("status: {observedSecretVersion: null}"))).To(Succeed())
			Expect(outputOf(east.syncCommand("--timeout=2s"))).To(And(
				containing("not known yet", "has not finished trying"), Not(ContainSubstring("It is ready."))))
		})
	})
})
