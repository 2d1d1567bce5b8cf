package envtest_test

import (
	"context"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
	"github.com/holdfast-dev/holdfast/internal/hub/history"
	"github.com/holdfast-dev/holdfast/internal/hub/replica"
	"github.com/holdfast-dev/holdfast/internal/operator"
	"github.com/holdfast-dev/holdfast/test/envtest"
)

// crew is a hub with several operator replicas, each known by the name of its Lease.
type crew struct {
	*envtest.Environment
	replicas map[string]*envtest.Replica
}

func newCrew(ctx context.Context, size int) *crew {
	GinkgoHelper()
	c := &crew{Environment: ownHub(ctx), replicas: map[string]*envtest.Replica{}}
	Expect(c.StopOperator()).To(Succeed())
	c.Operator.Binary = holdfastBinary
	for range size {
		c.hire(ctx)
	}
	return c
}

func (c *crew) hire(ctx context.Context) {
	GinkgoHelper()
	r, err := c.StartReplica(ctx)
	Expect(err).NotTo(HaveOccurred())
	c.welcome(ctx, r)
}

// welcome waits for a Lease that no known replica has, and takes it for r's.
func (c *crew) welcome(ctx context.Context, r *envtest.Replica) {
	GinkgoHelper()
	var fresh []string
	Eventually(func() []string {
		fresh = slices.DeleteFunc(slices.Collect(maps.Keys(c.leases(ctx))), func(name string) bool { return c.replicas[name] != nil })
		return fresh
	}).Should(HaveLen(1))
	c.replicas[fresh[0]] = r
}

// leases returns the holder of each replica's Lease.
func (c *crew) leases(ctx context.Context) map[string]string {
	GinkgoHelper()
	var list coordinationv1.LeaseList
	Expect(c.Hub.Client.List(ctx, &list, client.InNamespace(operator.DefaultNamespace), client.HasLabels{replica.Label})).To(Succeed())
	holders := map[string]string{}
	for _, lease := range list.Items {
		holders[lease.Name] = *lease.Spec.HolderIdentity
	}
	return holders
}

func (c *crew) leader(ctx context.Context) (name string) {
	GinkgoHelper()
	Eventually(func(g Gomega) {
		lease := &coordinationv1.Lease{ObjectMeta: metav1.ObjectMeta{Namespace: operator.DefaultNamespace, Name: operator.LeaseName}}
		g.Expect(refresh(ctx, c.Hub.Client, lease)).To(Succeed())
		for replica, holder := range c.leases(ctx) {
			if holder == *lease.Spec.HolderIdentity {
				name = replica
			}
		}
		g.Expect(name).NotTo(BeEmpty())
	}).Should(Succeed())
	return name
}

// shares polls how many targets each replica owns.
func (c *crew) shares(ctx context.Context) func() (map[string]int, error) {
	return func() (map[string]int, error) {
		var list v1alpha1.SyncTargetList
		err := c.Hub.Client.List(ctx, &list)
		shares := map[string]int{}
		for _, target := range list.Items {
			shares[target.Status.Owner.Replica]++
		}
		return shares, err
	}
}

