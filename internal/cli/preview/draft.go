// Package preview works out, for "holdfast diff", what Overrides and division make of a namespace's originals on one target. It has no client.
package preview

import (
	"cmp"
	"encoding/base64"
	"errors"
	"fmt"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/validation"
	strictjson "sigs.k8s.io/json"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
	"github.com/holdfast-dev/holdfast/internal/decide/override"
	"github.com/holdfast-dev/holdfast/internal/decide/translate"
	"github.com/holdfast-dev/holdfast/internal/decide/workspace"
	"github.com/holdfast-dev/holdfast/internal/kube/nested"
)

// Original is an object of the namespace.
type Original struct {
	*translate.Object
	Kind *translate.Kind
	// Unsaved is true if it comes from a file.
	Unsaved bool
}

func (o Original) String() string { return o.Kind.Ref().String() + "/" + o.GetName() }

// Draft is a namespace as it would be if the user's files were saved.
type Draft struct {
	Tree        workspace.Tree
	Namespace   *corev1.Namespace
	Overrides   []v1alpha1.Override
	Placements  []v1alpha1.Placement
	Assignments []v1alpha1.Assignment
	Targets     []v1alpha1.SyncTarget
	// Target is the one to compare with, and Ref its name. Aim sets both.
	Target *v1alpha1.SyncTarget
	Ref    v1alpha1.TargetReference

	originals map[string]Original
}

// Put adds an original, in the place of any of the same kind and name.
func (d *Draft) Put(o Original) {
	if d.originals == nil {
		d.originals = map[string]Original{}
	}
	d.originals[o.String()] = o
}

// Originals returns all, by resource and name.
func (d *Draft) Originals() []Original {
	return slices.SortedFunc(maps.Values(d.originals), func(a, b Original) int { return cmp.Compare(a.String(), b.String()) })
}

// PutOverride adds an Override, in the place of any of the same name, unless it is one that the hub would refuse.
func (d *Draft) PutOverride(manifest *unstructured.Unstructured) error {
	var o v1alpha1.Override
	unknown, err := strictjson.UnmarshalStrict(nested.Encode(manifest.Object), &o)
	switch err = cmp.Or(err, errors.Join(unknown...)); {
	case err != nil:
		return err
	case o.APIVersion != v1alpha1.GroupVersion.String():
		return fmt.Errorf("its apiVersion must be %s", v1alpha1.GroupVersion)
	case len(validation.IsDNS1123Subdomain(o.Name)) > 0:
		return errors.New("it needs a metadata.name of lower-case letters, digits, dashes and dots")
	case len(o.Spec.Rules) == 0:
		return errors.New("spec.rules needs at least one rule")
	}
	if faults := override.Validate(o.Spec); len(faults) > 0 {
		return faults.ToAggregate()
	}
	d.Overrides = append(slices.DeleteFunc(d.Overrides, func(stored v1alpha1.Override) bool { return stored.Name == o.Name }), o)
	return nil
}

// Takes reports whether the target takes a kind. One that has yet to list its resources is taken to have the default ones.
func (d *Draft) Takes(kind *translate.Kind) bool { return takes(d.Target, kind) }

func takes(target *v1alpha1.SyncTarget, kind *translate.Kind) bool {
	listed := target.Status.SyncedResources
	return !kind.NeedsExport() || (len(listed) == 0 && translate.Lookup(kind.Ref()) != nil) || slices.ContainsFunc(listed, func(r v1alpha1.SyncedResource) bool {
		return r.GroupResource == kind.Ref() && r.State != v1alpha1.ResourceIncompatible
	})
}

// WithoutHub does to a manifest the little of the hub's work that a share and the masks depend on.
func WithoutHub(kind *translate.Kind, manifest *translate.Object) (*translate.Object, error) {
	o := manifest.DeepCopy()
	if o.GetName() == "" {
		o.SetName(o.GetGenerateName())
	}
	if spec := nested.At[map[string]any](o.Object, "spec"); spec != nil {
		if name := map[*translate.Kind]string{translate.Deployments: "replicas", translate.Autoscalers: "minReplicas"}[kind]; name != "" && spec[name] == nil {
			spec[name] = int64(1)
		}
	}
	if kind != translate.Secrets {
		return o, nil
	}
	if o.Object["data"] == nil {
		delete(o.Object, "data")
	}
	for key, value := range nested.At[map[string]any](o.Object, "stringData") {
		text, is := value.(string)
		if !is || unstructured.SetNestedField(o.Object, base64.StdEncoding.EncodeToString([]byte(text)), "data", key) != nil {
			return nil, errors.New("data and stringData must map keys to strings; quote numbers and booleans")
		}
	}
	delete(o.Object, "stringData")
	return o, nil
}
