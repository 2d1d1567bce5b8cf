// Package v1alpha1 holds Holdfast's API: the kinds of workload.kcp.io/v1alpha1,
// and the labels, annotations and conditions that go with them.
//
// +kubebuilder:object:generate=true
// +groupName=workload.kcp.io
package v1alpha1

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

// GroupName is kcp's retired group, so that its SyncTargets apply unchanged.
const GroupName = "workload.kcp.io"

var (
	// GroupVersion is the group and version of every kind in this package.
	GroupVersion = schema.GroupVersion{Group: GroupName, Version: "v1alpha1"}

	// SchemeBuilder registers this package's kinds.
	SchemeBuilder = runtime.NewSchemeBuilder(addKnownTypes)

	// AddToScheme adds this package's kinds to a scheme.
	AddToScheme = SchemeBuilder.AddToScheme
)

func addKnownTypes(scheme *runtime.Scheme) error {
	scheme.AddKnownTypes(GroupVersion,
		&Workspace{}, &WorkspaceList{},
		&SyncTarget{}, &SyncTargetList{},
		&APIExport{}, &APIExportList{},
		&APIResourceSchema{}, &APIResourceSchemaList{},
		&Placement{}, &PlacementList{},
		&Override{}, &OverrideList{},
		&Assignment{}, &AssignmentList{},
	)
	metav1.AddToGroupVersion(scheme, GroupVersion)
	return nil
}