var _ = Describe("Replicas of the operator", Label("replica"), Ordered, func() {
	const workspaces, each = 10, 3
	var (
		c     *crew
		sites []*site
	)
	// Without a grace period, and with a timeout shorter than a takeover, any silence that was counted would fail over.
	impatient := func(t *v1alpha1.SyncTarget) {
		t.Spec.Heartbeat = v1alpha1.Heartbeat{Timeout: &metav1.Duration{Duration: 8 * time.Second}, GracePeriod: &metav1.Duration{}}
	}
	edit := func(ctx context.Context, s *site, value string) {
		settings := s.configMap("settings")
		s.edit(ctx, settings, func() { settings.Data["key"] = value })
	}
	editAll := func(ctx context.Context, value string) {
		for ofTenant := range slices.Chunk(sites, each) {
			edit(ctx, ofTenant[0], value)
		}
		Eventually(func(g Gomega) {
			for _, s := range sites {
				g.Expect(s.copyOf(ctx, s.configMap("settings"))()).To(haveData(value), s.ref().String())
			}
		}, timeout, 5*pollInterval).Should(Succeed())
	}
	assignments := func(ctx context.Context) (uids []string) {
		var list v1alpha1.AssignmentList
		Expect(c.Hub.Client.List(ctx, &list)).To(Succeed())
		for _, a := range list.Items {
			uids = append(uids, fmt.Sprint(a.UID, a.Spec.Primary, a.Spec.Withdrawal))
		}
		return uids
	}
	var placed []string

	BeforeAll(func(ctx SpecContext) {
		c = newCrew(ctx, 3)
		for range workspaces {
			t := newTenantOn(ctx, c.Hub)
			for i, cluster := range env.Targets[:each] {
				s := t.newSite(fmt.Sprint("site-", i), cluster, impatient)
				Expect(c.Hub.Join(ctx, s.link, s.target)).To(Succeed())
				sites = append(sites, s)
			}
			t.create(ctx, t.configMap("settings"))
			t.place(ctx, onAll)
			// The home goes to one target, and could fail over to the other two.
			t.place(ctx, func(p *v1alpha1.Placement) {
				p.Spec.NamespaceSelector.MatchLabels = map[string]string{corev1.LabelMetadataName: t.home}
			})
		}
		for _, s := range sites {
			Eventually(s.assignment(ctx), longTimeout).Should(haveAvailable(1))
		}
		Eventually(assignments).WithContext(ctx).Should(HaveLen(workspaces * (each + 1)))
		placed = assignments(ctx)
	})

	AfterEach(func(ctx SpecContext) {
		Expect(assignments(ctx)).To(ConsistOf(placed), "nothing fails over")
		var events corev1.EventList
		Expect(c.Hub.Client.List(ctx, &events)).To(Succeed())
		Expect(events.Items).To(ContainElement(HaveField("Reason", "HeartbeatHealthy")))
		Expect(events.Items).NotTo(ContainElement(HaveField("Reason", BeElementOf("HeartbeatLost", "HeartbeatExpired"))))
	})

	It("share the targets fairly, and each syncs only its own", func(ctx SpecContext) {
		Eventually(c.shares(ctx)).Should(And(HaveLen(3), HaveEach(workspaces)))
		for _, s := range sites {
			s.link.ForgetRequests()
		}
		editAll(ctx, "shared")
		for _, s := range sites {
			Expect(s.writes()).To(HaveLen(1))
		}
	})

	It("take over the targets of a leader that is killed, and give a newcomer its share", func(ctx SpecContext) {
		leader, killed := c.leader(ctx), time.Now()
		Expect(c.replicas[leader].Kill()).To(Succeed())
		editAll(ctx, "after the kill")
		AddReportEntry("from the kill until all targets had an edit", time.Since(killed).Round(100*time.Millisecond).String())
		Expect(c.shares(ctx)()).To(And(HaveLen(2), HaveEach(workspaces*each/2), Not(HaveKey(leader))))
		Expect(c.leader(ctx)).NotTo(Equal(leader))

		c.hire(ctx)
		Eventually(c.shares(ctx)).Should(And(HaveLen(3), HaveEach(workspaces)))
		for _, s := range sites {
			Expect(s.deletes()).To(BeEmpty())
		}
	})

	It("undo nothing after a freeze, not even with a write that was on its way", func(ctx SpecContext) {
		leader := c.leader(ctx)
		s := sites[slices.IndexFunc(sites, func(s *site) bool {
			_, err := s.status(ctx)()
			return err == nil && s.target.Status.Owner.Replica == leader
		})]
		frozen, settings, doomed, late := c.replicas[leader], s.configMap("settings"), s.configMap("doomed"), s.configMap("late")
		// The freeze comes before this copy is in the hub's history, so that only having seen its deletion can justify the delete.
		unrecorded := inject(frozen.Link, envtest.Match{Verbs: []string{"update"}, Name: history.ConfigMapName}, envtest.Swallow())
		s.create(ctx, doomed)
		awaitCopy(ctx, s, doomed)
		s.link.ForgetRequests()
		held := inject(s.link, envtest.Writes("configmaps"), envtest.Delay(time.Hour))
		edit(ctx, s, "stale")
		Eventually(s.writes).Should(HaveLen(1))
		Expect(frozen.Freeze()).To(Succeed())
		inject(s.link, envtest.Writes("configmaps"), envtest.Delay(0))

		edit(ctx, s, "fresh")
		s.create(ctx, late)
		s.delete(ctx, doomed)
		Eventually(s.copyOf(ctx, settings), longTimeout).Should(haveData("fresh"))
		Eventually(exists(s.copyOf(ctx, doomed))).Should(BeFalse())
		versions := func() []string {
			return []string{awaitCopy(ctx, s, settings).ResourceVersion, awaitCopy(ctx, s, late).ResourceVersion}
		}
		before := versions()

		held.Remove()
		unrecorded.Remove()
		Eventually(func() int { return s.writes()[0].Code }).Should(Equal(http.StatusConflict))
		s.link.ForgetRequests()
		Expect(frozen.Resume()).To(Succeed())
		c.welcome(ctx, frozen)
		Eventually(c.shares(ctx)).Should(And(HaveLen(3), HaveEach(workspaces), Not(HaveKey(leader))))
		Consistently(s.writes).Should(BeEmpty())
		Expect(versions()).To(Equal(before))
	})

	It("hand their targets over when they are stopped, with no Lease left to run out", func(ctx SpecContext) {
		leaving := c.leader(ctx)
		Expect(c.replicas[leaving].Stop()).To(Succeed())
		stopped := time.Now()
		Expect(c.leases(ctx)).To(And(HaveLen(2), Not(HaveKey(leaving))))
		editAll(ctx, "after the stop")
		AddReportEntry("from the stop until all targets had an edit", time.Since(stopped).Round(100*time.Millisecond).String())
	})
})

