// Package wait is `holdfast wait`, which blocks until a newly installed hub can be used.
package wait

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/util/wait"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
	"github.com/holdfast-dev/holdfast/internal/cli/session"
	"github.com/holdfast-dev/holdfast/internal/serve/admission"
)

// NewCommand returns `wait`.
func NewCommand() *cobra.Command {
	var timeout time.Duration
	cmd := &cobra.Command{
		Use:   "wait",
		Short: "Wait until a newly installed hub takes Holdfast's kinds",
		Long: `Wait until the hub calls the webhooks, and has its built-in workspaces. The
operator's pods are ready a moment earlier, since the hub can call them only then.
It asks by a dry run, so you need the right to create a Workspace.`,
		Args: cobra.NoArgs,
	}
	cmd.Flags().DurationVar(&timeout, "timeout", 5*time.Minute, "How long to wait")
	s := session.New(cmd)
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		if timeout <= 0 {
			return errors.New("--timeout must be more than 0")
		}
		hub, err := s.Client()
		if err != nil {
			return err
		}
		var cause error
		if err := wait.PollUntilContextTimeout(cmd.Context(), session.PollInterval, timeout, true, func(ctx context.Context) (bool, error) {
			err := checkReady(ctx, hub)
			if ctx.Err() == nil || cause == nil {
				cause = err
			}
			return err == nil, nil
		}); err != nil {
			return fmt.Errorf("the hub is not ready: %w", cause)
		}
		s.Printer().Say("The hub is ready.")
		return nil
	}
	return cmd
}

func checkReady(ctx context.Context, hub client.Client) error {
	if err := admission.Ready(ctx, hub); err != nil {
		return err
	}
	// The operator makes this export after both built-in Workspaces, so it stands for all three.
	export := client.ObjectKey{Namespace: v1alpha1.ComputeNamespace, Name: v1alpha1.KubernetesExportName}
	if err := hub.Get(ctx, export, &v1alpha1.APIExport{}); err != nil {
		return fmt.Errorf("looking for the built-in workspaces: %w", err)
	}
	return nil
}
