package override_test

import (
	"fmt"
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/holdfast-dev/holdfast/internal/decide/override"
	"github.com/holdfast-dev/holdfast/internal/decide/translate"
	"github.com/holdfast-dev/holdfast/internal/kube/nested"
)

func TestApply(t *testing.T) {
	for name, c := range map[string]struct{ original, rules, path, want string }{
		"a merge by container name": {deployment, `{merge: {spec: {template: {spec: {containers: [{name: log, args: ["$(target.name)", "$(POD_IP)"]}]}}}}}`,
			"spec.template.spec.containers", `[{name: web, image: "example.com/web:1"}, {name: log, image: nginx, args: [paris, "$(POD_IP)"]}]`},
		"a directive": {deployment, `{merge: {spec: {template: {spec: {containers: [{name: web, $patch: delete}]}}}}}`,
			"spec.template.spec.containers", `[{name: log, image: nginx}]`},
		"a custom resource's list": {widget, `{merge: {spec: {parts: [{name: b}]}}}`, "spec", `{parts: [{name: b}], size: 9007199254740993}`},
		"a null":                   {configMap, `{merge: {data: {a: null}}}`, "data", `{b: "2"}`},
		"variables in a key":       {configMap, `{merge: {data: {"$(target.labels.region)": "$(target.labels.example.com/zone)$(target.labels.empty)"}}}`, "data", `{a: "1", b: "2", eu: a}`},
		"a variable in a pointer":  {configMap, `{jsonPatch: [{op: remove, path: "/data/$(target.labels.example.com/zone)"}]}`, "data", `{b: "2"}`},
		"a first annotation":       {configMap, `{jsonPatch: [{op: copy, from: /metadata/name, path: /metadata/annotations/a~1b}]}`, "metadata.annotations", `{a/b: web}`},
		"all annotations replaced": {deployment, `{jsonPatch: [{op: replace, path: /metadata/annotations, value: {a: b}}]}`, "metadata.annotations", `{a: b, workload.kcp.io/stateful: "true"}`},
		"all annotations removed":  {deployment, `{merge: {metadata: {annotations: null, labels: {a: b}}}}`, "metadata.annotations", `{workload.kcp.io/stateful: "true"}`},
		"stringData":               {secret, `{merge: {stringData: {user: "$(target.name)"}}}, {jsonPatch: [{op: add, path: /stringData/password, value: x}]}`, "data", `{user: cGFyaXM=, password: eA==}`},
		"a match by the original's labels": {deployment,
			`{merge: {metadata: {labels: {app: other}}}}, {match: {labelSelector: {matchLabels: {app: web}}}, merge: {spec: {replicas: 2}}},
			 {match: {labelSelector: {matchLabels: {app: other}}}, merge: {spec: {replicas: 3}}}`, "spec.replicas", `2`},
		"an earlier rule's image": {deployment, `{merge: {spec: {template: {spec: {initContainers: [{name: i, image: a.io/i}]}}}}}, {images: [{prefix: a.io, replacement: b.io}]}`,
			"spec.template.spec.initContainers", `[{name: i, image: b.io/i}]`},
		"a field that only the hub knows": {`{apiVersion: v1, kind: Service, metadata: {name: s}, spec: {novel: 1}}`, `{merge: {spec: {type: NodePort}}}`, "spec", `{novel: 1, type: NodePort}`},
	} {
		t.Run(name, func(t *testing.T) {
			g := NewWithT(t)
			kind, original := object(t, c.original)
			before := original.DeepCopy()
			result, err := inParis(t, c.rules).Apply(kind, original)
			g.Expect(err).NotTo(HaveOccurred())
			g.Expect(nested.At[any](result.Content.Object, strings.Split(c.path, ".")...)).To(Equal(decode[any](t, c.want)))
			g.Expect(result.Content.Object).NotTo(HaveKey("stringData"))
			g.Expect(original).To(Equal(before))
		})
	}
}

func TestApplyNamesWhatChanged(t *testing.T) {
	g := NewWithT(t)
	kind, original := object(t, deployment)
	const same, other = `{merge: {spec: {replicas: 1}}}`, `{merge: {spec: {replicas: 2}}}`
	g.Expect(inParis(t, same+","+other+","+other).Apply(kind, original)).To(HaveField("Changed", []string{"eu rule 2"}))
	for _, rules := range []string{same, other + "," + same, `{omit: true}`, `{images: [{prefix: quay.io, replacement: "$(target.labels.missing)"}]}`} {
		g.Expect(inParis(t, rules).Apply(kind, original)).To(And(HaveField("Content", BeIdenticalTo(original)), HaveField("Changed", BeEmpty())), rules)
	}
}

