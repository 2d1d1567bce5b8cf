// Package cli is the holdfast command.
package cli

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime/debug"
	"strings"

	"github.com/spf13/cobra"
	"sigs.k8s.io/controller-runtime/pkg/manager/signals"
)

// version is set by the linker in `make build`.
var version string

// Main runs the command that the process was started with, and returns its exit code.
func Main() int {
	root := NewCommand()
	if strings.HasPrefix(filepath.Base(os.Args[0]), "kubectl-") {
		root.Annotations = map[string]string{cobra.CommandDisplayNameAnnotation: "kubectl holdfast"}
	}
	if err := root.ExecuteContext(signals.SetupSignalHandler()); err != nil {
		if code, said := errors.AsType[exitCode](err); said {
			return int(code)
		}
		fmt.Fprintln(os.Stderr, "holdfast:", err)
		return 1
	}
	return 0
}

// NewCommand returns the root command, with all others under it.
func NewCommand() *cobra.Command {
	root := &cobra.Command{
		Use:           "holdfast",
		Short:         "Run Kubernetes objects from one API server on other clusters",
		Version:       buildVersion(),
		SilenceUsage:  true,
		SilenceErrors: true,
	}
	root.AddCommand(
		newStartCommand(),
		newOperatorCommand(),
		newAgentCommand(),
		newWorkspaceCommand(),
		newBindCommand(),
		newWorkloadCommand(),
		newStatusCommand(),
		newWhyCommand(),
		newConvertCommand(),
		newWaitCommand(),
		newUninstallCommand(),
		newDemoCommand(),
	)
	return root
}

// newGroup returns a command that only holds others. Left to itself, cobra would
// answer a mistyped subcommand with help and success.
func newGroup(use, short string, commands ...*cobra.Command) *cobra.Command {
	group := &cobra.Command{
		Use:   use,
		Short: short,
		Args:  cobra.NoArgs,
		RunE:  func(cmd *cobra.Command, _ []string) error { return cmd.Help() },
	}
	group.AddCommand(commands...)
	return group
}

func buildVersion() string {
	if version != "" {
		return version
	}
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" {
		return info.Main.Version
	}
	return "unknown"
}
