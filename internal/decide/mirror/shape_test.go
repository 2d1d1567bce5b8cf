package mirror

import (
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/yaml"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
	"github.com/holdfast-dev/holdfast/internal/decide/translate"
	"github.com/holdfast-dev/holdfast/internal/kube/nested"
)

var east = translate.Owner{HubID: "hub", Workspace: "root", Target: "east"}

func parse(t *testing.T, text string) *Object {
	t.Helper()
	o := &Object{}
	encoded, err := yaml.YAMLToJSON([]byte(text))
	NewWithT(t).Expect(err).NotTo(HaveOccurred())
	NewWithT(t).Expect(o.UnmarshalJSON(encoded)).To(Succeed())
	return o
}

func TestATargetSetsNothingOfHoldfastsOnTheHub(t *testing.T) {
	g := NewWithT(t)
	pod := Pods.Up(parse(t, `
kind: Pod
metadata:
  name: web
  namespace: shop-abc
  uid: real
  finalizers: [batch.kubernetes.io/job-tracking]
  ownerReferences: [{apiVersion: v1, kind: Node, name: node, uid: unknown}]
  labels: {app: web, workload.kcp.io/mirror: forged, workload.kcp.io/workspace: other}
  annotations: {note: kept, workload.kcp.io/send: "true", kubernetes.io/config.mirror: hash}
spec:
  nodeName: real-node
  schedulingGates: [{name: wait}]
  tolerations: [{key: k, tolerationSeconds: 5}]
status: {phase: Running}`), Setting{Owner: east, Namespace: "shop"}).Manifest("web-east", false)

	g.Expect(pod.GetLabels()).To(Equal(map[string]string{"app": "web", v1alpha1.MirrorLabel: east.Label()}))
	g.Expect(pod.GetAnnotations()).To(And(HaveLen(2), HaveKey("note")))
	g.Expect(nested.At[fields](pod.Object, "metadata")).To(And(HaveLen(4), HaveKeyWithValue("namespace", "shop"), HaveKeyWithValue("name", "web-east")))
	mark, _ := translate.MirrorOf(pod)
	g.Expect(mark).To(And(HaveField("Name", "web"), HaveField("UID", types.UID("real"))))
	g.Expect(nested.Encode(pod.Object["spec"])).To(MatchJSON(
		`{"nodeName":"` + translate.NodeName(mark.TargetRef()) + `","tolerations":[{"operator":"Exists"},{"key":"k","tolerationSeconds":5}]}`))
	g.Expect(translate.Pods.NeverSent(pod)).To(BeTrue())
}

func TestARevisionReadsAsItsUserWroteIt(t *testing.T) {
	hub := translate.InCluster{
		Address: translate.HubAddress{Host: "hub.example.com", Port: "443"},
		Account: func(string) *corev1.ServiceAccount { return &corev1.ServiceAccount{} },
	}
	for name, config := range map[string]translate.InCluster{"with in-cluster config": hub, "without": {}} {
		t.Run(name, func(t *testing.T) {
			g := NewWithT(t)
			web := parse(t, `
apiVersion: apps/v1
kind: Deployment
metadata: {name: web, namespace: shop, uid: on-hub, annotations: {workload.kcp.io/stateful: "true"}}
spec:
  template:
    metadata: {labels: {app: web}}
    spec: {serviceAccountName: shop, serviceAccount: shop, containers: [{name: main, image: web}]}`)
			sent, err := translate.Lookup(v1alpha1.GroupResource{Group: "apps", Resource: "deployments"}).
				Down(web, translate.Destination{Owner: east, Namespace: "shop", InCluster: config})
			g.Expect(err).NotTo(HaveOccurred())
			set := parse(t, `{kind: ReplicaSet, metadata: {name: web-1, ownerReferences: [{kind: Deployment, name: web, uid: on-target, controller: true}]}}`)
			set.Object["spec"] = sent.Manifest(translate.Origin{}, nil).Object["spec"]
			g.Expect(set.Object["spec"]).NotTo(Equal(web.Object["spec"]))

			shown := ReplicaSets.Up(set, Setting{Owner: east, Primary: true, Counterparts: map[types.UID]Counterpart{"on-target": {web, true}}}).Manifest("web-1", false)
			g.Expect(shown.Object["spec"]).To(Equal(web.Object["spec"]))
			g.Expect(shown.GetAnnotations()).To(HaveKeyWithValue(v1alpha1.StatefulAnnotation, "true"))
			g.Expect(shown.GetOwnerReferences()).To(ConsistOf(And(HaveField("UID", types.UID("on-hub")), HaveField("Controller", HaveValue(BeTrue())))))
		})
	}
}

