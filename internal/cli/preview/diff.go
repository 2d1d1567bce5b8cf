package preview

import (
	"fmt"
	"strings"

	"github.com/pmezard/go-difflib/difflib"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/yaml"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
	"github.com/holdfast-dev/holdfast/internal/cli/display"
	"github.com/holdfast-dev/holdfast/internal/decide/desired"
	"github.com/holdfast-dev/holdfast/internal/decide/translate"
)

const contextLines = 3

// Diff is how one original differs on a target.
type Diff struct {
	// causes say what makes the difference.
	causes  []string
	unified string
}

// Diff compares an original with what the target is to have of it.
func (v View) Diff(o Original) (diff Diff, err error) {
	before, after := content(o.Object), map[string]any(nil)
	// A Job or a Pod that has begun is left to finish.
	begun := o.Kind.RunOnce && translate.Annotation(o.Object, v1alpha1.RunOnAnnotation) != ""
	if rule := v.rules.OmittedBy(o.Kind, o.Object); rule != "" && !begun {
		diff.causes = []string{"omitted by Override " + rule}
	} else {
		shaped, err := desired.Shape(o.Kind, o.Object, nil, v.rules, v.setting)
		if err != nil || shaped.Content == o.Object {
			return diff, err
		}
		after, diff.causes = content(shaped.Content), causesOf(o, shaped)
	}
	if o.Kind == translate.Secrets {
		mask(before, after)
	}
	unified := difflib.UnifiedDiff{FromFile: "hub/" + o.String(), ToFile: v.ref.Name + "/" + o.String(), Context: contextLines}
	if unified.A, err = lines(before); err != nil {
		return diff, err
	}
	if unified.B, err = lines(after); err != nil {
		return diff, err
	}
	diff.unified, err = difflib.GetUnifiedDiffString(unified)
	return diff, err
}

func causesOf(o Original, shaped desired.Shaped) (causes []string) {
	if len(shaped.Rules) > 0 {
		causes = append(causes, "changed by Override "+strings.Join(shaped.Rules, ", "))
	}
	switch part := shaped.Part; {
	case part == nil:
	case part.Warning != "":
		causes = append(causes, "divided: "+part.Warning)
	case o.Kind == translate.Deployments:
		causes = append(causes, fmt.Sprintf("divided: %d of %d replicas", translate.Replicas(part.Content), translate.Replicas(o.Object)))
	default:
		causes = append(causes, "divided with its Deployment")
	}
	return causes
}

// content returns a copy without what only the hub keeps. kubectl's record of the last apply would also give a Secret's data away.
func content(o *translate.Object) map[string]any {
	fields := o.DeepCopy().Object
	delete(fields, "status")
	for _, name := range []string{"managedFields", "resourceVersion", "uid", "generation", "creationTimestamp", "finalizers"} {
		unstructured.RemoveNestedField(fields, "metadata", name)
	}
	unstructured.RemoveNestedField(fields, "metadata", "annotations", corev1.LastAppliedConfigAnnotation)
	if left, _, _ := unstructured.NestedMap(fields, "metadata", "annotations"); len(left) == 0 {
		unstructured.RemoveNestedField(fields, "metadata", "annotations")
	}
	return fields
}

func lines(fields map[string]any) ([]string, error) {
	if fields == nil {
		return nil, nil
	}
	text, err := yaml.Marshal(fields)
	return difflib.SplitLines(strings.TrimSuffix(string(text), "\n")), err
}

// Differs reports whether there is anything to show.
func (d Diff) Differs() bool { return d.unified != "" }

// Text returns the unified diff after a comment on its causes, or nothing.
func (d Diff) Text(style display.Style) string {
	if !d.Differs() {
		return ""
	}
	var text strings.Builder
	text.WriteString(style.Paint(display.Heading, "# "+strings.Join(d.causes, "; ")) + "\n")
	for line := range strings.Lines(d.unified) {
		tone := map[byte]display.Tone{'-': display.Bad, '+': display.Good}[line[0]]
		text.WriteString(style.Paint(tone, strings.TrimSuffix(line, "\n")) + "\n")
	}
	return text.String()
}
