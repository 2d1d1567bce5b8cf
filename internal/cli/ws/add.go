package ws

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/validation"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
	"github.com/holdfast-dev/holdfast/internal/cli/session"
)

func newAddCommand(s *session.Session) *cobra.Command {
	var move bool
	cmd := &cobra.Command{
		Use:   "add NAMESPACE",
		Short: "Put a namespace in the current workspace, and create it if it is missing",
		Args:  cobra.ExactArgs(1),
	}
	guard := s.AddStopGuard(cmd)
	cmd.RunE = onTree(s, func(ctx context.Context, n *navigator, args []string) error { return n.add(ctx, args[0], move, guard) })
	cmd.Flags().BoolVar(&move, "move", false, "Take the namespace even if it is labelled for another workspace, whose Placements then withdraw it")
	return cmd
}

func (n *navigator) add(ctx context.Context, name string, move bool, guard *session.StopGuard) error {
	if faults := validation.IsDNS1123Label(name); len(faults) > 0 {
		return fmt.Errorf("%q is not a namespace's name: %s", name, faults[0])
	}
	current, err := n.current(ctx)
	if err != nil {
		return err
	}
	var previous *v1alpha1.Workspace
	var result controllerutil.OperationResult
	write := func(hub client.Client) (err error) {
		_, result, err = session.Upsert(ctx, hub, client.ObjectKey{Name: name}, func(namespace *corev1.Namespace) error {
			previous = n.tree.Of(namespace)
			return n.label(namespace, current, move)
		})
		if err != nil {
			return fmt.Errorf("adding namespace %s: %w", name, err)
		}
		return nil
	}
	if permitted, err := guard.Permits(ctx, write); !permitted {
		return err
	}
	switch err := write(n.hub); {
	case err != nil:
		return err
	case result == controllerutil.OperationResultCreated:
		n.out.Say("Namespace %s created in workspace %s.", name, current.Spec.Path)
	case previous == current:
		n.out.Say("Namespace %s is already in workspace %s.", name, current.Spec.Path)
	case previous == nil:
		n.out.Say("Namespace %s added to workspace %s.", name, current.Spec.Path)
	default:
		n.out.Say("Namespace %s moved from workspace %s to %s.", name, previous.Spec.Path, current.Spec.Path)
	}
	if previous == nil && n.tree.HubPolicy().HasNodes {
		n.out.Say("Its new Pods run only on a target, and wait until a Placement gives it one.")
	}
	return nil
}

// label puts a namespace in a workspace, if it may be taken from where it is.
func (n *navigator) label(namespace *corev1.Namespace, into *v1alpha1.Workspace, move bool) error {
	switch home, previous := n.tree.ByHome(namespace.Name), n.tree.Of(namespace); {
	case namespace.DeletionTimestamp != nil:
		return session.ErrBeingDeleted
	case home != nil && home != into:
		return fmt.Errorf("it is the home of workspace %s", home.Spec.Path)
	case !move && previous != nil && previous != into && metav1.HasLabel(namespace.ObjectMeta, v1alpha1.WorkspaceLabel):
		return fmt.Errorf("it belongs to workspace %s, whose Placements would withdraw it from their targets; give --move to take it", previous.Spec.Path)
	}
	metav1.SetMetaDataLabel(&namespace.ObjectMeta, v1alpha1.WorkspaceLabel, into.Name)
	return nil
}
