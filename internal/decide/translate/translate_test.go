package translate_test

import (
	"slices"
	"strings"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/util/json"
	"k8s.io/apimachinery/pkg/util/validation"
	"sigs.k8s.io/yaml"

	"github.com/holdfast-dev/holdfast/internal/decide/translate"
)

var (
	owner       = translate.Owner{HubID: "hub", Workspace: "root", Target: "east"}
	destination = translate.Destination{Owner: owner, Namespace: "there"}
)

func object(t *testing.T, manifest string) *translate.Object {
	t.Helper()
	o := &translate.Object{}
	encoded, err := yaml.YAMLToJSON([]byte(manifest))
	if err == nil {
		err = json.Unmarshal(encoded, &o.Object)
	}
	if err != nil {
		t.Fatal(err)
	}
	return o
}

func kindNamed(name string) *translate.Kind {
	for _, k := range translate.Kinds {
		if k.Name == name {
			return k
		}
	}
	panic("no kind " + name)
}

func TestDownLeavesWhatIsTheHubs(t *testing.T) {
	const byUser = `managedFields: [{fieldsV1: {"f:spec": {"f:storageClassName": {}, "f:ingressClassName": {}, "f:ipFamilies": {}}}}]`
	const byHub = `managedFields: [{fieldsV1: {"f:spec": {}}}]`
	for name, c := range map[string]struct{ kind, metadata, spec, want string }{
		"allocated addresses": {"Service", byHub, `{clusterIP: 10.0.0.1, clusterIPs: [10.0.0.1], ipFamilies: [IPv4]}`, `{}`},
		"a chosen IP family":  {"Service", byUser, `{ipFamilies: [IPv6, IPv4]}`, `{ipFamilies: [IPv6]}`},
		"a headless Service":  {"Service", byHub, `{clusterIP: None, clusterIPs: [None]}`, `{clusterIP: None}`},
		"a template's demand for the virtual Node": {"Deployment", "",
			`{template: {spec: {nodeName: ` + translate.NodeName(owner.TargetRef()) + `}}}`, `{template: {spec: {automountServiceAccountToken: false}}}`},
		"a defaulted storage class": {"PersistentVolumeClaim", byHub, `{storageClassName: hubs, volumeName: pv}`, `{}`},
		"a chosen storage class":    {"PersistentVolumeClaim", byUser, `{storageClassName: fast}`, `{storageClassName: fast}`},
		"a class of unknown origin": {"PersistentVolumeClaim", "", `{storageClassName: fast}`, `{storageClassName: fast}`},
		"a defaulted ingress class": {"Ingress", byHub, `{ingressClassName: hubs}`, `{}`},
		"a Job's generated selector": {"Job", "",
			`{ttlSecondsAfterFinished: 0, selector: {}, template: {metadata: {labels: {a: b, controller-uid: u, batch.kubernetes.io/controller-uid: u}}, spec: {}}}`,
			`{template: {metadata: {labels: {a: b}}, spec: {automountServiceAccountToken: false}}}`},
		"claims that would be deleted": {"StatefulSet", "", `{persistentVolumeClaimRetentionPolicy: {whenDeleted: Delete, whenScaled: Delete}}`,
			`{persistentVolumeClaimRetentionPolicy: {whenDeleted: Retain, whenScaled: Retain}}`},
		"a Job's manual selector": {"Job", "",
			`{manualSelector: true, selector: {matchLabels: {a: b}}, template: {spec: {}}}`,
			`{manualSelector: true, selector: {matchLabels: {a: b}}, template: {spec: {automountServiceAccountToken: false}}}`},
		"a CronJob's ServiceAccount": {"CronJob", "",
			`{jobTemplate: {spec: {template: {spec: {serviceAccount: a, serviceAccountName: a, automountServiceAccountToken: true}}}}}`,
			`{jobTemplate: {spec: {template: {spec: {automountServiceAccountToken: false}}}}}`},
	} {
		t.Run(name, func(t *testing.T) {
			g := NewWithT(t)
			original := object(t, "{metadata: {name: x, "+c.metadata+"}, spec: "+c.spec+", status: {a: b}}")
			before := original.DeepCopy()
			want, err := kindNamed(c.kind).Down(original, destination)
			g.Expect(err).NotTo(HaveOccurred())
			manifest := want.Manifest(translate.Origin{Name: "x"}, nil)
			g.Expect(manifest.Object["spec"]).To(Equal(object(t, c.want).Object))
			g.Expect(manifest.Object).NotTo(HaveKey("status"))
			g.Expect(original).To(Equal(before), "the cached original is shared")
		})
	}
}

