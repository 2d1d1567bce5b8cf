package webhooks

// +kubebuilder:webhook:name=workspace.workload.kcp.io,path=/mutate-workload-kcp-io-v1alpha1-workspace,mutating=true,failurePolicy=fail,sideEffects=None,admissionReviewVersions=v1,groups=workload.kcp.io,versions=v1alpha1,resources=workspaces,verbs=create;update,patch=`{"matchConditions":[{"name":"spec-changes","expression":"request.operation != 'UPDATE' || object.?spec != oldObject.?spec"}]}`
// +kubebuilder:webhook:name=workspace.workload.kcp.io,path=/validate-workload-kcp-io-v1alpha1-workspace,mutating=false,failurePolicy=fail,sideEffects=None,admissionReviewVersions=v1,groups=workload.kcp.io,versions=v1alpha1,resources=workspaces,verbs=create;update;delete,patch=`{"matchConditions":[{"name":"spec-or-record-changes","expression":"request.operation != 'UPDATE' || object.?spec != oldObject.?spec || (request.name == 'root' && object.metadata.?annotations[?'workload.kcp.io/hub-id'] != oldObject.metadata.?annotations[?'workload.kcp.io/hub-id']) || (request.name == 'root' && request.options.?fieldManager.orValue('') != 'holdfast' && object.metadata.?annotations[?'workload.kcp.io/hub-kind'] != oldObject.metadata.?annotations[?'workload.kcp.io/hub-kind'])"}]}`

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	authorizationv1 "k8s.io/api/authorization/v1"
	corev1 "k8s.io/api/core/v1"
	apivalidation "k8s.io/apimachinery/pkg/api/validation"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
	"github.com/holdfast-dev/holdfast/internal/decide/workspace"
)

var namePath = field.NewPath("metadata", "name")

func defaultWorkspace(old, w *v1alpha1.Workspace) {
	defaults, builtIn := workspace.BuiltIn()[w.Name]
	switch {
	case old != nil:
		defaults = old.Spec
	case !builtIn && w.Name != "": // A generated name is not known yet.
		defaults = v1alpha1.WorkspaceSpec{Path: v1alpha1.RootPath + ":" + w.Name, Namespace: w.Name}
	}
	w.Spec.Path = cmp.Or(w.Spec.Path, defaults.Path)
	w.Spec.Namespace = cmp.Or(w.Spec.Namespace, defaults.Namespace)
}

func reviewWorkspace(ctx context.Context, r *review, old, w *v1alpha1.Workspace) error {
	switch {
	case w == nil:
		return reviewWorkspaceDeletion(ctx, r, old)
	case old != nil:
		r.refuse(validateWorkspaceUpdate(old, w)...)
		return reviewPublishedGroups(ctx, r, old.Spec.PublishAPIGroups, w)
	case r.tree.ByName(w.Name) != nil && samePlace(r.tree.ByName(w.Name).Spec, w.Spec):
		// The hub answers AlreadyExists, which callers know how to ignore.
		return nil
	case r.refuse(validateNewWorkspace(r.tree, w)...):
		return nil
	}
	return errors.Join(reviewHome(ctx, r, w), reviewPublishedGroups(ctx, r, nil, w))
}

func samePlace(a, b v1alpha1.WorkspaceSpec) bool {
	return a.Path == b.Path && a.Namespace == b.Namespace
}

// reviewPublishedGroups checks the groups that are added. Each lets the
// workspace's targets install CRDs, so only a user who may do that can add one.
func reviewPublishedGroups(ctx context.Context, r *review, old []string, w *v1alpha1.Workspace) error {
	at, added := specPath.Child("publishAPIGroups"), false
	for i, group := range w.Spec.PublishAPIGroups {
		if slices.Contains(old, group) {
			continue
		}
		added = true
		switch {
		case group == v1alpha1.GroupName:
			r.refuse(field.Invalid(at.Index(i), group, "Holdfast's own group is never published"))
		case group != v1alpha1.AllAPIGroups && (len(validation.IsDNS1123Subdomain(group)) > 0 || !strings.Contains(group, ".")):
			r.refuse(field.Invalid(at.Index(i), group, `must be the group of a CRD, such as "example.com", or "*" by itself`))
		}
	}
	if !added {
		return nil
	}
	_, err := r.require(ctx, at, "letting a workspace install CRDs",
		authorizationv1.ResourceAttributes{Verb: "create", Group: "apiextensions.k8s.io", Resource: "customresourcedefinitions"})
	return err
}

func validateNewWorkspace(tree workspace.Tree, w *v1alpha1.Workspace) field.ErrorList {
	var errs field.ErrorList
	if len(w.Name) > validation.DNS1123LabelMaxLength {
		errs = append(errs, field.Invalid(namePath, w.Name, "must be at most 63 characters, to fit the label "+v1alpha1.WorkspaceLabel))
	}
	for name, spec := range workspace.BuiltIn() {
		if (w.Name == name || w.Spec.Path == spec.Path || w.Spec.Namespace == spec.Namespace) && (w.Name != name || !samePlace(w.Spec, spec)) {
			return append(errs, field.Invalid(namePath, w.Name, fmt.Sprintf(
				"the name %q, the path %q and the home %q are a built-in workspace's", name, spec.Path, spec.Namespace)))
		}
	}
	const noDefault = "it has no default with generateName"
	if w.Spec.Path == "" {
		errs = append(errs, field.Required(specPath.Child("path"), noDefault))
	} else if err := tree.CheckNewPath(specPath.Child("path"), w.Spec.Path); err != nil {
		errs = append(errs, err)
	}
	if w.Spec.Namespace == "" {
		errs = append(errs, field.Required(specPath.Child("namespace"), noDefault))
	} else if err := validateNewHome(tree, w.Spec.Namespace); err != nil {
		errs = append(errs, err)
	}
	return errs
}

