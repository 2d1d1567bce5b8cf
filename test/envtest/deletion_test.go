package envtest_test

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/metrics"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
	"github.com/holdfast-dev/holdfast/test/envtest"
)

// configMapsThere polls the ConfigMaps that are copies in the app namespace.
func (s *site) configMapsThere(ctx context.Context) func() ([]corev1.ConfigMap, error) {
	return func() ([]corev1.ConfigMap, error) {
		var list corev1.ConfigMapList
		err := s.cluster.Client.List(ctx, &list, client.InNamespace(s.app), client.HasLabels{v1alpha1.OwnerLabel})
		return list.Items, err
	}
}

func deletesCounted(reason string) float64 {
	families, err := metrics.Registry.Gather()
	Expect(err).NotTo(HaveOccurred())
	for _, family := range families {
		for _, m := range family.GetMetric() {
			if family.GetName() == "holdfast_target_deletes_total" && m.GetLabel()[0].GetValue() == reason {
				return m.GetCounter().GetValue()
			}
		}
	}
	return 0
}

// emptyList answers a list as if there were nothing, refuses a streamed one, and keeps a watch silent.
func emptyList(kind string) envtest.Fault {
	return envtest.AnswerWith(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		switch query := r.URL.Query(); {
		case query.Has("sendInitialEvents"):
			w.WriteHeader(http.StatusUnprocessableEntity)
		case query.Has("watch"):
			w.(http.Flusher).Flush()
			<-r.Context().Done()
		default:
			version := "v1"
			if kind != "ConfigMap" && kind != "Namespace" && kind != "Pod" {
				version = v1alpha1.GroupVersion.String()
			}
			_ = json.NewEncoder(w).Encode(metav1.List{
				TypeMeta: metav1.TypeMeta{APIVersion: version, Kind: kind + "List"}, ListMeta: metav1.ListMeta{ResourceVersion: "1"},
			})
		}
	}))
}