func TestDownRefusesAProjectedToken(t *testing.T) {
	original := object(t, `{spec: {template: {spec: {volumes: [{name: token, projected: {sources: [{serviceAccountToken: {path: t}}]}}]}}}}`)
	_, err := kindNamed("DaemonSet").Down(original, destination)
	NewWithT(t).Expect(err).To(MatchError(ContainSubstring("volume token projects")))
}

func TestASuspendedJobTakesANewTemplateWithTheTargetsLabels(t *testing.T) {
	g := NewWithT(t)
	want, err := kindNamed("Job").Down(object(t, `{spec: {template: {metadata: {labels: {a: new, controller-uid: hubs}}}}}`), destination)
	g.Expect(err).NotTo(HaveOccurred())
	manifest := want.Manifest(translate.Origin{}, object(t, `{spec: {suspend: true, template: {metadata: {labels: {a: old, controller-uid: targets}}}}}`))
	g.Expect(manifest.Object["spec"]).To(Equal(object(t, `{template: {metadata: {labels: {a: new, controller-uid: targets}}}}`).Object))
}

func TestHashFollowsOnlyWhatIsSent(t *testing.T) {
	hash := func(manifest string) string {
		want, err := translate.ConfigMaps.Down(object(t, manifest), destination)
		if err != nil {
			t.Fatal(err)
		}
		return want.Hash
	}
	g, plain := NewWithT(t), hash(`{metadata: {name: x}, data: {a: b}}`)
	g.Expect(hash(`{metadata: {name: x, uid: u, resourceVersion: "7", finalizers: [f], annotations: {workload.kcp.io/send: "true"}}, data: {a: b}}`)).To(Equal(plain))
	g.Expect(hash(`{metadata: {name: x, labels: {l: v}}, data: {a: b}}`)).NotTo(Equal(plain))
	g.Expect(hash(`{metadata: {name: x}, data: {a: c}}`)).NotTo(Equal(plain))
}

func TestMarksNameOneOwnerAndOneObject(t *testing.T) {
	g := NewWithT(t)
	want, err := translate.ConfigMaps.Down(object(t, `{metadata: {name: x}}`), destination)
	g.Expect(err).NotTo(HaveOccurred())
	made := want.Manifest(translate.Origin{Name: "x", UID: "u"}, nil)
	locator := translate.Locator{Owner: owner, Namespace: strings.Repeat("n", 53) + "-" + strings.Repeat("n", 9)}
	names := slices.Collect(locator.Names())
	for _, name := range names {
		g.Expect(validation.IsDNS1123Label(name)).To(BeEmpty())
	}
	ns := translate.Namespace(names[1], locator, nil)
	ours := func(o translate.Owner) []bool {
		_, isCopy := o.OriginOf(made)
		_, isNamespace := o.Locate(ns)
		return []bool{isCopy, isNamespace}
	}

	g.Expect(ours(owner)).To(HaveEach(BeTrue()))
	for _, other := range []translate.Owner{
		{HubID: "other", Workspace: "root", Target: "east"}, {HubID: "hub", Workspace: "root:a", Target: "east"}, {HubID: "hub", Workspace: "root", Target: "west"},
	} {
		g.Expect(ours(other)).To(HaveEach(BeFalse()))
	}
	made.SetName("clone")
	ns.SetName("clone")
	g.Expect(ours(owner)).To(HaveEach(BeFalse()))
}

// Targets keep these marks, so a change here would disown every copy.
func TestMarksAreStable(t *testing.T) {
	g := NewWithT(t)
	locator := translate.Locator{Owner: owner, Namespace: "shop"}
	g.Expect(owner.Label()).To(Equal("276aa45c1bb6c0ec1b40051da5986b85"))
	locator.Tenant, locator.UID = "root:team", "uid"
	g.Expect(slices.Collect(locator.Names())[1]).To(Equal("shop-0ea46c48"))
	g.Expect(translate.Namespace("shop", locator, nil).GetAnnotations()).To(HaveKeyWithValue("workload.kcp.io/locator",
		`{"hub":"hub","workspace":"root","target":"east","namespace":"shop","tenant":"root:team","uid":"uid"}`))
	origin, ours := owner.OriginOf(object(t, `{metadata: {name: x, labels: {workload.kcp.io/owner: "`+owner.Label()+`"}, annotations: {workload.kcp.io/origin:
  '{"name":"x","uid":"u","assignment":"a","stamp":"1.2","hash":"h","stateful":true}'}}}`))
	g.Expect(ours).To(BeTrue())
	g.Expect(origin).To(Equal(translate.Origin{Name: "x", UID: "u", Assignment: "a", Stamp: "1.2", Hash: "h", Stateful: true}))
}

