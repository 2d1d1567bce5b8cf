package apischema

import (
	"fmt"

	structuralschema "k8s.io/apiextensions-apiserver/pkg/apiserver/schema"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/pruning"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
)

// Pruner drops the fields that a target does not know, on which a server-side
// apply would fail. It is safe for concurrent use.
type Pruner struct {
	root *structuralschema.Structural
}

// NewPruner returns the Pruner for a served version of a target's schema.
func NewPruner(spec v1alpha1.APIResourceSchemaSpec, version string) (*Pruner, error) {
	resource := v1alpha1.GroupResource{Group: spec.Group, Resource: spec.Names.Plural}
	served := servedVersion(spec, version)
	if served == nil {
		return nil, fmt.Errorf("%s is not served in version %s", resource, version)
	}
	root, err := structural(served.Schema.Raw)
	if err != nil {
		return nil, fmt.Errorf("%s, version %s: %w", resource, version, err)
	}
	return &Pruner{root: root}, nil
}

// Prune drops unknown fields in place, and returns their sorted paths, such as
// "spec.containers[0].resizePolicy". It leaves the object's own apiVersion, kind
// and metadata alone.
func (p *Pruner) Prune(object map[string]any) (dropped []string) {
	return pruning.PruneWithOptions(object, p.root, true, structuralschema.UnknownFieldPathOptions{TrackUnknownFieldPaths: true})
}
