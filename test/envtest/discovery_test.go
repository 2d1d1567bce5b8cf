package envtest_test

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
	"github.com/holdfast-dev/holdfast/test/envtest"
	"github.com/holdfast-dev/holdfast/test/realcrd"
)

func parsed(manifest string) *unstructured.Unstructured {
	GinkgoHelper()
	o := &unstructured.Unstructured{}
	Expect(yaml.Unmarshal([]byte(manifest), o)).To(Succeed())
	return o
}

var _ = Describe("A target's APIs", Label("discovery"), func() {
	It("keep their states, and go on syncing, while an aggregated API and then all discovery are broken", func(ctx SpecContext) {
		t, kind := newTenant(ctx), newDatabases()
		east := t.join(ctx, "east", env.Targets[2], withGrace(time.Hour))
		installOn(ctx, east.cluster, kind.crd(sizeSchema))
		t.allowGroups(ctx, kind.group)
		t.exportResources(ctx, kind.resource())
		t.place(ctx)
		db := kind.object(t.app, "orders")
		t.createWhenServed(ctx, db)
		check := east.untouched(ctx, db)
		Eventually(east.status(ctx)).Should(And(sendIn(kind.resource(), "v1"), haveTrue(v1alpha1.ConditionAPIsDiscovered)))
		sameStates := HaveField("Status.SyncedResources", Equal(east.target.Status.SyncedResources))
		asBefore := And(beReady(), sameStates)
		failing := func(text string) OmegaMatcher {
			return haveCondition(v1alpha1.ConditionAPIsDiscovered, v1alpha1.ReasonDiscoveryFailed, text)
		}

		broken := parsed(`{apiVersion: apiregistration.k8s.io/v1, kind: APIService, metadata: {name: v1.broken.example.com},
  spec: {group: broken.example.com, version: v1, groupPriorityMinimum: 1, versionPriority: 1, service: {namespace: kube-public, name: none}}}`)
		east.createThere(ctx, broken)
		DeferCleanup(func(ctx SpecContext) error { return client.IgnoreNotFound(east.cluster.Client.Delete(ctx, broken)) })
		Eventually(east.status(ctx)).Should(And(failing("broken.example.com/v1"), asBefore))
		Expect(east.cluster.Client.Delete(ctx, broken)).To(Succeed())

		for i, code := range []int{http.StatusInternalServerError, http.StatusNotFound} {
			Eventually(east.status(ctx)).Should(haveTrue(v1alpha1.ConditionAPIsDiscovered))
			rule := inject(east.link, envtest.Match{Where: func(r envtest.Request) bool { return r.Resource == "" }}, envtest.FailWith(code))
			Eventually(east.status(ctx)).Should(failing("discovery"))
			whileStopped(ctx, env, func() { t.edit(ctx, db, func() { setAt(db, int64(i+2), "spec", "size") }) })
			Eventually(east.copyOf(ctx, db)).Should(haveAt(i+2, "spec", "size"))
			Expect(east.status(ctx)()).To(sameStates)
			Eventually(east.status(ctx)).Should(asBefore)
			rule.Remove()
		}
		check()
	})

	It("keep their states while the hub cannot store a schema, and let syncing start while the OpenAPI hangs", func(ctx SpecContext) {
		t, kind := newTenant(ctx), newDatabases()
		east, crd := t.newSite("east", env.Targets[2], withGrace(time.Hour)), kind.crd(sizeSchema)
		hanging := inject(east.link, envtest.Match{Where: func(r envtest.Request) bool { return strings.HasPrefix(r.Path, "/openapi") }}, envtest.Swallow())
		east.connect(ctx)
		settings := t.configMap("settings")
		t.create(ctx, settings)
		t.place(ctx)
		Eventually(exists(east.copyOf(ctx, settings)), longTimeout).Should(BeTrue())
		Expect(east.status(ctx)()).To(haveCondition(v1alpha1.ConditionAPIsDiscovered, v1alpha1.ReasonDiscoveryFailed, "OpenAPI"))
		hanging.Remove()

		installOn(ctx, east.cluster, crd)
		t.allowGroups(ctx, kind.group)
		t.exportResources(ctx, kind.resource())
		Eventually(east.status(ctx)).Should(And(sendIn(kind.resource(), "v1"), haveTrue(v1alpha1.ConditionAPIsDiscovered)))
		inject(env.OperatorLink, envtest.Writes("apiresourceschemas"), envtest.FailWith(http.StatusInternalServerError))
		editOn(ctx, east.cluster.Client, crd, func() { crd.Spec.Names.ShortNames = []string{"db"} })
		Eventually(east.status(ctx)).Should(And(sendIn(kind.resource(), "v1"), haveCondition(v1alpha1.ConditionAPIsDiscovered, v1alpha1.ReasonDiscoveryFailed, "storing")))
	})

	It("are not downloaded from a target that has the same as another", func(ctx SpecContext) {
		t := newTenant(ctx)
		t.join(ctx, "east", env.Targets[0])
		west := t.join(ctx, "west", env.Targets[1])
		Expect(west.link.Requests(envtest.Match{Where: func(r envtest.Request) bool { return strings.HasPrefix(r.Path, "/openapi") }})).
			To(And(Not(BeEmpty()), HaveEach(HaveField("Path", "/openapi/v3"))))
	})

	It("name a verb that is missing before it is needed", func(ctx SpecContext) {
		t := newTenant(ctx)
		east := t.newSite("east", env.Targets[2], withGrace(time.Hour))
		id := east.newIdentity(ctx, []rbacv1.PolicyRule{
			{Verbs: []string{"get", "list", "watch", "create", "patch"}, APIGroups: []string{"*"}, Resources: []string{"*"}},
			{Verbs: []string{"delete"}, APIGroups: []string{"", "apps", "autoscaling", "batch", "networking.k8s.io"}, Resources: []string{"*"}},
		})
		Expect(env.Hub.JoinAs(ctx, east.link, east.target, id.token)).To(Succeed())
		Eventually(east.status(ctx)).Should(And(Not(beReady()),
			haveCondition(v1alpha1.ConditionSyncerAuthorized, v1alpha1.ReasonForbidden, `cannot delete resource "poddisruptionbudgets"`)))
		editOn(ctx, east.cluster.Client, id.role, func() { id.role.Rules[1].APIGroups = []string{"*"} })
		Eventually(east.status(ctx)).Should(And(beReady(), haveTrue(v1alpha1.ConditionSyncerAuthorized)))

		editOn(ctx, east.cluster.Client, id.role, func() {
			id.role.Rules[0].APIGroups = []string{"", "apps", "autoscaling", "batch", "networking.k8s.io", "policy"}
		})
		t.exportResources(ctx, newDatabases().resource())
		Eventually(east.status(ctx)).Should(haveCondition(v1alpha1.ConditionSyncerAuthorized, v1alpha1.ReasonForbidden, `cannot get resource "customresourcedefinitions"`))
	})

	It("can be a real, large CRD", func(ctx SpecContext) {
		t := newTenant(ctx)
		east := t.join(ctx, "east", env.Targets[2])
		crd, err := realcrd.HTTPRoute(ctx, realcrd.Standard)
		Expect(err).NotTo(HaveOccurred())
		installOn(ctx, east.cluster, crd)
		routes := v1alpha1.GroupResource{Group: crd.Spec.Group, Resource: crd.Spec.Names.Plural}
		t.allowGroups(ctx, "*")
		t.exportResources(ctx, routes)
		t.place(ctx)
		Eventually(t.read(ctx, t.export())).Should(beUnready(v1alpha1.ReasonNotPublished, "publishAPIGroups"), "* leaves out *.k8s.io")

		t.allowGroups(ctx, routes.Group)
		route := parsed(`{apiVersion: gateway.networking.k8s.io/v1, kind: HTTPRoute, metadata: {name: web, namespace: ` + t.app + `},
  spec: {parentRefs: [{name: public}], rules: [{backendRefs: [{name: web, port: 80}]}]}}`)
		t.createWhenServed(ctx, route)
		Expect(awaitCopy(ctx, east, route).Object["spec"]).To(Equal(route.Object["spec"]))
		Eventually(t.read(ctx, t.export())).Should(beReady())
		east.link.ForgetRequests()
		Consistently(east.writes).Should(BeEmpty())

		bad := parsed(`{apiVersion: gateway.networking.k8s.io/v1, kind: HTTPRoute, metadata: {name: bad, namespace: ` + t.app + `},
  spec: {rules: [{backendRefs: [{name: web}]}]}}`)
		Expect(env.Hub.Client.Create(ctx, bad)).To(MatchError(ContainSubstring("port")), "its validation rules came along")
	})

	DescribeTable("say why a schema cannot be stored, and hold up nothing else", func(ctx SpecContext, spec func() string, cause string) {
		t, kind, good := newTenant(ctx), newDatabases(), newDatabases()
		east := t.join(ctx, "east", env.Targets[2])
		installOn(ctx, east.cluster, kind.crd(spec()))
		installOn(ctx, east.cluster, good.crd(sizeSchema))
		t.allowGroups(ctx, "*")
		t.exportResources(ctx, kind.resource(), good.resource())
		Eventually(east.status(ctx), longTimeout).Should(And(beReady(), sendIn(good.resource(), "v1"), haveResource(kind.resource(), v1alpha1.ResourceIncompatible, cause)))
	},
		Entry("for its size", func() string {
			return `{properties: {size: {type: string, enum: [` + strings.Repeat("x", 1100<<10) + `]}}}`
		}, "too big"),
		Entry("for its depth", func() string {
			return strings.Repeat(`{type: object, properties: {a: `, 150) + `{type: string}` + strings.Repeat(`}}`, 150)
		}, "too deep"),
	)

	Context("on clusters of their own", Ordered, ContinueOnFailure, func() {
		var own *envtest.Environment
		var older *envtest.Cluster
		BeforeAll(func(ctx SpecContext) {
			own = ownHub(ctx)
			var err error
			older, err = own.AddTarget(ctx, envtest.NoControllers, filepath.Join(os.Getenv("KUBEBUILDER_ASSETS"), "skew"))
			Expect(err).NotTo(HaveOccurred(), "`hack/assets.sh skew` provides the older API server")
		})

		It("of an older Kubernetes lose the fields that it does not know, with one warning and no loop", func(ctx SpecContext) {
			t := newTenantOn(ctx, own.Hub)
			east := t.join(ctx, "east", older)
			Eventually(east.status(ctx)).Should(And(HaveField("Status.KubernetesVersion", HavePrefix("v1.30.")), haveTrue(v1alpha1.ConditionAPIsCompatible)))
			web := t.deployment("new-fields")
			web.Spec.Template.Spec.Resources = &corev1.ResourceRequirements{Limits: corev1.ResourceList{corev1.ResourceCPU: resource.MustParse("1")}}
			originals := append(t.everyKind(), web)
			t.create(ctx, originals...)
			t.place(ctx)
			Eventually(east.assignment(ctx)).Should(HaveField("Status.Synced", BeEquivalentTo(len(originals))))

			t.edit(ctx, web, func() { web.Spec.Template.Spec.Containers[0].Image = "image:2" })
			Eventually(east.copyOf(ctx, web)).Should(And(haveImage("image:2"), HaveField("Spec.Template.Spec.Resources", BeNil())))
			there := awaitCopy(ctx, east, web)
			there.Status.ObservedGeneration, there.Status.Replicas = there.Generation, 2
			Expect(older.Client.Status().Update(ctx, there)).To(Succeed())
			Eventually(t.read(ctx, web)).Should(HaveField("Status.Replicas", BeEquivalentTo(2)))

			east.link.ForgetRequests()
			own.OperatorLink.ForgetRequests()
			whileStopped(ctx, own, func() {})
			Consistently(func() []envtest.Request {
				return append(east.writes(), own.OperatorLink.Requests(envtest.Writes("deployments", "services", "jobs"))...)
			}, 2*quietPeriod).Should(BeEmpty())
			Expect(t.events(ctx, web)()).To(ConsistOf(containing("FieldNotSent", "spec.template.spec.resources")))
			for _, o := range originals[:len(originals)-1] {
				Expect(t.events(ctx, o)()).To(BeEmpty())
			}
		})

		It("can be two hundred CRDs, whose import stalls neither syncing nor the heartbeat", load, func(ctx SpecContext) {
			t := newTenantOn(ctx, own.Hub)
			east := t.join(ctx, "east", older)
			settings, kind := t.configMap("settings"), newDatabases()
			t.create(ctx, settings)
			t.place(ctx)
			var resources []v1alpha1.GroupResource
			for i := range 200 {
				crd := kind.crd(sizeSchema)
				crd.Spec.Names = apiextensionsv1.CustomResourceDefinitionNames{Plural: fmt.Sprintf("things%d", i), Kind: fmt.Sprintf("Thing%dx", i)}
				resources = append(resources, v1alpha1.GroupResource{Group: kind.group, Resource: crd.Spec.Names.Plural})
				crd.Name = resources[i].String()
				east.createThere(ctx, crd)
			}
			t.allowGroups(ctx, kind.group)

			By("syncing while the import is held halfway")
			halfway := envtest.Match{Verbs: []string{"get"}, Resources: []string{"customresourcedefinitions"}, Name: resources[150].String()}
			held := inject(east.link, halfway, envtest.Delay(time.Hour))
			t.exportResources(ctx, resources...)
			Eventually(func() []envtest.Request { return east.link.Requests(halfway) }, longTimeout).ShouldNot(BeEmpty())
			t.edit(ctx, settings, func() { settings.Data["key"] = "second" })
			Eventually(east.copyOf(ctx, settings)).Should(haveData("second"))
			held.Remove()

			Eventually(func() ([]v1alpha1.SyncedResource, error) {
				_, err := east.status(ctx)()
				return slices.DeleteFunc(east.target.Status.SyncedResources, func(r v1alpha1.SyncedResource) bool {
					return r.Group != kind.group || r.State != v1alpha1.ResourceAccepted || r.Message != ""
				}), err
			}, 3*longTimeout, time.Second).Should(HaveLen(200))
			last := parsed(`{apiVersion: ` + kind.group + `/v1, kind: Thing199x, metadata: {name: last, namespace: ` + t.app + `}}`)
			t.createWhenServed(ctx, last)
			Eventually(exists(east.copyOf(ctx, last)), longTimeout).Should(BeTrue())
			Expect(t.events(ctx, east.target)()).NotTo(ContainElement(HavePrefix("HeartbeatLost")))
		})
	})
})
