package override_test

import (
	"maps"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
	"github.com/holdfast-dev/holdfast/internal/decide/override"
	"github.com/holdfast-dev/holdfast/internal/decide/translate"
	"github.com/holdfast-dev/holdfast/internal/kube/nested"
)

// paths returns the path of each part of a value, in order.
func paths(value any, at []string) [][]string {
	all := [][]string{slices.Clone(at)}
	switch value := value.(type) {
	case []any:
		for i := range value {
			all = append(all, paths(value[i], append(at, strconv.Itoa(i)))...)
		}
	case map[string]any:
		for _, key := range slices.Sorted(maps.Keys(value)) {
			all = append(all, paths(value[key], append(at, key))...)
		}
	}
	return all
}

func anyRule(random *rand.Rand, places [][]string) v1alpha1.OverrideRule {
	values := []string{`null`, `{}`, `[]`, `[null]`, `[{}]`, `"x"`, `1`, `{"$patch":"replace"}`, `{"$patch":"delete"}`, `{"$retainKeys":[]}`, `{"$(target.labels.owner)/x":"y"}`}
	value, path := values[random.IntN(len(values))], places[random.IntN(len(places))]
	pointer := func(path []string) (text string) {
		for _, step := range path {
			text += "/$(target.labels.empty)" + strings.ReplaceAll(step, "/", "~1") // The variable hides the path from admission.
		}
		return text
	}
	op := v1alpha1.PatchOperation{Op: []string{"merge", "merge", "add", "replace", "remove", "move", "copy"}[random.IntN(7)], Path: pointer(path)}
	switch op.Op {
	case "merge":
		for _, step := range slices.Backward(path) {
			value = `{"$(target.labels.empty)` + step + `":` + value + `}`
		}
		return v1alpha1.OverrideRule{Merge: &apiextensionsv1.JSON{Raw: []byte(value)}}
	case "add", "replace":
		op.Value = &apiextensionsv1.JSON{Raw: []byte(value)}
	case "move", "copy":
		op.From = pointer(places[random.IntN(len(places))])
	}
	return v1alpha1.OverrideRule{JSONPatch: []v1alpha1.PatchOperation{op}}
}

// Whatever a rule does, its result has the original's identity and marks, and translation can take it.
func TestAnyResultIsSafe(t *testing.T) {
	const pod = `{containers: [{name: a, image: a, env: [{name: a}], volumeMounts: [{name: v}]}], volumes: [{name: v, emptyDir: {}}], affinity: {podAffinity: {requiredDuringSchedulingIgnoredDuringExecution: [{namespaces: [shop]}]}}}`
	const template = `{metadata: {labels: {a: b}}, spec: ` + pod + `}`
	manifests := []string{deployment, configMap, secret, widget}
	for kind, spec := range map[string]string{
		"v1, kind: Pod":                             pod,
		"batch/v1, kind: Job":                       `{selector: {matchLabels: {a: b}}, template: ` + template + `}`,
		"batch/v1, kind: CronJob":                   `{jobTemplate: {metadata: {}, spec: {template: ` + template + `}}}`,
		"apps/v1, kind: DaemonSet":                  `{template: ` + template + `}`,
		"apps/v1, kind: ReplicaSet":                 `{replicas: 1, selector: {matchLabels: {a: b}}, template: ` + template + `}`,
		"v1, kind: Service":                         `{ipFamilies: [IPv4], ports: [{port: 80, nodePort: 30000}]}`,
		"policy/v1, kind: PodDisruptionBudget":      `{selector: {matchLabels: {a: b}}}`,
		"networking.k8s.io/v1, kind: NetworkPolicy": `{podSelector: {}, ingress: [{from: [{namespaceSelector: {matchLabels: {a: b}}}]}]}`,
	} {
		manifests = append(manifests, `{apiVersion: `+kind+`, metadata: {name: a, namespace: shop}, spec: `+spec+`}`)
	}
	identity := func(o *translate.Object) []any {
		metadata := maps.Clone(nested.At[map[string]any](o.Object, "metadata"))
		delete(metadata, "labels")
		delete(metadata, "annotations")
		marks := slices.DeleteFunc(paths(o.Object, nil), func(p []string) bool {
			return len(p) < 3 || p[len(p)-3] != "metadata" || !strings.HasPrefix(p[len(p)-1], v1alpha1.GroupName)
		})
		return []any{o.GroupVersionKind(), o.Object["status"], metadata, marks}
	}
	for _, manifest := range manifests {
		g, random, changed := NewWithT(t), rand.New(rand.NewPCG(1, 2)), 0
		kind, original := object(t, manifest)
		places, before := paths(original.Object, nil), original.DeepCopy()
		for range 1000 {
			spec := v1alpha1.OverrideSpec{Rules: []v1alpha1.OverrideRule{anyRule(random, places)}}
			result, err := override.Compile([]v1alpha1.Override{{Spec: spec}}).For(paris).Apply(kind, original)
			if err != nil || result.Content == original {
				continue
			}
			changed++
			g.Expect(identity(result.Content)).To(Equal(identity(original)), "%s", nested.Encode(spec))
			g.Expect(func() {
				to := translate.Destination{Namespace: "there", Standby: true, Autoscaled: true, PullSecrets: "a"}
				to.InCluster.Address = translate.HubAddress{Host: "hub", Port: "443"}
				to.InCluster.Account = func(string) *corev1.ServiceAccount { return &corev1.ServiceAccount{} }
				if sent, err := kind.Down(result.Content, to); err == nil {
					sent.Manifest(sent.Origin(), original)
				}
			}).NotTo(Panic(), "%s %s", kind.Name, nested.Encode(spec))
		}
		g.Expect(changed).To(BeNumerically(">", 10), kind.Name)
		g.Expect(original).To(Equal(before))
	}
}
