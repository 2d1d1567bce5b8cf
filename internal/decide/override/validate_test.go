package override_test

import (
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/holdfast-dev/holdfast/internal/decide/override"
)

func TestValidateAccepts(t *testing.T) {
	for _, rule := range []string{
		`{images: [{prefix: docker.io, replacement: "$(target.labels.registry)/"}, {prefix: "a.io:5000/b/", replacement: "b.io:$(target.labels.port)"}]}`,
		`{match: {kind: Deployment}, merge: {spec: {template: {spec: {containers: [{name: a, resources: {limits: {cpu: "$(target.labels.cpu)"}}}, {name: b, $patch: delete}]}}}}}`,
		`{match: {kind: Deployment}, merge: {spec: {strategy: {$retainKeys: [type], type: Recreate}, template: {spec: {nodeSelector: {$patch: replace, a: b}}}}}}`,
		`{match: {kind: Deployment}, merge: {spec: {template: {spec: {containers: [{$patch: replace}, {name: a, image: b}]}}}}}`,
		`{match: {kind: Deployment}, merge: {spec: {template: {spec: {$setElementOrder/containers: [{name: a}, {name: b}], containers: [{name: b, image: b}]}}}}}`,
		`{match: {kind: ConfigMap}, merge: {data: {"$(target.name)": a, "$(target.labels.b)": "$(HOME) $(targets)"}}}`,
		`{match: {kind: Secret}, merge: {stringData: {a: b}}}`,
		`{match: {kind: Service, group: serving.knative.dev}, merge: {spec: {template: {}}}}`,
		`{jsonPatch: [{op: test, path: /metadata/name, value: a}, {op: add, path: "/data/$(target.labels.a.io/b)", value: false}]}`,
	} {
		NewWithT(t).Expect(override.Validate(named(t, "eu", `{rules: [`+rule+`]}`).Spec)).To(BeEmpty(), rule)
	}
}

func TestValidateRefuses(t *testing.T) {
	for _, c := range []struct{ rule, at, want string }{
		{`{omit: false}`, "", "needs one of"},
		{`{omit: true, merge: {a: b}}`, "", "has merge and omit"},
		{`{omit: true, match: {group: apps/v1}}`, ".match.group", "without a version"},
		{`{omit: true, match: {kind: "*"}}`, ".match.kind", "one kind"},
		{`{omit: true, match: {name: "web-*"}}`, ".match.name", "labelSelector"},
		{`{omit: true, match: {name: "$(target.name)"}}`, ".match.name", "only in what a rule writes"},
		{`{omit: true, match: {labelSelector: {matchExpressions: [{key: a, operator: In}]}}}`, ".match.labelSelector.matchExpressions[0].values", "must be specified"},
		{`{images: [{prefix: nginx, replacement: a.io/nginx}]}`, ".images[0].prefix", "docker.io/library/nginx"},
		{`{images: [{prefix: "a.io/web:1", replacement: a.io/b}]}`, ".images[0].prefix", "a tag"},
		{`{images: [{prefix: a.io, replacement: "https://b.io"}]}`, ".images[0].replacement", "a scheme"},
		{`{merge: [a]}`, ".merge", "part of an object"},
		{`{merge: {data: {a: "$(target.label.a)"}}}`, ".merge.data.a", "unknown variable $(target.label.a)"},
		{`{merge: {data: {a: "$(target.name"}}}`, ".merge.data.a", "unknown variable"},
		{`{merge: {data: {$patch: "$(target.name)"}}}`, ".merge.data.$patch", "directive"},
		{`{merge: {$patch: replace}}`, ".merge.$patch", "whole object"},
		{`{merge: {kind: Secret}}`, ".merge.kind", "no rule can change kind"},
		{`{merge: {metadata: null}}`, ".merge.metadata", "only labels and annotations"},
		{`{merge: {metadata: {name: a}}}`, ".merge.metadata.name", "only labels and annotations"},
		{`{merge: {spec: {template: {metadata: {annotations: {workload.kcp.io/a: b}}}}}}`, ".merge", "workload.kcp.io/a"},
		{`{merge: {a: ` + strings.Repeat("x", 70_000) + `}}`, ".merge", "may have 65536"},
		{`{merge: {a: ` + strings.Repeat("[", 70) + strings.Repeat("]", 70) + `}}`, ".merge.a" + strings.Repeat("[0]", 64), "levels deep"},
		{`{match: {kind: Deployment}, merge: {spec: {replica: 2}}}`, ".merge", `unknown field "spec.replica"`},
		{`{match: {kind: ConfigMap}, merge: {data: {port: 80}}}`, ".merge", "must be of type string"},
		{`{match: {kind: Pod}, merge: {spec: {containers: [{image: a}]}}}`, ".merge", "merge key: name"},
		{`{match: {kind: Secret}, merge: {stringData: {a: null}}}`, ".merge.stringData", "under data"},
		{`{match: {kind: Secret}, jsonPatch: [{op: replace, path: /stringData/a, value: b}]}`, ".jsonPatch[0].op", "under data"},
		{`{jsonPatch: [{op: set, path: /a}]}`, ".jsonPatch[0].op", "supported values"},
		{`{jsonPatch: [{op: remove, path: spec.replicas}]}`, ".jsonPatch[0].path", "JSON pointer"},
		{`{jsonPatch: [{op: remove, path: "/a~$(target.name)"}]}`, ".jsonPatch[0].path", "JSON pointer"},
		{`{jsonPatch: [{op: replace, path: "", value: {}}]}`, ".jsonPatch[0].path", "whole object"},
		{`{jsonPatch: [{op: remove, path: /metadata/labels/workload.kcp.io~1owner}]}`, ".jsonPatch[0].path", "workload.kcp.io/owner"},
		{`{jsonPatch: [{op: add, path: /metadata/labels, value: {workload.kcp.io/owner: a}}]}`, ".jsonPatch[0].value", "workload.kcp.io/owner"},
		{`{jsonPatch: [{op: add, path: /a, value: null}]}`, ".jsonPatch[0].value", "op: remove"},
		{`{jsonPatch: [{op: remove, path: /a, value: b}]}`, ".jsonPatch[0].value", "only add"},
		{`{jsonPatch: [{op: move, path: /a}]}`, ".jsonPatch[0].from", "source"},
		{`{jsonPatch: [{op: move, from: /metadata/name, path: /a}]}`, ".jsonPatch[0].from", "only labels and annotations"},
		{`{jsonPatch: [{op: copy, from: /status/a, path: /a}]}`, ".jsonPatch[0].from", "cannot read the status"},
	} {
		faults := override.Validate(named(t, "eu", `{rules: [{omit: true}, `+c.rule+`]}`).Spec)
		NewWithT(t).Expect(faults).To(ConsistOf(And(HaveField("Field", "spec.rules[1]"+c.at), MatchError(ContainSubstring(c.want)))), "%.200s", c.rule)
	}
}