func TestUp(t *testing.T) {
	for name, c := range map[string]struct {
		kind, original, existing string
		applied                  bool
		want                     string
	}{
		"observed":       {"Deployment", `{metadata: {generation: 3}}`, `{metadata: {generation: 9}, status: {observedGeneration: 9}}`, true, `{observedGeneration: 3}`},
		"not observed":   {"Deployment", `{metadata: {generation: 3}, status: {observedGeneration: 2}}`, `{metadata: {generation: 9}, status: {observedGeneration: 8}}`, true, `{observedGeneration: 2}`},
		"not applied":    {"Deployment", `{metadata: {generation: 3}, status: {observedGeneration: 2}}`, `{metadata: {generation: 9}, status: {observedGeneration: 9}}`, false, `{observedGeneration: 2}`},
		"never observed": {"Deployment", `{metadata: {generation: 1}}`, `{metadata: {generation: 9}, status: {observedGeneration: 8, replicas: 1}}`, true, ""},
		"in conditions": {"PodDisruptionBudget", `{metadata: {generation: 3}}`,
			`{metadata: {generation: 9}, status: {conditions: [{observedGeneration: 9}]}}`, true, `{conditions: [{observedGeneration: 3}]}`},
		"a hub that counts no generation": {"HorizontalPodAutoscaler", `{}`, `{metadata: {generation: 2}, status: {observedGeneration: 2, desiredReplicas: 3}}`, true, `{desiredReplicas: 3}`},
		"no longer a load balancer":       {"Service", `{spec: {type: ClusterIP}}`, `{status: {loadBalancer: {ingress: [{ip: 192.0.2.1}]}}}`, false, `{loadBalancer: {}}`},
		"a collision count":               {"StatefulSet", `{status: {collisionCount: 2}}`, `{status: {collisionCount: 0}}`, true, `{collisionCount: 2}`},
		"a start time":                    {"Job", `{status: {startTime: first}}`, `{status: {startTime: second, active: 1}}`, true, `{startTime: first, active: 1}`},
		"a finished Job":                  {"Job", `{status: {conditions: [{type: Failed, status: "True"}]}}`, `{status: {active: 1}}`, true, ""},
	} {
		t.Run(name, func(t *testing.T) {
			g := NewWithT(t)
			status, ok := kindNamed(c.kind).Up(object(t, c.original), object(t, c.existing), c.applied)
			if g.Expect(ok).To(Equal(c.want != "")); ok {
				g.Expect(status).To(BeEquivalentTo(object(t, c.want).Object))
			}
		})
	}
}

func TestOutcomeUnknownKeepsAnOutcomeThatWasDecided(t *testing.T) {
	for interim, final := range map[string]string{"SuccessCriteriaMet": "Complete", "FailureTarget": "Failed"} {
		job := object(t, `{status: {active: 1, conditions: [{type: `+interim+`, status: "True"}]}}`)
		NewWithT(t).Expect(translate.OutcomeUnknown(job, "", time.Unix(0, 0))).To(And(Not(HaveKey("active")),
			HaveKeyWithValue("conditions", HaveExactElements(HaveKeyWithValue("type", interim), HaveKeyWithValue("type", final)))))
	}
}

func TestSecretNames(t *testing.T) {
	g := NewWithT(t)
	g.Expect(kindNamed("Deployment").SecretNames(object(t, `{spec: {template: {spec: {imagePullSecrets: [{name: a}],
  volumes: [{name: v, secret: {secretName: b}}, {csi: {nodePublishSecretRef: {name: c}}}, {rbd: {secretRef: {name: d}}}, {projected: {sources: [{secret: {name: e}}]}}],
  initContainers: [{envFrom: [{secretRef: {name: f}}, {configMapRef: {name: none}}]}], containers: [{env: [{valueFrom: {secretKeyRef: {name: g}}}]}]}}}}`))).
		To(ConsistOf("a", "b", "c", "d", "e", "f", "g"))
	g.Expect(kindNamed("Ingress").SecretNames(object(t, `{spec: {tls: [{secretName: a}]}}`))).To(ConsistOf("a"))
}

func TestABudgetKeepsTheHubsRecentDisruptions(t *testing.T) {
	now := time.Now().UTC().Format(time.RFC3339)
	original := object(t, `{status: {disruptedPods: {recent: "`+now+`", old: "2020-01-01T00:00:00Z", targets: "`+now+`"}}, metadata: {managedFields: [
		{manager: user, fieldsV1: {"f:status": {"f:disruptedPods": {"f:recent": {}, "f:old": {}}}}},
		{manager: holdfast, fieldsV1: {"f:status": {"f:disruptedPods": {"f:targets": {}}}}}]}}`)
	translate.Budgets.TrimOriginal(original)
	status, _ := translate.Budgets.Up(original, object(t, `{status: {currentHealthy: 1}}`), true)
	NewWithT(t).Expect(status).To(Equal(translate.Status{"currentHealthy": int64(1), "disruptedPods": map[string]any{"recent": now}}))
}
