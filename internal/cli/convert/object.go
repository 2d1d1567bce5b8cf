package convert

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	strictjson "sigs.k8s.io/json"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
)

// object is one object of the input.
type object struct {
	unstructured.Unstructured
	gvk  schema.GroupVersionKind
	file string
	// text is its YAML, comments and all, if it had a document to itself.
	text     []byte
	warnings []string
}

func (o *object) String() string { return fmt.Sprintf("%s: %s %q", o.file, o.gvk.Kind, o.GetName()) }

func (o *object) warn(format string, args ...any) {
	o.warnings = append(o.warnings, o.String()+": "+fmt.Sprintf(format, args...))
}

// manifest is an object with a spec of either kcp's or Holdfast's.
type manifest[Spec any] struct {
	metav1.TypeMeta `json:",inline"`
	Metadata        metav1.ObjectMeta `json:"metadata"`
	Spec            Spec              `json:"spec,omitzero"`
	Status          json.RawMessage   `json:"status,omitempty"`
}

// decode reads one of kcp's objects, and names the fields that it does not know.
func decode[Spec any](o *object) (manifest[Spec], error) {
	var m manifest[Spec]
	if o.gvk.Version != kcpVersion {
		return m, fmt.Errorf("%s is not of kcp v0.10 or v0.11, which had only %s", o.GetAPIVersion(), kcpVersion)
	}
	// A flaw in metadata that is left out anyway is no reason to fail.
	fields := maps.Clone(o.Object)
	if metadata, ok := fields["metadata"].(map[string]any); ok {
		fields["metadata"] = map[string]any{"name": metadata["name"], "labels": metadata["labels"], "annotations": metadata["annotations"]}
	}
	data, err := json.Marshal(fields)
	if err != nil {
		return m, err
	}
	unknown, err := strictjson.UnmarshalStrict(data, &m, strictjson.DisallowUnknownFields)
	if mismatch, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		return m, fmt.Errorf("%s cannot be a YAML or JSON %s; check its quotes and indentation", mismatch.Field, mismatch.Value)
	} else if err != nil {
		return m, err
	}
	if m.Metadata.Name == "" {
		return m, errors.New("metadata.name is missing")
	}
	for _, field := range unknown {
		if strings.Contains(strings.ToLower(field.Error()), "select") {
			return m, fmt.Errorf("%w; correct it, since without it other things would be selected", field)
		}
		o.warn("left out the %v", field)
	}
	return m, nil
}

// rebuild returns Holdfast's object of the same kind and name, with the spec that convert gives.
func rebuild[From, To any](o *object, convert func(From) (To, error)) (map[string]any, error) {
	from, err := decode[From](o)
	if err != nil {
		return nil, err
	}
	to := manifest[To]{
		TypeMeta: metav1.TypeMeta{APIVersion: v1alpha1.GroupVersion.String(), Kind: o.gvk.Kind},
		Metadata: o.portable(from.Metadata),
	}
	if to.Spec, err = convert(from.Spec); err != nil {
		return nil, err
	}
	data, err := json.Marshal(to)
	if err != nil {
		return nil, err
	}
	var fields map[string]any
	err = strictjson.UnmarshalCaseSensitivePreserveInts(data, &fields)
	return fields, err
}

// portable keeps the name and the user's own labels and annotations. The rest only meant
// something in kcp, and could do harm: on the hub, nothing would remove kcp's finalizers.
func (o *object) portable(meta metav1.ObjectMeta) metav1.ObjectMeta {
	var dropped []string
	fields, _ := o.Object["metadata"].(map[string]any)
	for _, name := range slices.Sorted(maps.Keys(fields)) {
		if name != "name" && name != "labels" && name != "annotations" && fields[name] != nil {
			dropped = append(dropped, name)
		}
	}
	for _, entries := range []map[string]string{meta.Labels, meta.Annotations} {
		for _, key := range slices.Sorted(maps.Keys(entries)) {
			if isKCPKey(key) || key == corev1.LastAppliedConfigAnnotation {
				delete(entries, key)
				dropped = append(dropped, key)
			}
		}
	}
	if o.Object["status"] != nil {
		dropped = append(dropped, "status")
	}
	if len(dropped) > 0 {
		o.warn("left out %s", strings.Join(dropped, ", "))
	}
	return meta
}

// isKCPKey recognises a label or annotation that only kcp understands.
func isKCPKey(key string) bool {
	domain, name, ok := strings.Cut(key, "/")
	return ok && (isKCPDomain(domain) || (domain == v1alpha1.GroupName && name == "skip-default-object-creation"))
}

// isKCPDomain reports whether a domain is under kcp.dev or kcp.io, and is not Holdfast's own group.
func isKCPDomain(domain string) bool {
	dotted := "." + domain
	return domain != v1alpha1.GroupName && (strings.HasSuffix(dotted, ".kcp.dev") || strings.HasSuffix(dotted, ".kcp.io"))
}

func isFromRoot(path string) bool { return strings.HasPrefix(path+":", v1alpha1.RootPath+":") }

// checkPath finds v0.11's logical cluster ids, for which only kcp knows the path.
func (o *object) checkPath(field, path string) {
	if path != "" && !isFromRoot(path) {
		o.warn("%s is %q, which the hub will refuse; replace it with the workspace's path from root", field, path)
	}
}
