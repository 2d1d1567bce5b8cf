package convert

import (
	"errors"
	"fmt"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
)

// syncTargetSpec is Holdfast's, which has all of kcp's fields, with references of either version.
type syncTargetSpec struct {
	v1alpha1.SyncTargetSpec `json:",inline"`
	SupportedAPIExports     []exportReference `json:"supportedAPIExports,omitzero"`
}

type exportReference struct {
	v1alpha1.APIExportReference `json:",inline"`
	// Workspace is v0.10's form.
	Workspace *struct {
		Path       string `json:"path"`
		ExportName string `json:"exportName"`
	} `json:"workspace,omitempty"`
}

func (o *object) syncTarget(spec syncTargetSpec) (syncTargetSpec, error) {
	if spec.EvictAfter != nil && spec.EvictAfter.IsZero() {
		return spec, errors.New("spec.evictAfter is the zero time; remove it, or give the time to drain from")
	}
	for i := range spec.SupportedAPIExports {
		reference, at := &spec.SupportedAPIExports[i], fmt.Sprintf("spec.supportedAPIExports[%d]", i)
		if old := reference.Workspace; old != nil {
			if reference.APIExportReference != (v1alpha1.APIExportReference{}) {
				return spec, fmt.Errorf("%s has both v0.10's workspace and v0.11's path or export; remove one", at)
			}
			*reference = exportReference{APIExportReference: v1alpha1.APIExportReference{Path: old.Path, Export: old.ExportName}}
		}
		o.checkPath(at+".path", reference.Path)
	}
	if len(spec.Cells) > 0 {
		o.warn("spec.cells is kept, but has no effect; select targets by their labels")
	}
	return spec, nil
}
