package envtest_test

import (
	"context"
	"crypto/rand"
	"strings"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/util/retry"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
	"github.com/holdfast-dev/holdfast/test/envtest"
)

const (
	// appLabel on a namespace, and siteLabel on a SyncTarget, are what the specs' Placements select by.
	appLabel  = "app"
	siteLabel = "site"

	// shortHeartbeat is long enough for a busy machine to answer a probe.
	shortHeartbeat = 3 * time.Second
)

// tenant is one spec's workspace, so that specs share servers and nothing else.
type tenant struct {
	hub *envtest.Hub
	// home is also the Workspace's name.
	home string
	// app is a namespace of the workspace, which place selects.
	app string
	fleet
}

func uniqueName(prefix string) string { return prefix + "-" + strings.ToLower(rand.Text()[:8]) }

func newTenant(ctx context.Context) *tenant {
	GinkgoHelper()
	return newTenantOn(ctx, env.Hub)
}

func newTenantOn(ctx context.Context, hub *envtest.Hub) *tenant {
	GinkgoHelper()
	t := &tenant{hub: hub, home: uniqueName("ws")}
	workspace := &v1alpha1.Workspace{ObjectMeta: metav1.ObjectMeta{Name: t.home}}
	Expect(hub.Client.Create(ctx, workspace)).To(Succeed())
	Eventually(t.read(ctx, workspace)).Should(beReady())
	DeferCleanup(t.leave)
	t.app = t.addNamespace(ctx)
	return t
}

// leave removes what the operator would reconcile again at each restart, and at events of every later spec.
// The namespaces stay: deleting one costs the hub a request for each kind, and an idle one costs nothing.
func (t *tenant) leave(ctx SpecContext) {
	Expect(client.IgnoreNotFound(t.hub.Client.DeleteAllOf(ctx, &v1alpha1.Placement{}, client.InNamespace(t.home)))).To(Succeed())
	// Another hub ends with its specs, and may have lost its webhooks or CRDs by now.
	if t.hub != env.Hub {
		return
	}
	Expect(t.hub.Client.DeleteAllOf(ctx, &v1alpha1.APIExport{}, client.InNamespace(t.home))).To(Succeed())
	// The webhook keeps a workspace in which the spec has left a child or a target.
	if err := t.hub.Client.Delete(ctx, &v1alpha1.Workspace{ObjectMeta: metav1.ObjectMeta{Name: t.home}}); !apierrors.IsForbidden(err) {
		Expect(client.IgnoreNotFound(err)).To(Succeed())
	}
}

func (t *tenant) path() string { return "root:" + t.home }

// addNamespace adds another namespace that place selects.
func (t *tenant) addNamespace(ctx context.Context) string {
	GinkgoHelper()
	name := uniqueName("app")
	t.create(ctx, &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{
		Name: name, Labels: map[string]string{v1alpha1.WorkspaceLabel: t.home, appLabel: "true"},
	}})
	return name
}

func (t *tenant) create(ctx context.Context, objects ...client.Object) {
	GinkgoHelper()
	for _, o := range objects {
		Expect(t.hub.Client.Create(ctx, o)).To(Succeed())
	}
}

func (t *tenant) delete(ctx context.Context, objects ...client.Object) {
	GinkgoHelper()
	for _, o := range objects {
		Expect(t.hub.Client.Delete(ctx, o, client.PropagationPolicy(metav1.DeletePropagationBackground))).To(Succeed())
	}
}

// read polls an object of the hub into o.
func (t *tenant) read(ctx context.Context, o client.Object) func() (client.Object, error) {
	return func() (client.Object, error) { return o, refresh(ctx, t.hub.Client, o) }
}

// edit reads o from the hub, changes it and writes it back.
func (t *tenant) edit(ctx context.Context, o client.Object, change func()) {
	GinkgoHelper()
	editOn(ctx, t.hub.Client, o, change)
}

func editOn(ctx context.Context, c client.Client, o client.Object, change func()) {
	GinkgoHelper()
	backoff := retry.DefaultRetry
	backoff.Steps = 100
	Expect(retry.RetryOnConflict(backoff, func() error {
		if err := refresh(ctx, c, o); err != nil {
			return err
		}
		change()
		return c.Update(ctx, o)
	})).To(Succeed())
}

// place creates a Placement of the tenant's app namespaces.
func (t *tenant) place(ctx context.Context, options ...func(*v1alpha1.Placement)) *v1alpha1.Placement {
	GinkgoHelper()
	p := &v1alpha1.Placement{
		ObjectMeta: metav1.ObjectMeta{Namespace: t.home, Name: uniqueName("placement")},
		Spec:       v1alpha1.PlacementSpec{NamespaceSelector: &metav1.LabelSelector{MatchLabels: map[string]string{appLabel: "true"}}},
	}
	for _, option := range options {
		option(p)
	}
	t.create(ctx, p)
	return p
}

func onAll(p *v1alpha1.Placement)    { p.Spec.Scheduling.Type = v1alpha1.SchedulingAll }
func recreate(p *v1alpha1.Placement) { p.Spec.StatefulPolicy = v1alpha1.StatefulRecreate }

func onCount(n int32) func(*v1alpha1.Placement) {
	return func(p *v1alpha1.Placement) { p.Spec.Scheduling.Count = &n }
}

func onSite(name string) func(*v1alpha1.Placement) {
	return func(p *v1alpha1.Placement) {
		p.Spec.LocationSelectors = []metav1.LabelSelector{{MatchLabels: map[string]string{siteLabel: name}}}
	}
}

// assignments polls the tenant's Assignments.
func (t *tenant) assignments(ctx context.Context) func() ([]v1alpha1.Assignment, error) {
	return func() ([]v1alpha1.Assignment, error) {
		var list v1alpha1.AssignmentList
		err := t.hub.Client.List(ctx, &list, client.InNamespace(t.home))
		return list.Items, err
	}
}

// events polls the events about a hub object, each as "Reason: message".
func (t *tenant) events(ctx context.Context, o client.Object) func() ([]string, error) {
	return func() ([]string, error) {
		var list corev1.EventList
		err := t.hub.Client.List(ctx, &list, client.InNamespace(o.GetNamespace()), client.MatchingFields{"involvedObject.name": o.GetName()})
		var lines []string
		for _, e := range list.Items {
			lines = append(lines, e.Reason+": "+e.Message)
		}
		return lines, err
	}
}
