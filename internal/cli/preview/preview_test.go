package preview_test

import (
	"testing"

	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
	"github.com/holdfast-dev/holdfast/internal/cli/display"
	"github.com/holdfast-dev/holdfast/internal/cli/manifests"
	"github.com/holdfast-dev/holdfast/internal/cli/preview"
	"github.com/holdfast-dev/holdfast/internal/decide/translate"
	"github.com/holdfast-dev/holdfast/internal/decide/workspace"
)

// newDraft has namespace shop divided evenly between east and west, and not on north.
func newDraft() *preview.Draft {
	root := v1alpha1.Workspace{ObjectMeta: metav1.ObjectMeta{Name: "root"}, Spec: v1alpha1.WorkspaceSpec{Path: "root", Namespace: "default"}}
	d := &preview.Draft{
		Tree: workspace.NewTree([]v1alpha1.Workspace{root}, "holdfast-system"), Namespace: &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: "shop"}},
		Placements: []v1alpha1.Placement{{ObjectMeta: metav1.ObjectMeta{Namespace: "default"}, Spec: v1alpha1.PlacementSpec{Divide: &v1alpha1.Divide{}}}},
	}
	division := &v1alpha1.Division{}
	for _, name := range []string{"east", "west", "north"} {
		d.Targets = append(d.Targets, v1alpha1.SyncTarget{ObjectMeta: metav1.ObjectMeta{Namespace: "default", Name: name, Labels: map[string]string{"site": name}}})
		if ref := (v1alpha1.TargetReference{Workspace: "root", Name: name}); name != "north" {
			division.Members = append(division.Members, v1alpha1.Member{TargetReference: ref, Weight: 1})
			d.Assignments = append(d.Assignments, v1alpha1.Assignment{Spec: v1alpha1.AssignmentSpec{TargetRef: ref, Division: division}})
		}
	}
	return d
}

// diff returns the text for the one original of a manifest, or the first error.
func diff(target string, kind *translate.Kind, manifest, spec string) (string, error) {
	d := newDraft()
	if spec != "" {
		manifest += "\n---\n{apiVersion: workload.kcp.io/v1alpha1, kind: Override, metadata: {name: eu}, spec: {" + spec + "}}"
	}
	objects, err := manifests.Parse([]manifests.Input{{Data: []byte(manifest)}})
	if err != nil {
		return "", err
	}
	original, err := preview.WithoutHub(kind, &objects[0].Unstructured)
	if err == nil && spec != "" {
		err = d.PutOverride(&objects[1].Unstructured)
	}
	if err == nil {
		err = d.Aim(target)
	}
	if err != nil {
		return "", err
	}
	d.Put(preview.Original{Kind: kind, Object: original})
	result, err := d.View().Diff(d.Originals()[0])
	return result.Text(display.Style{}), err
}

func TestDiff(t *testing.T) {
	const (
		web      = "{apiVersion: apps/v1, kind: Deployment, metadata: {name: web}, spec: {replicas: 12}}"
		settings = "{apiVersion: v1, kind: ConfigMap, metadata: {name: web}, data: {a: b}}"
		login    = "{apiVersion: v1, kind: Secret, metadata: {name: web, annotations: {kubectl.kubernetes.io/last-applied-configuration: hunter2}}, stringData: {a: hunter2, b: hunter2}}"
	)
	for name, c := range map[string]struct {
		target         string
		kind           *translate.Kind
		manifest, spec string
		says           string
	}{
		"nothing":             {"west", translate.ConfigMaps, settings, "", `^$`},
		"a rule":              {"root/west", translate.ConfigMaps, settings, `rules: [{merge: {data: {a: "$(target.name)"}}}]`, `^# changed by Override eu rule 1\n--- hub/configmaps/web\n\+\+\+ west/.*\n-  a: b\n\+  a: west\n`},
		"another's rule":      {"west", translate.ConfigMaps, settings, `locationSelectors: [{matchLabels: {site: east}}], rules: [{omit: true}]`, `^$`},
		"omitted":             {"west", translate.ConfigMaps, settings, `rules: [{omit: true}]`, `omitted by Override eu rule 1.*\+0,0.*-kind: ConfigMap`},
		"a share":             {"west", translate.Deployments, web, "", `divided: 6 of 12.*\+  replicas: 6`},
		"on joining":          {"north", translate.Deployments, web, "", `divided: 4 of 12`},
		"the other one omits": {"west", translate.Deployments, web, `locationSelectors: [{matchLabels: {site: east}}], rules: [{omit: true}]`, `^$`},
		"a rule on a share":   {"west", translate.Deployments, web, `rules: [{merge: {spec: {replicas: 1}}}]`, `^error: .*which is divided`},
		"a rule that fails":   {"west", translate.ConfigMaps, settings, `rules: [{jsonPatch: [{op: remove, path: /data/c}]}]`, `^error: Override eu rule 1`},
		"an invalid rule":     {"west", translate.ConfigMaps, settings, `rules: [{merge: {data: {a: "$(target.nme)"}}}]`, `^error: spec.rules\[0\]`},
		"a mistyped field":    {"west", translate.ConfigMaps, settings, `rules: [{omitt: true}]`, `^error: unknown field.*omitt`},
		"no such target":      {"wets", translate.ConfigMaps, settings, "", `^error: .*"wets"; there is root/east, root/north, root/west`},
		"a Secret":            {"west", translate.Secrets, login, `rules: [{merge: {data: {a: aHVudGVyMw==, c: aHVudGVyMw==}}}]`, `-  a: '\*\*\* \(before\)'\n\+  a: '\*\*\* \(after\)'\n   b: '\*\*\*'\n\+  c: '\*\*\*'`},
		"an omitted Secret":   {"west", translate.Secrets, login, `rules: [{omit: true}]`, `-  a: '\*\*\*'`},
		"a copied value":      {"west", translate.Secrets, login, `rules: [{jsonPatch: [{op: copy, from: /data/a, path: /metadata/annotations/x}]}]`, `x: '\*\*\*'|^error: `},
		"a broken Secret":     {"west", translate.Secrets, "kind: Secret\nstringData:\n  a: *hunter2", "", `^error: .*not shown`},
	} {
		t.Run(name, func(t *testing.T) {
			text, err := diff(c.target, c.kind, c.manifest, c.spec)
			if err != nil {
				text = "error: " + err.Error()
			}
			NewWithT(t).Expect(text).To(And(MatchRegexp("(?s)"+c.says), Not(MatchRegexp("hunter|aHVudGVy"))))
		})
	}
}