func TestApplyFails(t *testing.T) {
	doubling := `{op: add, path: /spec/a, value: [` + strings.Repeat("x", 1000) + `]}` + strings.Repeat(`, {op: copy, from: /spec/a, path: /spec/a/-}`, 100)
	var bulk []string
	for i := range 5 {
		bulk = append(bulk, fmt.Sprintf(`{merge: {data: {k%d: %s}}}`, i, strings.Repeat("x", 60_000)))
	}
	for name, c := range map[string]struct{ original, rules, want string }{
		"a missing label":             {configMap, `{merge: {data: {a: "$(target.labels.size)"}}}`, `Override eu rule 1: the SyncTarget has no label "size"`},
		"a missing path":              {configMap, `{jsonPatch: [{op: replace, path: /data/c, value: x}]}`, "/data/c"},
		"a variable as a number":      {deployment, `{merge: {spec: {replicas: "$(target.name)"}}}`, "spec.replicas must be of type int32"},
		"a misspelt field":            {deployment, `{jsonPatch: [{op: add, path: /spec/Replicas, value: 2}]}`, `unknown field "spec.Replicas"`},
		"a number as a label":         {widget, `{merge: {metadata: {labels: {a: 1}}}}`, "metadata.labels must be a map of strings"},
		"a directive, custom":         {widget, `{merge: {spec: {$patch: replace}}}`, "only on built-in kinds"},
		"a variable as a directive":   {configMap, `{merge: {data: {"$(target.labels.empty)$patch": replace}}}`, "cannot form a patch directive"},
		"two keys that become one":    {configMap, `{merge: {data: {eu: a, "$(target.labels.region)": b}}}`, `a key twice: "eu"`},
		"a variable as metadata":      {configMap, `{merge: {"meta$(target.labels.empty)data": {"$(target.labels.field)": [x]}}}`, "changes metadata.finalizers"},
		"a variable as the status":    {widget, `{merge: {"sta$(target.labels.empty)tus": {a: b}}}`, "changes status"},
		"a variable as a mark":        {configMap, `{merge: {metadata: {labels: {"$(target.labels.owner)/owner": x}}}}`, "changes metadata.labels[workload.kcp.io/owner]"},
		"a mark that is moved in":     {widget, `{jsonPatch: [{op: add, path: /spec/x, value: {workload.kcp.io/send: "true"}}, {op: move, from: /spec/x, path: /metadata/annotations}]}`, "workload.kcp.io/send"},
		"a template's mark, dropped":  {deployment, `{merge: {spec: {template: {metadata: {annotations: null}}}}}`, "changes spec.template.metadata.annotations[workload.kcp.io/api-server]"},
		"a pod without a spec":        {deployment, `{jsonPatch: [{op: remove, path: /spec/template/spec}]}`, "without spec.template.spec"},
		"a Secret that turns a token": {secret, `{merge: {type: kubernetes.io/service-account-token}}`, "never sent"},
		"copies that double":          {widget, `{jsonPatch: [` + doubling + `]}`, "would grow by more than"},
		"rules that add up":           {configMap, strings.Join(bulk, ","), "rule 5: the object would grow by more than"},
		"a merge key that is a map":   {deployment, `{merge: {spec: {template: {spec: {containers: [{name: {a: b}}, {name: {a: b}}]}}}}}`, "Override eu rule 1: "},
		"a rule that was not checked": {configMap, `{omit: true, merge: {data: {a: b}}}`, "a rule has one action"},
		"a Secret's failed test":      {secret, `{jsonPatch: [{op: test, path: /data/password, value: x}]}`, "/data/password"},
		"a Secret's bad directive":    {secret, `{merge: {data: {$patch: odd, password: aHVudGVyMg==}}}`, "shape of a Secret"},
		"a Secret's plain text":       {secret, `{merge: {data: {password: hunter2}}}`, "stringData"},
		"a Secret's number":           {secret, `{merge: {stringData: {pin: 1234}}}`, "stringData.pin must be a string"},
		"a Secret's data, misplaced":  {secret, `{jsonPatch: [{op: copy, from: /data/password, path: /immutable}]}`, "immutable must be of type bool"},
	} {
		t.Run(name, func(t *testing.T) {
			g := NewWithT(t)
			kind, original := object(t, c.original)
			rules := inParis(t, c.rules)
			_, err := rules.Apply(kind, original)
			g.Expect(err).To(And(BeAssignableToTypeOf(&override.Error{}), MatchError(ContainSubstring(c.want))))
			g.Expect(err.Error()).NotTo(MatchRegexp("hunter2|aHVudGVyMg|1234"))
			g.Expect(override.NameIn("cannot send it: " + err.Error())).To(Equal("eu"))
			g.Expect(rules.OmittedBy(kind, original)).To(BeEmpty())
		})
	}
}

