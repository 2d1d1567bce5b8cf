package ws

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
	"github.com/holdfast-dev/holdfast/internal/cli/distinct"
	"github.com/holdfast-dev/holdfast/internal/cli/flaglist"
	"github.com/holdfast-dev/holdfast/internal/cli/session"
	"github.com/holdfast-dev/holdfast/internal/decide/workspace"
)

// createAttempts allows for other users who take the chosen name or path between our read and our write.
const createAttempts = 5

type createFlags struct {
	enter   bool
	groups  []string
	timeout time.Duration
}

func newCreateCommand(s *session.Session) *cobra.Command {
	var flags createFlags
	cmd := &cobra.Command{
		Use:   "create NAME",
		Short: "Create a child of the current workspace",
		Long: `Create a child of the current workspace, and wait until it is ready.

The names of Workspaces and of their home namespaces are shared by the whole hub.
If NAME is taken as either, the child still has NAME in its path, and gets another
name and home. An existing namespace never becomes its home.`,
		Example: "  holdfast ws create mycompute --enter --publish-api-groups cert-manager.io",
		Args:    cobra.ExactArgs(1),
		RunE:    onTree(s, func(ctx context.Context, n *navigator, args []string) error { return n.create(ctx, args[0], flags) }),
	}
	cmd.Flags().BoolVar(&flags.enter, "enter", false, "Enter the workspace once it is ready")
	cmd.Flags().StringArrayVar(&flags.groups, "publish-api-groups", nil, "API groups whose CRDs its targets may install on the hub, or *; a rerun adds to them")
	cmd.Flags().DurationVar(&flags.timeout, "timeout", time.Minute, "How long to wait for the workspace to be ready; 0 does not wait")
	return cmd
}

func (f createFlags) check(name string) error {
	if f.timeout < 0 {
		return session.ErrNegativeTimeout
	}
	for _, group := range flaglist.Items(f.groups) {
		switch {
		case group == v1alpha1.GroupName:
			return fmt.Errorf("--publish-api-groups has %q: Holdfast's own group is never published", group)
		case group != v1alpha1.AllAPIGroups && (!strings.Contains(group, ".") || len(validation.IsDNS1123Subdomain(group)) > 0):
			return fmt.Errorf(`--publish-api-groups has %q: each must be "*" alone, or a CRD's group without a version, such as cert-manager.io`, group)
		}
	}
	if err := workspace.CheckSegment(name); err != nil {
		return fmt.Errorf("cannot create the workspace: %w", err)
	}
	return nil
}

func (n *navigator) create(ctx context.Context, name string, flags createFlags) error {
	if err := flags.check(name); err != nil {
		return err
	}
	current, err := n.current(ctx)
	if err != nil {
		return err
	}
	path := workspace.Child(current.Spec.Path, name)
	if flags.enter {
		if _, _, err := n.contextInUse(); err != nil {
			return err
		}
		// After a first run with --enter the current workspace is the child itself. A rerun
		// must not create another child of the same name inside it.
		if workspace.Base(current.Spec.Path) == name {
			path = current.Spec.Path
		}
	}
	child, err := n.ensure(ctx, current, path, flaglist.Items(flags.groups))
	if err != nil {
		return err
	}
	if flags.timeout > 0 {
		if err := awaitWorkspace(ctx, n.hub, child, flags.timeout); err != nil {
			return err
		}
	}
	if flags.enter {
		return n.enter(child)
	}
	return nil
}

// ensure returns the Workspace at path, which it creates under parent if need be.
func (n *navigator) ensure(ctx context.Context, parent *v1alpha1.Workspace, path string, groups []string) (*v1alpha1.Workspace, error) {
	for attempt := 1; ; attempt++ {
		if existing := n.tree.ByPath(path); existing != nil {
			return n.addGroups(ctx, existing, groups)
		}
		child, err := n.createChild(ctx, parent, path, groups)
		if attempt == createAttempts || (!apierrors.IsAlreadyExists(err) && !apierrors.IsInvalid(err)) {
			return child, err
		}
		if n.tree, err = session.ReadTree(ctx, n.hub); err != nil {
			return nil, err
		}
	}
}

func (n *navigator) createChild(ctx context.Context, parent *v1alpha1.Workspace, path string, groups []string) (*v1alpha1.Workspace, error) {
	if err := n.tree.CheckNewPath(field.NewPath("path"), path); err != nil {
		return nil, fmt.Errorf("cannot create the workspace: %w", err)
	}
	var namespaces metav1.PartialObjectMetadataList
	namespaces.SetGroupVersionKind(corev1.SchemeGroupVersion.WithKind("NamespaceList"))
	if err := n.hub.List(ctx, &namespaces); err != nil {
		return nil, fmt.Errorf("looking for a free home namespace: %w", err)
	}
	name, obstacle := n.tree.FreeName(parent, workspace.Base(path), namespaces.Items)
	child := &v1alpha1.Workspace{
		ObjectMeta: metav1.ObjectMeta{Name: name},
		Spec:       v1alpha1.WorkspaceSpec{Path: path, Namespace: name, PublishAPIGroups: groups},
	}
	if err := n.hub.Create(ctx, child); err != nil {
		return nil, fmt.Errorf("creating workspace %s: %w", path, err)
	}
	n.out.Say("Workspace %s created.", path)
	if obstacle != "" {
		n.out.Say("Its Workspace object and its home namespace are named %s, because %s.", name, obstacle)
	}
	return child, nil
}

func (n *navigator) addGroups(ctx context.Context, existing *v1alpha1.Workspace, groups []string) (*v1alpha1.Workspace, error) {
	path := existing.Spec.Path
	w, result, err := session.Upsert(ctx, n.hub, client.ObjectKeyFromObject(existing), func(w *v1alpha1.Workspace) error {
		if w.UID != existing.UID || w.DeletionTimestamp != nil {
			return session.ErrBeingDeleted
		}
		w.Spec.PublishAPIGroups = distinct.Append(w.Spec.PublishAPIGroups, groups...)
		return nil
	})
	if err != nil {
		return nil, fmt.Errorf("writing workspace %s: %w", path, err)
	}
	n.out.Say("Workspace %s exists already.", path)
	if result == controllerutil.OperationResultUpdated {
		n.out.Say("It now publishes %s.", strings.Join(w.Spec.PublishAPIGroups, ", "))
	}
	return w, nil
}

func awaitWorkspace(ctx context.Context, hub client.Client, w *v1alpha1.Workspace, timeout time.Duration) error {
	return session.AwaitReady(ctx, hub, "Workspace", w, timeout, func() (bool, string, error) {
		if w.Status.ObservedGeneration != w.Generation {
			return false, "", nil
		}
		why := session.ReadyMessage(w.Status.Conditions)
		if meta.IsStatusConditionTrue(w.Status.Conditions, v1alpha1.ConditionStalled) {
			return false, why, errors.New(why)
		}
		return meta.IsStatusConditionTrue(w.Status.Conditions, v1alpha1.ConditionReady), why, nil
	})
}
