package envtest_test

import (
	"context"
	"errors"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
	"github.com/holdfast-dev/holdfast/internal/decide/schedule"
	"github.com/holdfast-dev/holdfast/test/envtest"
)

// site is one of a tenant's SyncTargets, with its cluster and a link of its own.
type site struct {
	*tenant
	name    string
	cluster *envtest.Cluster
	link    *envtest.Link
	target  *v1alpha1.SyncTarget
	// agent is nil for a direct connection.
	agent *envtest.Agent
}

type targetOption func(*v1alpha1.SyncTarget)

// withGrace gives a target the short heartbeat, and that grace period.
func withGrace(grace time.Duration) targetOption {
	return func(t *v1alpha1.SyncTarget) {
		t.Spec.Heartbeat = v1alpha1.Heartbeat{Timeout: &metav1.Duration{Duration: shortHeartbeat}, GracePeriod: &metav1.Duration{Duration: grace}}
	}
}

// newSite prepares a SyncTarget and its link, and does not create it.
func (t *tenant) newSite(name string, cluster *envtest.Cluster, options ...targetOption) *site {
	GinkgoHelper()
	link, err := cluster.NewLink()
	Expect(err).NotTo(HaveOccurred())
	s := &site{tenant: t, name: name, cluster: cluster, link: link, target: &v1alpha1.SyncTarget{
		ObjectMeta: metav1.ObjectMeta{Namespace: t.home, Name: name, Labels: map[string]string{siteLabel: name}},
	}}
	for _, option := range options {
		option(s.target)
	}
	DeferCleanup(s.dismantle)
	return s
}

// join adds a SyncTarget over the spec's transport, and waits until it is Ready.
func (t *tenant) join(ctx context.Context, name string, cluster *envtest.Cluster, options ...targetOption) *site {
	GinkgoHelper()
	return t.joinBy(ctx, specTransport(), name, cluster, options...)
}

// dismantle removes the SyncTarget at once, so that its runner costs later specs nothing.
func (s *site) dismantle(ctx SpecContext) error {
	defer s.link.Cut()
	defer s.link.StopAgents()
	return s.dismantleTarget(ctx)
}

func (s *site) dismantleTarget(ctx context.Context) error {
	noFinalizers := client.RawPatch(types.MergePatchType, []byte(`{"metadata":{"finalizers":null}}`))
	var errs []error
	for _, err := range []error{s.hub.Client.Delete(ctx, s.target), s.hub.Client.Patch(ctx, s.target, noFinalizers)} {
		if !meta.IsNoMatchError(err) {
			errs = append(errs, client.IgnoreNotFound(err))
		}
	}
	return errors.Join(errs...)
}

func (s *site) ref() v1alpha1.TargetReference {
	return v1alpha1.TargetReference{Workspace: s.path(), Name: s.name}
}

// status polls the SyncTarget.
func (s *site) status(ctx context.Context) func() (client.Object, error) {
	return s.read(ctx, s.target)
}

// assignment polls the Assignment of the tenant's app namespace.
func (s *site) assignment(ctx context.Context) func() (client.Object, error) {
	return s.assignmentOf(ctx, s.app)
}

func (s *site) assignmentOf(ctx context.Context, namespace string) func() (client.Object, error) {
	return s.read(ctx, &v1alpha1.Assignment{ObjectMeta: metav1.ObjectMeta{Namespace: s.home, Name: schedule.AssignmentName(namespace, s.ref())}})
}

// copyOf polls the target's object that has the kind, namespace and name of o.
func (s *site) copyOf(ctx context.Context, o client.Object) func() (client.Object, error) {
	return func() (client.Object, error) {
		found := blank(o)
		return found, s.cluster.Client.Get(ctx, client.ObjectKeyFromObject(o), found)
	}
}

// awaitCopy waits for the copy of an original, and returns it.
func awaitCopy[T client.Object](ctx context.Context, s *site, original T) T {
	GinkgoHelper()
	return present(s.copyOf(ctx, original)).(T)
}

// untouched waits for copies, and returns a check that they are still the same
// objects and that no delete of any kind has arrived at the link.
func (s *site) untouched(ctx context.Context, originals ...client.Object) func() {
	GinkgoHelper()
	uids := make([]types.UID, len(originals))
	for i, o := range originals {
		uids[i] = awaitCopy(ctx, s, o).GetUID()
	}
	return func() {
		GinkgoHelper()
		Expect(s.link.Requests(envtest.Deletes())).To(BeEmpty())
		for i, o := range originals {
			Expect(s.copyOf(ctx, o)()).To(And(HaveField("GetUID()", uids[i]), HaveField("GetDeletionTimestamp()", BeNil())))
		}
	}
}

// deletes polls the delete requests that have arrived at the link.
func (s *site) deletes() []envtest.Request { return s.link.Requests(envtest.Deletes()) }

// writes polls the write requests that have arrived at the link.
func (s *site) writes() []envtest.Request { return s.link.Requests(envtest.Writes()) }

func (s *site) reconnect() {
	GinkgoHelper()
	Expect(s.link.Restore()).To(Succeed())
}

func (s *site) drain(ctx context.Context) {
	GinkgoHelper()
	s.edit(ctx, s.target, func() { s.target.Spec.EvictAfter = new(metav1.Now()) })
}

// createThere makes an object on the target itself.
func (s *site) createThere(ctx context.Context, objects ...client.Object) {
	GinkgoHelper()
	for _, o := range objects {
		Expect(s.cluster.Client.Create(ctx, o)).To(Succeed())
	}
}

func namespace(name string) *corev1.Namespace {
	return &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: name}}
}
