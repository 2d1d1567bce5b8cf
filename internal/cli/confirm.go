package cli

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"
)

var errNotConfirmed = errors.New("not confirmed: answer yes, or give --yes")

// confirmation asks the user before a step that cannot be undone.
type confirmation struct {
	cmd *cobra.Command
	yes bool
	// answers lasts from one question to the next, because it reads ahead.
	answers *bufio.Scanner
}

func addConfirmation(cmd *cobra.Command) *confirmation {
	c := &confirmation{cmd: cmd}
	cmd.Flags().BoolVarP(&c.yes, "yes", "y", false, "Do not ask")
	return c
}

// ask returns nil only for a yes.
func (c *confirmation) ask(ctx context.Context, question string) error {
	if c.yes {
		return nil
	}
	if c.answers == nil {
		c.answers = bufio.NewScanner(c.cmd.InOrStdin())
	}
	fmt.Fprintf(c.cmd.ErrOrStderr(), "%s [y/N] ", question)
	// Ctrl-C ends ctx, but not a read of the terminal.
	answered := make(chan bool, 1)
	go func() { answered <- c.answers.Scan() }()
	select {
	case <-ctx.Done():
	case ok := <-answered:
		if answer := strings.ToLower(strings.TrimSpace(c.answers.Text())); ok && (answer == "y" || answer == "yes") {
			return nil
		} else if ok {
			return errNotConfirmed
		}
	}
	fmt.Fprintln(c.cmd.ErrOrStderr())
	return errNotConfirmed
}
