package convert

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/holdfast-dev/holdfast/internal/cli/manifests"
)

// NewCommand returns `convert`.
func NewCommand() *cobra.Command {
	var files []string
	cmd := &cobra.Command{
		Use:   "convert -f FILE",
		Short: "Rewrite kcp v0.10 and v0.11 manifests for Holdfast",
		Long: fmt.Sprintf(`Rewrite kcp's SyncTargets, APIExports, and Placements with their Locations, to standard output.

Other objects pass through unchanged, and what cannot be carried over is named on standard error.
No namespace is set, and no cluster is contacted. The input is YAML or JSON, of at most %d MiB in
all. If any of it fails, nothing is written.`, manifests.MaxBytes>>20),
		Example: "  holdfast convert -f placements.yaml -f locations.yaml | kubectl apply -n HOME_NAMESPACE -f -",
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) > 0 || len(files) == 0 {
				return errors.New("name each file with -f FILE, or standard input with -f -")
			}
			return nil
		},
		RunE: func(cmd *cobra.Command, _ []string) error { return runConvert(cmd, files) },
	}
	cmd.Flags().StringArrayVarP(&files, "filename", "f", nil, "A file to convert, or - for standard input. May be repeated")
	return cmd
}

func runConvert(cmd *cobra.Command, files []string) error {
	var result Result
	done := make(chan error, 1)
	// Ctrl-C cancels the context but does not interrupt a read, so the read runs on its own.
	go func() {
		inputs, err := manifests.Read(files, cmd.InOrStdin())
		if err == nil {
			result, err = Manifests(inputs...)
		}
		done <- err
	}()
	select {
	case <-cmd.Context().Done():
		return errors.New("interrupted; nothing was written")
	case err := <-done:
		if err != nil {
			return err
		}
	}
	for _, warning := range result.Warnings {
		fmt.Fprintf(cmd.ErrOrStderr(), "Warning: %s.\n", warning)
	}
	_, err := cmd.OutOrStdout().Write(result.Manifest)
	return err
}
