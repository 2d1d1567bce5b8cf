// Package controllers holds Holdfast's reconcilers, in one package for each feature:
//
//	workspaces   the built-in Workspaces, and the home namespace of each
//	exports      APIExports, their schemas and CRDs, and which kinds the hub watches
//	targets      SyncTargets: their owners, runners, status and deletion
//	nodes        the virtual Node of each target
//	placements   the scheduler, which turns Placements into Assignments
//	assignments  the status of Assignments
//	deletions    deleted namespaces and originals, which wait for their targets
//	pods         Pods on the hub that are pending, misbound or being moved
//	volumes      inert PersistentVolumes and StorageClasses that are no longer used
//	anchors      the Secrets that hub tokens are bound to
//	mirrorsweep  mirrors whose target no longer runs their namespace
//
// A reconciler's exported fields are its dependencies. All are required, and
// internal/operator sets them. Client and Cache read from the manager's cache, which
// may be behind. Live reads from the hub itself, so only what it returns can justify a delete.
//
// Package trigger has what starts a reconcile.
package controllers
