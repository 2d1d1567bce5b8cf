package withdrawn

import (
	"testing"
	"time"

	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/yaml"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
	"github.com/holdfast-dev/holdfast/internal/decide/translate"
	"github.com/holdfast-dev/holdfast/internal/decide/workspace"
)

var east = v1alpha1.TargetReference{Workspace: "root", Name: "east"}

func TestAfter(t *testing.T) {
	for name, tc := range map[string]struct {
		withdrawal *v1alpha1.Withdrawal
		state      v1alpha1.AssignmentState
		want       []string
	}{
		"withdrawn":               {&v1alpha1.Withdrawal{Committed: true}, v1alpha1.AssignmentWithdrawn, nil},
		"left running":            {&v1alpha1.Withdrawal{Committed: true, LeaveRunning: true}, v1alpha1.AssignmentWithdrawn, []string{"root/east"}},
		"given up on":             {&v1alpha1.Withdrawal{Committed: true}, v1alpha1.AssignmentUnreachable, []string{"root/east"}},
		"its SyncTarget has gone": {nil, v1alpha1.AssignmentAvailable, []string{"root/east"}},
	} {
		a := &v1alpha1.Assignment{Spec: v1alpha1.AssignmentSpec{TargetRef: east, Withdrawal: tc.withdrawal}, Status: v1alpha1.AssignmentStatus{State: tc.state}}
		NewWithT(t).Expect(Record{}.After(a).After(a).Unheard).To(Equal(tc.want), name)
	}
}

func TestRemains(t *testing.T) {
	services, shop := v1alpha1.GroupResource{Resource: "services"}, []string{"shop"}
	web := []v1alpha1.Orphan{{GroupResource: services, HubNamespace: "shop", Name: "web"}}
	others := []v1alpha1.Orphan{{GroupResource: services, HubNamespace: "blog", Name: "web"}}
	for name, tc := range map[string]struct {
		unheard, stateOn string
		report           v1alpha1.Orphans
		web, db          bool
	}{
		"all was deleted":                   {},
		"another namespace has orphans":     {report: v1alpha1.Orphans{Count: 500, Sample: others}},
		"one is an orphan":                  {stateOn: "root/east", report: v1alpha1.Orphans{Count: 1, Sample: web, Namespaces: shop}, web: true},
		"the report is behind":              {stateOn: "root/east", report: v1alpha1.Orphans{Count: 1, Sample: web}, web: true, db: true},
		"the report is cut short":           {report: v1alpha1.Orphans{Count: 500, Sample: others, Namespaces: shop}, web: true, db: true},
		"a prune left only claims":          {stateOn: "root/east", report: v1alpha1.Orphans{Namespaces: shop}},
		"it was left running":               {unheard: "root/east", report: v1alpha1.Orphans{Namespaces: shop}, web: true, db: true},
		"its copies are being marked":       {unheard: "root/east", report: v1alpha1.Orphans{Count: 1, Sample: web, Namespaces: shop, Incomplete: shop}, web: true, db: true},
		"none is marked yet":                {report: v1alpha1.Orphans{Namespaces: shop, Incomplete: shop}, web: true, db: true},
		"the report is from before":         {unheard: "root/east", report: v1alpha1.Orphans{Count: 1, Sample: web}, web: true, db: true},
		"what was left running is reported": {unheard: "root/east", report: v1alpha1.Orphans{Count: 1, Sample: web, Namespaces: shop}, web: true},
	} {
		ns := &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{
			Name: "shop", Annotations: map[string]string{v1alpha1.WithdrawnAnnotation: tc.unheard, v1alpha1.StateAnnotation: tc.stateOn},
		}}
		remains := RemainsOf(ns, map[v1alpha1.TargetReference]Report{east: {Orphans: tc.report}})
		NewWithT(t).Expect([]bool{remains.MayRun(services, "web"), remains.MayRun(services, "db"), remains.None()}).To(Equal([]bool{tc.web, tc.db, !tc.web}), name)
	}
}

