package envtest_test

import (
	"context"
	"net/http"
	"syscall"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/kubernetes"
	corev1client "k8s.io/client-go/kubernetes/typed/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
	"github.com/holdfast-dev/holdfast/test/envtest"
)

var _ = Describe("The harness", Label("harness"), func() {
	configMap := func(name string) *corev1.ConfigMap {
		return &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Namespace: metav1.NamespacePublic, Name: name}}
	}
	scratchNamespace := func(ctx context.Context, cluster *envtest.Cluster) string {
		namespace := &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{GenerateName: "harness-"}}
		Expect(cluster.Client.Create(ctx, namespace)).To(Succeed())
		DeferCleanup(func(ctx SpecContext) error { return cluster.Client.Delete(ctx, namespace) })
		return namespace.Name
	}

	It("rolls out Deployments, finishes Jobs and binds claims on a target with workloads", func(ctx SpecContext) {
		target := env.Targets[0]
		namespace := "--namespace=" + scratchNamespace(ctx, target)
		wait := "--timeout=" + timeout.String()
		Expect(target.KubectlWithInput(ctx, harnessClaim, "apply", namespace, "-f-")).Error().NotTo(HaveOccurred())
		for _, args := range [][]string{
			{"create", "deployment", "web", "--image=web", "--replicas=2"},
			{"create", "job", "once", "--image=once"},
			{"run", "held", "--image=held", "--labels=" + envtest.SimulateLabel + "=" + envtest.SimulatePending},
			{"rollout", "status", "deployment/web", wait},
			{"wait", "job/once", "--for=condition=Complete", wait},
			{"wait", "pvc/data", "--for=jsonpath={.status.phase}=Bound", wait},
			{"wait", "pod/held", "--for=jsonpath={.status.phase}=Pending", wait},
			{"label", "pod/held", envtest.SimulateLabel + "-"},
			{"wait", "pod/held", "--for=condition=Ready", wait},
		} {
			Expect(target.Kubectl(ctx, append(args, namespace)...)).Error().NotTo(HaveOccurred())
		}
	})

	It("rolls nothing out while a target's controllers are stopped", func(ctx SpecContext) {
		target := ownTarget(ctx, envtest.Workloads)
		namespace := "--namespace=" + scratchNamespace(ctx, target)
		target.StopControllers()
		Expect(target.Kubectl(ctx, "create", "deployment", "web", "--image=web", namespace)).Error().NotTo(HaveOccurred())
		Consistently(target.Kubectl).WithArguments(ctx, "get", "replicasets", "-o=name", namespace).Should(BeEmpty())
		Expect(target.StartControllers(ctx)).To(Succeed())
		Expect(target.Kubectl(ctx, "rollout", "status", "deployment/web", "--timeout="+timeout.String(), namespace)).Error().NotTo(HaveOccurred())
	})

	It("installs nothing twice", func(ctx SpecContext) {
		versions := func() (string, error) {
			return env.Hub.Kubectl(ctx, "get", "crd/synctargets.workload.kcp.io", "clusterrole/holdfast-operator", "-o=jsonpath={.items[*].metadata.resourceVersion}")
		}
		before, err := versions()
		Expect(err).NotTo(HaveOccurred())
		Expect(env.Hub.Install(ctx)).To(Succeed())
		Expect(versions()).To(Equal(before))
	})

	It("restores a hub from a snapshot, and resets it", func(ctx SpecContext) {
		own, err := envtest.Start(ctx, envtest.Options{Log: GinkgoWriter})
		Expect(err).NotTo(HaveOccurred())
		DeferCleanup(own.Stop)
		hub := own.Hub
		get := func(name string) error {
			return hub.Client.Get(ctx, client.ObjectKeyFromObject(configMap(name)), &corev1.ConfigMap{})
		}

		Expect(hub.Client.Create(ctx, configMap("before"))).To(Succeed())
		snapshot, err := hub.Snapshot(ctx)
		Expect(err).NotTo(HaveOccurred())
		Expect(hub.Client.Create(ctx, configMap("after"))).To(Succeed())
		Expect(hub.Restart(ctx)).To(Succeed())
		Expect(get("after")).To(Succeed())

		Expect(hub.Restore(ctx, snapshot)).To(Succeed())
		Expect(get("before")).To(Succeed())
		Expect(get("after")).To(MatchError(apierrors.IsNotFound, "IsNotFound"))

		Expect(hub.Reset(ctx)).To(Succeed())
		Expect(get("before")).To(MatchError(apierrors.IsNotFound, "IsNotFound"))
		Expect(own.StartOperator(ctx)).To(Succeed())
		Expect(hub.Client.Get(ctx, client.ObjectKey{Name: v1alpha1.RootWorkspaceName}, &v1alpha1.Workspace{})).To(Succeed())
	})

	Describe("a link", func() {
		var (
			link           *envtest.Link
			linked, direct corev1client.ConfigMapInterface
		)
		create := func(ctx context.Context, through corev1client.ConfigMapInterface) error {
			_, err := through.Create(ctx, &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Name: "a"}}, metav1.CreateOptions{})
			return err
		}
		get := func(ctx context.Context, through corev1client.ConfigMapInterface) error {
			_, err := through.Get(ctx, "a", metav1.GetOptions{})
			return err
		}
		briefly := func(ctx context.Context) context.Context {
			ctx, cancel := context.WithTimeout(ctx, quietPeriod)
			DeferCleanup(cancel)
			return ctx
		}

		BeforeEach(func(ctx SpecContext) {
			target := env.Targets[2]
			var err error
			link, err = target.NewLink()
			Expect(err).NotTo(HaveOccurred())
			DeferCleanup(link.Cut)
			namespace := scratchNamespace(ctx, target)
			linked = kubernetes.NewForConfigOrDie(link.Config()).CoreV1().ConfigMaps(namespace)
			direct = kubernetes.NewForConfigOrDie(target.Config).CoreV1().ConfigMaps(namespace)
		})

		It("records requests, and leaves authentication to the server", func(ctx SpecContext) {
			Expect(create(ctx, linked)).To(Succeed())
			Expect(linked.Delete(ctx, "a", metav1.DeleteOptions{})).To(Succeed())
			Expect(link.Requests(envtest.Writes())).To(HaveLen(2))
			Expect(link.Requests(envtest.Deletes("configmaps"))).To(ConsistOf(And(HaveField("Name", "a"), HaveField("Code", http.StatusOK))))

			stranger := link.Config()
			stranger.BearerToken = "unknown"
			Expect(get(ctx, kubernetes.NewForConfigOrDie(stranger).CoreV1().ConfigMaps("default"))).To(MatchError(apierrors.IsUnauthorized, "IsUnauthorized"))
		})

		It("is cut, hangs, and is restored", func(ctx SpecContext) {
			Expect(create(ctx, linked)).To(Succeed())
			link.Cut()
			Eventually(get).WithArguments(ctx, linked).Should(MatchError(syscall.ECONNREFUSED))
			Expect(link.Restore()).To(Succeed())
			Expect(get(ctx, linked)).To(Succeed())
			link.Hang()
			Expect(get(briefly(ctx), linked)).To(MatchError(context.DeadlineExceeded))
			Expect(link.Restore()).To(Succeed())
			Eventually(get).WithArguments(ctx, linked).Should(Succeed())
		})

		It("fails, swallows and delays chosen requests before the server sees them", func(ctx SpecContext) {
			link.Inject(envtest.Writes(), envtest.FailWith(http.StatusForbidden))
			Expect(create(ctx, linked)).To(MatchError(apierrors.IsForbidden, "IsForbidden"))
			link.Inject(envtest.Writes(), envtest.Swallow())
			Expect(create(briefly(ctx), linked)).To(MatchError(context.DeadlineExceeded))

			delay := link.Inject(envtest.Writes(), envtest.Delay(longTimeout))
			created := make(chan error, 1)
			go func() { created <- create(ctx, linked) }()
			Eventually(link.Requests).WithArguments(envtest.Writes()).Should(HaveLen(3))
			Expect(get(ctx, linked)).To(MatchError(apierrors.IsNotFound, "IsNotFound"))
			delay.Remove()
			Eventually(created).Should(Receive(Succeed()))
		})

		It("loses the answer to a request that took effect", func(ctx SpecContext) {
			link.Inject(envtest.Writes(), envtest.DropResponse())
			Expect(create(ctx, linked)).NotTo(Succeed())
			Expect(get(ctx, direct)).To(Succeed())
			Expect(link.Requests(envtest.Writes())).To(ConsistOf(HaveField("Code", http.StatusCreated)))
		})

		It("freezes and ends a watch that is open", func(ctx SpecContext) {
			watch, err := linked.Watch(ctx, metav1.ListOptions{FieldSelector: "metadata.name=a", ResourceVersion: "0"})
			Expect(err).NotTo(HaveOccurred())
			defer watch.Stop()
			freeze := link.Inject(envtest.Watches("configmaps"), envtest.Freeze())
			Expect(create(ctx, linked)).To(Succeed())
			Consistently(watch.ResultChan()).ShouldNot(Receive())
			freeze.Remove()
			Eventually(watch.ResultChan()).Should(Receive(HaveField("Object", HaveField("Name", "a"))))

			link.Inject(envtest.Watches(), envtest.FailWith(http.StatusServiceUnavailable)).EndWatches()
			Eventually(watch.ResultChan()).Should(BeClosed())
		})

		It("is pointed at another cluster", func(ctx SpecContext) {
			Expect(create(ctx, linked)).To(Succeed())
			Expect(link.PointAt(env.Targets[1])).To(Succeed())
			Eventually(get).WithArguments(ctx, linked).Should(MatchError(apierrors.IsNotFound, "IsNotFound"))
		})
	})
})

const harnessClaim = `
apiVersion: v1
kind: PersistentVolumeClaim
metadata: {name: data}
spec:
  accessModes: [ReadWriteOnce]
  resources: {requests: {storage: 1Gi}}
`