var _ = Describe("An operator that cannot renew its Lease", Label("replica"), func() {
	It("writes neither to the hub nor to a target until it can", func(ctx SpecContext) {
		t := newTenant(ctx)
		east := t.join(ctx, "east", env.Targets[2])
		settings := t.configMap("settings")
		t.create(ctx, settings)
		t.place(ctx)
		Eventually(east.assignment(ctx)).Should(haveAvailable(1))

		env.OperatorLink.ForgetRequests()
		renewals := envtest.Match{Verbs: []string{"update"}, Resources: []string{"leases"}, Where: func(r envtest.Request) bool {
			return strings.HasPrefix(r.Name, "holdfast-replica") && r.Code != http.StatusOK
		}}
		refused := inject(env.OperatorLink, renewals, envtest.FailWith(http.StatusInternalServerError))
		// They are two seconds apart, and a renewal is good for eight.
		Eventually(func() int { return len(env.OperatorLink.Requests(renewals)) }).Should(BeNumerically(">=", 5))
		east.link.ForgetRequests()
		env.OperatorLink.ForgetRequests()
		t.edit(ctx, settings, func() { settings.Data["key"] = "second" })
		t.edit(ctx, east.target, func() { east.target.Spec.Unschedulable = true })
		Consistently(func() []envtest.Request { return append(east.writes(), t.hubWrites()...) }).Should(BeEmpty())

		refused.Remove()
		Eventually(east.copyOf(ctx, settings)).Should(haveData("second"))
		Eventually(east.status(ctx)).Should(HaveField("Status.ObservedGeneration", east.target.Generation))
	})
})