var _ = Describe("Deleting on the hub", Label("deletion"), func() {
	var t *tenant
	var east *site
	var placement *v1alpha1.Placement
	BeforeEach(func(ctx SpecContext) {
		t = newTenant(ctx)
		east = t.join(ctx, "east", env.Targets[0], withGrace(time.Hour))
		placement = t.place(ctx)
	})
	synced := func(ctx context.Context, originals ...client.Object) {
		GinkgoHelper()
		t.create(ctx, originals...)
		Eventually(east.assignment(ctx)).Should(haveAvailable(len(originals)))
	}

	It("deletes the copy, with an event and a count, once other controllers have let go of the original", func(ctx SpecContext) {
		settings := t.configMap("settings")
		settings.Finalizers = []string{"example.com/hold"}
		synced(ctx, settings)
		check, counted := east.untouched(ctx, settings), deletesCounted("OriginalDeleted")
		t.delete(ctx, settings)
		Consistently(east.deletes).Should(BeEmpty())
		check()

		t.edit(ctx, settings, func() { settings.Finalizers = nil })
		Eventually(exists(east.copyOf(ctx, settings))).Should(BeFalse())
		Eventually(t.events(ctx, east.target)).Should(ContainElement(containing("Deleted", "ConfigMap "+t.app+"/settings", "OriginalDeleted")))
		Expect(deletesCounted("OriginalDeleted")).To(BeNumerically(">", counted))
		Expect(east.deletes()).To(HaveLen(1))
	})

	It("holds a stateful original until its copy has gone", func(ctx SpecContext) {
		claim := t.claim("files")
		synced(ctx, claim)
		Expect(t.read(ctx, claim)()).To(beHeld())
		there := awaitCopy(ctx, east, claim)
		editOn(ctx, east.cluster.Client, there, func() { there.Finalizers = append(there.Finalizers, "example.com/backup") })

		t.delete(ctx, claim)
		Eventually(east.assignment(ctx)).Should(haveCondition(v1alpha1.ConditionDeletionWaiting, v1alpha1.ReasonWaitingForTarget, "files", "finalizers on the target"))
		Consistently(t.read(ctx, claim)).Should(beHeld())
		editOn(ctx, east.cluster.Client, there, func() { there.Finalizers = nil })
		Eventually(exists(t.read(ctx, claim))).Should(BeFalse())
		Eventually(east.assignment(ctx)).Should(And(haveAvailable(0), HaveField("Spec.Tombstones", BeEmpty()), Not(haveTrue(v1alpha1.ConditionDeletionWaiting))))
	})

	It("keeps a StatefulSet's claims until the namespace is deleted, and then removes everything", func(ctx SpecContext) {
		db := t.statefulSet("db")
		db.Spec.PersistentVolumeClaimRetentionPolicy = &appsv1.StatefulSetPersistentVolumeClaimRetentionPolicy{WhenDeleted: appsv1.DeletePersistentVolumeClaimRetentionPolicyType}
		synced(ctx, db, t.claim("files"), t.deployment("web"), t.service("web"))
		born := awaitCopy(ctx, east, t.claim("data-db-0"))
		Eventually(t.events(ctx, db)).Should(ContainElement(containing("FieldNotSent", "whenDeleted")))

		t.delete(ctx, db)
		Eventually(exists(t.read(ctx, db))).Should(BeFalse())
		Consistently(east.copyOf(ctx, born)).Should(HaveField("DeletionTimestamp", BeNil()))

		t.delete(ctx, namespace(t.app))
		Eventually(exists(t.read(ctx, namespace(t.app))), longTimeout).Should(BeFalse())
		Eventually(exists(east.copyOf(ctx, namespace(t.app))), longTimeout).Should(BeFalse())
		Eventually(t.assignments(ctx)).Should(BeEmpty())
	})

	It("deletes the copy of an original that went while the operator was down, and orphans a stateful one", func(ctx SpecContext) {
		settings, precious := t.configMap("settings"), annotated(t.configMap("precious"), v1alpha1.StatefulAnnotation, "true")
		synced(ctx, settings, precious)
		whileStopped(ctx, env, func() {
			t.edit(ctx, precious, func() { precious.Finalizers = nil })
			t.delete(ctx, settings, precious)
		})
		Eventually(exists(east.copyOf(ctx, settings))).Should(BeFalse())
		Eventually(east.copyOf(ctx, precious)).Should(beOrphan("OriginalMissing"))
		Eventually(east.status(ctx)).Should(And(haveOrphans(1), HaveField("Status.Orphans.Sample", ConsistOf(HaveField("Name", "precious")))))
		Expect(east.deletes()).To(ConsistOf(HaveField("Name", "settings")))

		By("adopting the orphan when its original comes back")
		orphan := awaitCopy(ctx, east, precious)
		t.create(ctx, t.configMap("precious"))
		Eventually(east.copyOf(ctx, precious)).Should(And(beManaged(), HaveField("UID", orphan.UID)))
		Eventually(east.status(ctx)).Should(haveOrphans(0))
	})

	It("leaves no copy of what is created and deleted at once, a hundred times", func(ctx SpecContext) {
		synced(ctx)
		for i := range 100 {
			o := t.configMap(fmt.Sprintf("brief-%d", i%50))
			t.create(ctx, o)
			if i == 0 {
				awaitCopy(ctx, east, o)
			}
			t.delete(ctx, o)
		}
		synced(ctx, t.configMap("last"))
		Eventually(east.configMapsThere(ctx)).Should(ConsistOf(HaveField("Name", "last")))
		Consistently(east.configMapsThere(ctx)).Should(HaveLen(1))
	})

	DescribeTable("brakes when many unseen deletions are most of a target", func(ctx SpecContext, missing, kept int, brakes bool) {
		originals := t.configMaps(missing + kept)
		synced(ctx, originals...)
		whileStopped(ctx, env, func() { t.delete(ctx, originals[:missing]...) })
		if brakes {
			Eventually(east.status(ctx)).Should(haveOrphans(missing))
			Expect(east.copyOf(ctx, originals[0])()).To(beOrphan("Brake"))
			Expect(east.deletes()).To(BeEmpty())
		} else {
			Eventually(east.configMapsThere(ctx)).Should(HaveLen(kept))
		}
	},
		Entry("twenty of thirty-nine", 20, 19, true),
		Entry("not for exactly half", 20, 20, false),
		Entry("not for nineteen", 19, 1, false),
	)

	It("does not brake for deletions that it saw, even with the link down", func(ctx SpecContext) {
		originals := t.configMaps(25)
		synced(ctx, originals...)
		east.link.Cut()
		whileStopped(ctx, env, func() {})
		Eventually(east.assignment(ctx)).Should(haveState(v1alpha1.AssignmentUnreachable))
		t.delete(ctx, originals...)
		east.reconnect()
		Eventually(east.configMapsThere(ctx)).Should(BeEmpty())
	})

	It("keeps the copy of an original that was told to stay, and then deleted, while the link was down", func(ctx SpecContext) {
		settings := t.configMap("settings")
		synced(ctx, settings)
		check := east.untouched(ctx, settings)
		east.link.Cut()
		Eventually(east.status(ctx)).ShouldNot(beReady())
		t.edit(ctx, settings, func() { annotated(settings, v1alpha1.SendAnnotation, "false") })
		t.delete(ctx, settings)
		east.reconnect()
		Eventually(east.copyOf(ctx, settings)).Should(beOrphan("Detached"))

		By("giving the orphan to a new original of its name")
		settings = t.configMap("settings")
		settings.Data["key"] = "anew"
		t.create(ctx, settings)
		Eventually(east.copyOf(ctx, settings)).Should(And(beManaged(), haveData("anew")))
		Eventually(east.assignment(ctx)).Should(And(haveAvailable(1), HaveField("Spec.Tombstones", BeEmpty())))
		check()
	})

	It("sends one delete for a copy that its cache still shows", func(ctx SpecContext) {
		settings := t.configMap("settings")
		synced(ctx, settings)
		inject(east.link, envtest.Watches("configmaps"), envtest.Freeze())
		t.delete(ctx, settings)
		Eventually(exists(east.copyOf(ctx, settings))).Should(BeFalse())
		// Any change to a SyncTarget has all of its objects looked at again.
		t.edit(ctx, east.target, func() { east.target.Spec.Unschedulable = true })
		Eventually(east.status(ctx)).Should(HaveField("Status.ObservedGeneration", east.target.Generation))
		Consistently(east.deletes).Should(HaveLen(1))
	})

	It("goes on after its history has been deleted", func(ctx SpecContext) {
		settings := t.configMap("settings")
		synced(ctx, settings)
		ledger := &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Namespace: "holdfast-system", Name: "holdfast-history"}}
		Eventually(exists(t.read(ctx, ledger))).Should(BeTrue())
		t.delete(ctx, ledger, settings)
		// Either a last stamp made the ledger anew, or the operator starts afresh and no longer vouches for the copy.
		Eventually(east.configMapsThere(ctx), longTimeout).Should(Or(BeEmpty(), ConsistOf(HaveField("Annotations", HaveKey(v1alpha1.OrphanAnnotation)))))
		later := t.configMap("later")
		t.create(ctx, later)
		awaitCopy(ctx, east, later)
		t.delete(ctx, later)
		Eventually(exists(east.copyOf(ctx, later))).Should(BeFalse())
	})

	It("deletes nothing on the word of an empty cache, nor when live reads fail too", func(ctx SpecContext) {
		originals := t.configMaps(3)
		synced(ctx, originals...)
		check := east.untouched(ctx, originals...)
		liveReads := envtest.Match{Verbs: []string{"get"}, Resources: []string{"configmaps"}, Namespace: t.app}
		asked := func() []envtest.Request { return env.OperatorLink.Requests(liveReads) }

		empty := inject(env.OperatorLink, envtest.Match{Verbs: []string{"list", "watch"}, Resources: []string{"configmaps"}}, emptyList("ConfigMap"))
		whileStopped(ctx, env, env.OperatorLink.ForgetRequests)
		Eventually(asked).Should(ContainElements(HaveField("Name", "map-000"), HaveField("Name", "map-001"), HaveField("Name", "map-002")))
		Consistently(east.writes).ShouldNot(ContainElement(HaveField("Verb", "delete")))

		failing := inject(env.OperatorLink, liveReads, envtest.FailWith(http.StatusInternalServerError))
		Eventually(asked).Should(ContainElement(HaveField("Code", http.StatusInternalServerError)))
		Consistently(east.configMapsThere(ctx)).Should(And(HaveLen(3), HaveEach(HaveField("Annotations", Not(HaveKey(v1alpha1.OrphanAnnotation))))))
		check()

		whileStopped(ctx, env, func() { empty.Remove(); failing.Remove() })
		Eventually(east.assignment(ctx)).Should(haveAvailable(3))
		check()
	})

	It("deletes nothing on the word of a stale watch", func(ctx SpecContext) {
		settings := t.configMap("settings")
		synced(ctx, settings)
		check := east.untouched(ctx, settings)
		frozen := inject(env.OperatorLink, envtest.Watches("placements"), envtest.Freeze())
		t.edit(ctx, placement, func() { placement.Spec.NamespaceSelector = nil })
		// By the cached Placement, the namespace is now no longer selected.
		ns := namespace(t.app)
		t.edit(ctx, ns, func() { delete(ns.Labels, appLabel) })
		Consistently(east.assignment(ctx), withdrawDelay+quietPeriod).Should(HaveField("Spec.Withdrawal", BeNil()))
		frozen.Remove()
		check()
	})

	DescribeTable("deletes nothing after a restart at which a list of the hub is wrong or late",
		func(ctx SpecContext, resource string, fault envtest.Fault) {
			settings := t.configMap("settings")
			synced(ctx, settings)
			check := east.untouched(ctx, settings, namespace(t.app))
			Expect(env.StopOperator()).To(Succeed())
			east.link.ForgetRequests()
			// A cache asks for a streamed list, a watch, or a list of any age.
			rule := inject(env.OperatorLink, envtest.Match{Resources: []string{resource}, Where: func(r envtest.Request) bool {
				return r.Verb == "watch" || r.AnyVersion
			}}, fault)
			Expect(env.LaunchOperator(ctx)).To(Succeed())
			Consistently(east.writes, 2*withdrawDelay+quietPeriod).Should(BeEmpty())

			whileStopped(ctx, env, rule.Remove)
			t.edit(ctx, settings, func() { settings.Data["key"] = "second" })
			Eventually(east.copyOf(ctx, settings)).Should(And(beManaged(), haveData("second")))
			check()
		},
		Entry("namespaces held back", "namespaces", envtest.Delay(30*time.Second)),
		Entry("ConfigMaps held back", "configmaps", envtest.Delay(30*time.Second)),
		Entry("no namespaces", "namespaces", emptyList("Namespace")),
		Entry("no Placements", "placements", emptyList("Placement")),
		Entry("no Assignments", "assignments", emptyList("Assignment")),
	)

	It("deletes and writes nothing after a restart at which the target's lists are held back", func(ctx SpecContext) {
		originals := []client.Object{t.configMap("settings"), t.endlessJob("running")}
		synced(ctx, originals...)
		check := east.untouched(ctx, originals...)
		var held *envtest.Rule
		whileStopped(ctx, env, func() {
			east.link.ForgetRequests()
			held = inject(east.link, envtest.Match{Verbs: []string{"list", "watch"}}, envtest.Delay(30*time.Second))
		})
		Eventually(east.status(ctx)).Should(beUnready(v1alpha1.ReasonWatchFailed))
		held.Remove()
		Eventually(east.status(ctx)).Should(beReady())
		Eventually(east.assignment(ctx)).Should(haveAvailable(2))
		Expect(east.writes()).To(BeEmpty())
		Expect(t.read(ctx, originals[1])()).NotTo(haveUnknownOutcome())
		check()
	})
})