func TestWhatARuleSetsIsNoDefaultOfTheHubs(t *testing.T) {
	const claim = `{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: c, managedFields: [{fieldsV1: {"f:spec": {}}}]}, spec: {storageClassName: hubs}}`
	for rule, want := range map[string]string{
		`{merge: {spec: {storageClassName: fast}}}`:                               "fast",
		`{jsonPatch: [{op: replace, path: /spec/storageClassName, value: hubs}]}`: "hubs",
		`{merge: {spec: {volumeMode: Block}}}`:                                    "",
	} {
		g := NewWithT(t)
		kind, original := object(t, claim)
		result, err := inParis(t, rule).Apply(kind, original)
		g.Expect(err).NotTo(HaveOccurred())
		sent, err := kind.Down(result.Content, translate.Destination{})
		g.Expect(err).NotTo(HaveOccurred())
		g.Expect(nested.At[string](sent.Manifest(translate.Origin{}, nil).Object, "spec", "storageClassName")).To(Equal(want), rule)
	}
}

func TestImages(t *testing.T) {
	digest := "@sha256:" + strings.Repeat("a", 64)
	for _, c := range []struct{ prefix, replacement, image, want string }{
		{"docker.io/library/", "mirror.io/", "nginx", "mirror.io/nginx"},
		{"docker.io", "mirror.io/hub/", "index.docker.io/bitnami/redis:7", "mirror.io/hub/bitnami/redis:7"},
		{"example.com/", "$(target.labels.region).example.com", "Example.com/web:V1" + digest, "eu.example.com/web:V1" + digest},
		{"example.com/web", "a.io/shop", "example.com/web:1", "a.io/shop:1"},
		{"localhost:5000/", "a.io/", "localhost:5000/web", "a.io/web"},
		{"example.com", "a.io", "example.com.evil/web", "example.com.evil/web"},
		{"example.com", "a.io", "example.com:5000/web", "example.com:5000/web"},
		{"example.com/web", "a.io/web", "example.com/webhook", "example.com/webhook"},
		{"example.com/web/", "a.io/web/", "example.com/web", "example.com/web"},
		{"docker.io/", "a.io/", "$(params.image)", "$(params.image)"},
		{"example.com/web", "a.io", "example.com/web:1", ""},
		{"example.com/", "$(target.labels.region)/", "example.com/web", ""},
	} {
		rules := inParis(t, fmt.Sprintf(`{images: [{prefix: %q, replacement: %q}, {prefix: a.io, replacement: twice.io}]}`, c.prefix, c.replacement))
		for _, manifest := range []string{
			`{apiVersion: v1, kind: Pod, metadata: {name: p, namespace: s}, spec: {initContainers: [{image: %[1]q}], ephemeralContainers: [{image: %[1]q}], volumes: [{name: a}, {image: {reference: %[1]q}}]}}`,
			`{apiVersion: batch/v1, kind: CronJob, metadata: {name: c, namespace: s}, spec: {jobTemplate: {spec: {template: {spec: {containers: [{image: %q}]}}}}}}`,
			`{apiVersion: example.com/v1, kind: Widget, metadata: {name: w, namespace: s}, spec: {pools: [{template: {spec: {containers: [{image: %q}]}}}]}}`,
		} {
			g := NewWithT(t)
			kind, original := object(t, fmt.Sprintf(manifest, c.image))
			_, want := object(t, fmt.Sprintf(manifest, c.want))
			g.Expect(rules.Concern(kind, original)).To(Equal(c.want != c.image), "%v", c)
			if result, err := rules.Apply(kind, original); c.want == "" {
				g.Expect(err).To(MatchError(ContainSubstring("not a registry and a repository")), "%v", c)
			} else {
				g.Expect(result.Content, err).To(Equal(want), "%v", c)
			}
		}
	}
}