func TestWhichSecretsAreCached(t *testing.T) {
	const owned = `name: s, ownerReferences: [{kind: Database, name: db, uid: u}]`
	for name, test := range map[string]struct {
		secret string
		want   Omission
	}{
		"owned":            {`metadata: {` + owned + `}`, ""},
		"ownerless":        {`metadata: {name: s}`, Excluded},
		"a token":          {`type: kubernetes.io/service-account-token, metadata: {` + owned + `}`, Excluded},
		"a bootstrap one":  {`type: bootstrap.kubernetes.io/token, metadata: {` + owned + `}`, Excluded},
		"made by Holdfast": {`metadata: {` + owned + `, managedFields: [{manager: holdfast, operation: Apply}]}`, Excluded},
	} {
		t.Run(name, func(t *testing.T) {
			g, secret := NewWithT(t), parse(t, `{kind: Secret, data: {key: eA==}, `+test.secret+`}`)
			Secrets.TrimReal(secret, east)
			Secrets.TrimReal(secret, east)
			g.Expect(OmissionOf(secret)).To(Equal(test.want))
			g.Expect(secret.Object["data"] != nil).To(Equal(test.want == ""))
		})
	}
}

func TestStatusCountsTheMirrorsGenerations(t *testing.T) {
	for name, test := range map[string]struct{ born, existing, want string }{
		"observed":     {`metadata: {generation: 7}, status: {observedGeneration: 7}`, `metadata: {generation: 2}`, `{"observedGeneration":2}`},
		"not observed": {`metadata: {generation: 7}, status: {observedGeneration: 6}`, `metadata: {generation: 2}`, `{"observedGeneration":1}`},
		"up to date":   {`metadata: {generation: 7}, status: {observedGeneration: 7}`, `metadata: {generation: 2}, status: {observedGeneration: 2}`, `null`},
		"resumed":      {`status: {startTime: later, active: 1}`, `status: {startTime: first}`, `{"startTime":"first","active":1}`},
	} {
		t.Run(name, func(t *testing.T) {
			status := Jobs.Status(parse(t, `{kind: Job, `+test.born+`}`), parse(t, `{kind: Job, `+test.existing+`}`))
			NewWithT(t).Expect(nested.Encode(status)).To(MatchJSON(test.want))
		})
	}
}

func TestAnEventNamesItsTargetAmongSeveral(t *testing.T) {
	long := strings.Repeat("é", maxNoteBytes/2)
	for name, tc := range map[string]struct {
		fields  string
		several bool
		want    string
	}{
		"one target":              {"message: Scaled up", false, "Scaled up"},
		"several":                 {"message: Scaled up", true, "Target east: Scaled up"},
		"a long message":          {"eventTime: null, message: " + long, true, "Target east: " + long},
		"one that the hub limits": {"eventTime: '2030-01-01T00:00:00.000000Z', message: " + long, true, "Target east: " + long[:1010]},
	} {
		event := Events.Up(parse(t, "{kind: Event, "+tc.fields+"}"), Setting{Owner: east, Several: tc.several}).Manifest("e", false)
		NewWithT(t).Expect(event.Object).To(HaveKeyWithValue("message", tc.want), name)
	}
}
