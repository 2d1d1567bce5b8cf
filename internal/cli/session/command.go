package session

import (
	"fmt"

	"github.com/spf13/cobra"
)

// NewGroup returns a command that only holds others. Left to itself, cobra would
// answer a mistyped subcommand with help and success.
func NewGroup(use, short string, commands ...*cobra.Command) *cobra.Command {
	group := &cobra.Command{
		Use:   use,
		Short: short,
		Args:  cobra.NoArgs,
		RunE:  func(cmd *cobra.Command, _ []string) error { return cmd.Help() },
	}
	group.AddCommand(commands...)
	return group
}

// ExitCode is an error that ends the process with that code and prints nothing.
// A command returns it after it has printed its own result.
type ExitCode int

func (c ExitCode) Error() string { return fmt.Sprintf("exit code %d", int(c)) }
