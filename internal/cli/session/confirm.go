package session

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"
)

var errNotConfirmed = errors.New("not confirmed: answer yes, or give --yes")

// Confirmation asks the user before a step that cannot be undone.
type Confirmation struct {
	cmd *cobra.Command
	yes bool
	// answers is kept between questions: a Scanner buffers its input, so a new
	// one would lose answers that were piped in.
	answers *bufio.Scanner
}

// AddConfirmation gives cmd the flag --yes, which skips the questions.
func AddConfirmation(cmd *cobra.Command) *Confirmation {
	c := &Confirmation{cmd: cmd}
	cmd.Flags().BoolVarP(&c.yes, "yes", "y", false, "Do not ask")
	return c
}

// Ask prints the question, and returns nil only if the answer is yes.
func (c *Confirmation) Ask(ctx context.Context, question string) error {
	if c.yes {
		return nil
	}
	if c.answers == nil {
		c.answers = bufio.NewScanner(c.cmd.InOrStdin())
	}
	fmt.Fprintf(c.cmd.ErrOrStderr(), "%s [y/N] ", question)
	// Ctrl-C cancels ctx but does not interrupt a read, so the read runs on its own.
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
