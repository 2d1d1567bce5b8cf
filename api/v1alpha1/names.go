package v1alpha1

// The workspaces and the export that the operator creates.
const (
	RootWorkspaceName = "root"
	RootPath          = "root"
	RootNamespace     = "default"

	ComputeWorkspaceName = "compute"
	ComputePath          = "root:compute"
	ComputeNamespace     = "holdfast-compute"

	// KubernetesExportName names the export of built-in resources that a
	// workspace gets on first reference.
	KubernetesExportName = "kubernetes"
)

// Labels, annotations and the finalizer of hub objects.
const (
	// WorkspaceLabel on a namespace holds the name, not the path, of the
	// Workspace that it belongs to.
	WorkspaceLabel = GroupName + "/workspace"

	// HubIDAnnotation on the root Workspace holds the id by which the hub knows
	// its own copies on a target.
	HubIDAnnotation = GroupName + "/hub-id"

	// SendAnnotation set to "false" keeps an original on the hub. Set to "true",
	// it sends a home namespace's Secret that no sent object refers to.
	SendAnnotation = GroupName + "/send"

	// StatefulAnnotation, "true" or "false", overrides whether an original
	// counts as stateful.
	StatefulAnnotation = GroupName + "/stateful"

	// StateAnnotation on a namespace lists, as "WORKSPACE/NAME" with commas between, the targets that
	// hold its state. The operator keeps it. Remove a target from it to give up the state there.
	StateAnnotation = GroupName + "/state-on"

	// AuthorAnnotation on a Placement says, in JSON, who last changed its spec. The webhook sets it.
	AuthorAnnotation = GroupName + "/author"

	// RunOnAnnotation on a Job or a Pod records, before its copy is made, the one
	// target that may run it.
	RunOnAnnotation = GroupName + "/run-on"

	// PruneAnnotation on a SyncTarget asks for the orphans in its status sample
	// to be deleted. Its value is the digest of the sample that the user saw,
	// followed by "/NAMESPACE" if they saw only that hub namespace's part of it.
	PruneAnnotation = GroupName + "/prune"

	// KubeconfigForAnnotation on a Secret names the SyncTarget that
	// `workload sync` made it for, and lets a rerun write to it.
	KubeconfigForAnnotation = GroupName + "/kubeconfig-for"

	// ExportAnnotation on a CRD that Holdfast installed names, as
	// "<workspace path>:<name>", the one APIExport that may change it.
	ExportAnnotation = GroupName + "/export"

	// SchemaAnnotation on such a CRD names the APIResourceSchema that it was last made from.
	SchemaAnnotation = GroupName + "/schema"

	// MirrorLabel on a mirror holds what OwnerLabel holds on its target.
	MirrorLabel = GroupName + "/mirror"

	// MirrorAnnotation on a mirror says, in JSON, which object of which target it shows.
	MirrorAnnotation = GroupName + "/mirror-of"

	// SyncFinalizer holds SyncTargets, placed namespaces and stateful originals
	// until their targets have followed, or the wait has run out.
	SyncFinalizer = GroupName + "/sync"
)

// Marks on a target's objects.
const (
	// OwnerLabel holds a hash of the hub id, the workspace path and the name of
	// the SyncTarget that made a copy or a namespace.
	OwnerLabel = GroupName + "/owner"

	// LocatorAnnotation on a namespace says, in JSON, whose it is.
	LocatorAnnotation = GroupName + "/locator"

	// OriginAnnotation on a copy says, in JSON, which original it was made from.
	OriginAnnotation = GroupName + "/origin"

	// OrphanAnnotation on a copy says why it is no longer managed.
	OrphanAnnotation = GroupName + "/orphan"
)

// StopsWarning begins the admission warning for a write that takes a namespace off its last target.
const StopsWarning = "this stops the workloads of "

// The Secret in which a target lists, for a workspace that is its guest, that workspace's orphans. It takes PruneAnnotation too.
const (
	// OrphansSecretType is its type.
	OrphansSecretType = GroupName + "/orphans"
	// OrphansTargetKey holds the target, as "WORKSPACE/NAME".
	OrphansTargetKey = "target"
	// OrphansListKey holds an Orphans, in JSON.
	OrphansListKey = "orphans"
)

// BindVerb is the RBAC verb that lets a user of one workspace use a Workspace,
// APIExport or SyncTarget of another.
const BindVerb = "bind"
