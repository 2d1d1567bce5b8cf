// Package cli is the holdfast command.
package cli

import (
	"fmt"
	"os"

	"github.com/spf13/cobra"
	"sigs.k8s.io/controller-runtime/pkg/manager/signals"
)

// Main runs the command that the process was started with, and returns its exit code.
func Main() int {
	root := &cobra.Command{
		Use:           "holdfast",
		Short:         "Run Kubernetes objects from one API server on other clusters",
		SilenceUsage:  true,
		SilenceErrors: true,
	}
	if err := root.ExecuteContext(signals.SetupSignalHandler()); err != nil {
		fmt.Fprintln(os.Stderr, "holdfast:", err)
		return 1
	}
	return 0
}