func validateNewHome(tree workspace.Tree, home string) *field.Error {
	at := specPath.Child("namespace")
	if tree.Reserved(home) {
		return field.Invalid(at, home, reservedNamespace)
	}
	if owner := tree.ByHome(home); owner != nil {
		return field.Invalid(at, home, fmt.Sprintf("it is already the home of Workspace %q", owner.Name))
	}
	return malformed(at, home, validation.IsDNS1123Label)
}

// reviewHome looks at a new Workspace's home, if that namespace exists already.
func reviewHome(ctx context.Context, r *review, w *v1alpha1.Workspace) error {
	var home corev1.Namespace
	if found, err := r.hub.find(ctx, "", w.Spec.Namespace, &home); !found {
		return err
	}
	at := specPath.Child("namespace")
	switch owner, labelled := home.Labels[v1alpha1.WorkspaceLabel]; {
	case labelled && owner != w.Name:
		r.refuse(field.Invalid(at, home.Name, fmt.Sprintf("its label %s gives it to Workspace %q", v1alpha1.WorkspaceLabel, owner)))
	case !labelled && w.Name != v1alpha1.RootWorkspaceName && !r.tree.HubPolicy().RootOwnsUnlabelled:
		r.warn(at, "namespace %q exists, and its objects are in no workspace until it has the label %s=%s", home.Name, v1alpha1.WorkspaceLabel, w.Name)
	case !labelled && w.Name != v1alpha1.RootWorkspaceName:
		r.warn(at, "namespace %q exists, and its objects stay in root until it has the label %s=%s", home.Name, v1alpha1.WorkspaceLabel, w.Name)
	}
	return nil
}

func validateWorkspaceUpdate(old, w *v1alpha1.Workspace) field.ErrorList {
	errs := apivalidation.ValidateImmutableField(w.Spec.Path, old.Spec.Path, specPath.Child("path"))
	errs = append(errs, apivalidation.ValidateImmutableField(w.Spec.Namespace, old.Spec.Namespace, specPath.Child("namespace"))...)
	was, is := old.Annotations[v1alpha1.HubIDAnnotation], w.Annotations[v1alpha1.HubIDAnnotation]
	if w.Name == v1alpha1.RootWorkspaceName && was != "" && is != was {
		errs = append(errs, field.Invalid(field.NewPath("metadata", "annotations").Key(v1alpha1.HubIDAnnotation), is,
			fmt.Sprintf("must stay %q, the id by which the hub knows its copies on every target", was)))
	}
	was, is = old.Annotations[v1alpha1.HubKindAnnotation], w.Annotations[v1alpha1.HubKindAnnotation]
	if w.Name == v1alpha1.RootWorkspaceName && was != "" && is != was {
		errs = append(errs, field.Invalid(field.NewPath("metadata", "annotations").Key(v1alpha1.HubKindAnnotation), is,
			fmt.Sprintf("must stay %q; to change the kind of hub, restart the operator with --hub-kind", was)))
	}
	return errs
}

func reviewWorkspaceDeletion(ctx context.Context, r *review, w *v1alpha1.Workspace) error {
	if _, builtIn := workspace.BuiltIn()[w.Name]; builtIn {
		r.refuse(field.Forbidden(namePath, "a built-in workspace cannot be deleted"))
		return nil
	}
	if r.tree.ByName(w.Name) == nil {
		return nil // An older Workspace has its path or its home, so the children and objects there are that one's.
	}
	var children []string
	for _, child := range r.tree.Children(w.Spec.Path) {
		children = append(children, child.Name)
	}
	if len(children) > 0 {
		r.refuse(field.Forbidden(specPath.Child("path"), "first delete its child Workspaces: "+firstFew(children)))
	}
	for _, kind := range []string{"SyncTarget", "Placement"} {
		objects, err := r.hub.list(ctx, v1alpha1.GroupVersion.WithKind(kind), client.InNamespace(w.Spec.Namespace), client.Limit(maxNamed+1))
		if err != nil {
			return err
		}
		var names []string
		for i := range objects {
			names = append(names, objects[i].Name)
		}
		if len(names) > 0 {
			r.refuse(field.Forbidden(specPath.Child("namespace"), fmt.Sprintf("first delete the %ss in %q: %s", kind, w.Spec.Namespace, firstFew(names))))
		}
	}
	return nil
}

// maxNamed keeps a refusal to a line or two.
const maxNamed = 5

func firstFew(names []string) string {
	if len(names) > maxNamed {
		return strings.Join(names[:maxNamed], ", ") + " and more"
	}
	return strings.Join(names, ", ")
}
