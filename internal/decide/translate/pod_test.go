package translate_test

import (
	"encoding/json"
	"testing"
	"time"

	. "github.com/onsi/gomega"

	"github.com/holdfast-dev/holdfast/internal/decide/translate"
)

func podCopy(t *testing.T, manifest string) *translate.Copy {
	t.Helper()
	want, err := translate.Pods.Down(object(t, manifest), destination)
	if err != nil {
		t.Fatal(err)
	}
	return want
}

func matchObject(t *testing.T, manifest string) OmegaMatcher {
	t.Helper()
	encoded, err := json.Marshal(object(t, manifest).Object)
	if err != nil {
		t.Fatal(err)
	}
	return MatchJSON(encoded)
}

func TestANewPodLeavesWhatIsTheHubs(t *testing.T) {
	const (
		everything = `{operator: Exists, effect: NoExecute}`
		pin        = `{key: metadata.name, operator: In, values: [virtual]}`
		zone       = `{key: zone, operator: In, values: [a]}`
	)
	affinity := func(terms string) string {
		return `affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [` + terms + `]}}}`
	}
	for name, c := range map[string]struct{ metadata, spec, want string }{
		"what admission computed": {"", `nodeName: virtual, priority: 0, preemptionPolicy: Never, overhead: {cpu: 1}, schedulerName: holdfast`, ``},
		"the user's scheduler":    {"", `schedulerName: volcano`, `schedulerName: volcano`},
		"the hub's default class": {`managedFields: [{fieldsV1: {"f:spec": {}}}]`, `priorityClassName: usual`, ``},
		"a chosen class":          {`managedFields: [{fieldsV1: {"f:spec": {"f:priorityClassName": {}}}}]`, `priorityClassName: high`, `priorityClassName: high`},
		"our toleration": {`annotations: {` + translate.AddedTolerationAnnotation + `: "true"}`,
			`tolerations: [` + everything + `, {key: gpu}, ` + everything + `]`, `tolerations: [{key: gpu}, ` + everything + `]`},
		"the user's toleration": {"", `tolerations: [` + everything + `]`, `tolerations: [` + everything + `]`},
		"the token's volume": {"",
			`volumes: [{name: kube-api-access-x, projected: {sources: [{serviceAccountToken: {}}]}}, {name: kube-api-access-mine}],
  containers: [{name: a, volumeMounts: [{name: kube-api-access-x}, {name: kube-api-access-mine}]}]`,
			`volumes: [{name: kube-api-access-mine}], containers: [{name: a, volumeMounts: [{name: kube-api-access-mine}]}]`},
		"ephemeral containers":       {"", `ephemeralContainers: [{name: debug}]`, ``},
		"a pin to the virtual Node":  {"", `nodeName: virtual, ` + affinity(`{matchFields: [`+pin+`]}`), `affinity: {nodeAffinity: {}}`},
		"a pin with another demand":  {"", `nodeName: virtual, ` + affinity(`{matchFields: [`+pin+`], matchExpressions: [`+zone+`]}`), affinity(`{matchExpressions: [` + zone + `]}`)},
		"a selector of its hostname": {"", `nodeName: virtual, nodeSelector: {kubernetes.io/hostname: virtual, disk: ssd}`, `nodeSelector: {disk: ssd}`},
	} {
		t.Run(name, func(t *testing.T) {
			pod := podCopy(t, "{spec: {"+c.spec+"}, metadata: {name: x, "+c.metadata+"}}").NewPod(translate.Origin{})
			NewWithT(t).Expect(json.Marshal(pod.Object["spec"])).To(matchObject(t, "{automountServiceAccountToken: false, "+c.want+"}"))
		})
	}
}

func TestPodPatchUndoesOnlyWhatOthersChanged(t *testing.T) {
	const (
		ours  = `"f:metadata": {"f:labels": {"f:tier": {}}}, "f:spec": {"f:containers": {'k:{"name":"a"}': {"f:image": {}, "f:name": {}}}}`
		taken = `"f:metadata": {"f:labels": {}}, "f:spec": {"f:containers": {'k:{"name":"a"}': {"f:name": {}}}}`
	)
	want := podCopy(t, `{metadata: {name: x, labels: {tier: web}}, spec: {containers: [{name: a, image: app}]}}`)
	origin := translate.Origin{Images: want.Origin().Images}
	for name, c := range map[string]struct{ owned, patch string }{
		"admission rewrote our request": {ours, ""},
		"someone changed it afterwards": {taken, `{metadata: {uid: u, labels: {tier: web}}, spec: {containers: [{name: a, image: app}]}}`},
	} {
		t.Run(name, func(t *testing.T) {
			existing := object(t, `{kind: Pod, spec: {containers: [{name: a, image: nearby/app}]}, metadata: {uid: u,
  labels: {tier: other, workload.kcp.io/owner: "`+destination.Owner.Label()+`"},
  managedFields: [{manager: holdfast, operation: Update, subresource: status}, {manager: holdfast, operation: Update, fieldsV1: {`+c.owned+`}}]}}`)
			translate.TrimCopy(existing)
			expected := BeNil()
			if c.patch != "" {
				expected = matchObject(t, c.patch)
			}
			NewWithT(t).Expect(want.PodPatch(existing, origin, origin)).To(expected)
		})
	}
}

func TestOnlyTheHubsOwnDisruptionsTakeAPod(t *testing.T) {
	for condition, taken := range map[string]bool{
		`status: "True", reason: DeletionByTaintManager`:       true,
		`status: "True", reason: DeletionByDeviceTaintManager`: true,
		`status: "True", reason: DeletionByPodGC`:              true,
		`status: "True", reason: PreemptionByScheduler`:        true,
		`status: "True", reason: EvictionByEvictionAPI`:        false,
		`status: "False", reason: DeletionByPodGC`:             false,
	} {
		pod := object(t, `{status: {conditions: [{type: DisruptionTarget, `+condition+`}]}}`)
		NewWithT(t).Expect(translate.Pods.Taken(pod)).To(Equal(taken), condition)
	}
}

func TestPodFailureKeepsWhatHadEnded(t *testing.T) {
	pod := object(t, `{status: {phase: Running, qosClass: Burstable,
  conditions: [{type: Ready, status: "True"}, {type: DisruptionTarget, status: "True", reason: Earlier}],
  containerStatuses: [{name: done, state: {terminated: {exitCode: 0}}}, {name: busy, ready: true, state: {running: {startedAt: then}}}]}}`)
	const now = `"1970-01-01T00:00:00Z"`
	NewWithT(t).Expect(json.Marshal(translate.PodFailure(pod, "Why", "Because.", time.Unix(0, 0)))).To(matchObject(t,
		`{phase: Failed, reason: Why, message: Because., qosClass: Burstable,
  conditions: [{type: DisruptionTarget, status: "True", reason: Earlier},
    {type: Ready, status: "False", reason: Why, lastTransitionTime: `+now+`}, {type: ContainersReady, status: "False", reason: Why, lastTransitionTime: `+now+`}],
  containerStatuses: [{name: done, state: {terminated: {exitCode: 0}}},
    {name: busy, ready: false, started: false, state: {terminated: {exitCode: 137, reason: ContainerStatusUnknown, startedAt: then, finishedAt: `+now+`}}}]}`))
}