func TestATargetLeavesTheRecordOnlyOnItsOwnWord(t *testing.T) {
	type reports = map[v1alpha1.TargetReference]Report
	shop := []string{"shop"}
	whole := v1alpha1.Orphans{Count: 1, Sample: []v1alpha1.Orphan{{HubNamespace: "shop", Name: "web"}}, Namespaces: shop}
	partial := v1alpha1.Orphans{Count: 1, Sample: whole.Sample, Namespaces: shop, Incomplete: shop}
	for name, tc := range map[string]struct {
		before  string
		reports reports
		after   string
	}{
		"it reports orphans":          {"", reports{east: {whole, "1"}}, "root/east=1"},
		"it is heard from":            {"root/east", reports{east: {whole, "1"}}, "root/east=1"},
		"it is heard from in part":    {"root/east", reports{east: {partial, "1"}}, "root/east,root/east=1"},
		"they are pruned":             {"root/east=1", reports{east: {UID: "1"}}, ""},
		"its SyncTarget is deleted":   {"root/east=1", nil, "root/east"},
		"its SyncTarget is made anew": {"root/east=1", reports{east: {UID: "2"}}, "root/east"},
		"the new one reports them":    {"root/east=1", reports{east: {whole, "2"}}, "root/east=2"},
	} {
		g, ns := NewWithT(t), &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: "shop", Annotations: map[string]string{v1alpha1.WithdrawnAnnotation: tc.before}}}
		remains := RemainsOf(ns, tc.reports)
		remains.Record.Write(&ns.ObjectMeta)
		g.Expect(ns.Annotations[v1alpha1.WithdrawnAnnotation]).To(Equal(tc.after), name)
		g.Expect(remains.None()).To(Equal(tc.after == ""), name)
	}
}

func TestStatus(t *testing.T) {
	const kept = ""
	for _, tc := range []struct {
		resource     string
		hub          workspace.HubKind
		status, want string
	}{
		{"deployments.apps", workspace.ControlPlaneHub, `{readyReplicas: 2, observedGeneration: 1, collisionCount: 1, conditions: [{}]}`, `{collisionCount: 1}`},
		{"deployments.apps", workspace.ClusterHub, `{readyReplicas: 2}`, kept},
		{"statefulsets.apps", workspace.ControlPlaneHub, `{replicas: 0, collisionCount: 1}`, kept},
		{"services", workspace.ClusterHub, `{loadBalancer: {ingress: [{ip: 192.0.2.1}]}}`, `{}`},
		{"services", workspace.ClusterHub, `{loadBalancer: {}}`, kept},
		{"cronjobs.batch", workspace.ControlPlaneHub, `{active: [{}], lastScheduleTime: t1}`, `{lastScheduleTime: t1}`},
		{"jobs.batch", workspace.ControlPlaneHub, `{active: 1, ready: 1, failed: 2, startTime: t1}`, `{failed: 2, startTime: t1}`},
		{"jobs.batch", workspace.ControlPlaneHub, `{terminating: 1, conditions: [{type: Failed, status: "True"}]}`, kept},
		{"persistentvolumeclaims", workspace.ControlPlaneHub, `{phase: Bound, capacity: {storage: 1Gi}}`, `{phase: Pending}`},
		{"persistentvolumeclaims", workspace.ClusterHub, `{phase: Bound}`, kept},
		{"pods", workspace.ClusterHub, `{phase: Pending}`, kept},
	} {
		g := NewWithT(t)
		parse := func(text string) (parsed map[string]any) {
			g.Expect(yaml.Unmarshal([]byte(text), &parsed)).To(Succeed())
			return parsed
		}
		kind := translate.Lookup(v1alpha1.GroupResource(schema.ParseGroupResource(tc.resource)))
		status, changed := Status(kind, &translate.Object{Object: map[string]any{"kind": kind.Name, "status": parse(tc.status)}}, tc.hub.Policy(), time.Now())
		g.Expect(changed).To(Equal(tc.want != kept), "%+v", tc)
		if changed {
			g.Expect(status).To(BeEquivalentTo(parse(tc.want)), "%+v", tc)
		}
	}
}
