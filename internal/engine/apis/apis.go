// Package apis follows what a target serves: its discovery, its schemas, and Holdfast's rights on it.
package apis

import (
	"github.com/holdfast-dev/holdfast/api/v1alpha1"
)

// Exported is a resource of one of a target's exports.
type Exported struct {
	v1alpha1.GroupResource
	// Own is true for an export of the target's own workspace, for which its schema is stored.
	Own bool
}

// API is what a target has said of one resource.
type API struct {
	// Versions holds those in which the target takes new objects. It is empty if there is none.
	Versions      []string
	ClusterScoped bool
	// Schema is nil if there is none, or if Problem says why it could not be had.
	Schema *Schema
	// Stored is true once the hub has Schema as an APIResourceSchema.
	Stored  bool
	Problem string
}

// Report is what a target has said of its exported resources.
type Report struct {
	// Resources lacks those of which the target has said nothing to this runner.
	Resources map[v1alpha1.GroupResource]API
	// Served lists all the namespaced resources that the target stores, exported or not. It is nil until they have been discovered.
	Served []v1alpha1.GroupResource
	// Metrics is true if the target has the API metrics.k8s.io. It is known together with Served.
	Metrics bool
	// Failure says what could not be discovered at the last attempt, if anything.
	Failure string
	// Denied names a right that Holdfast needs and lacks on the target, if any.
	Denied string
}
