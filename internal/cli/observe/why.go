package observe

import (
	"errors"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"github.com/holdfast-dev/holdfast/internal/cli/diagnosis"
	"github.com/holdfast-dev/holdfast/internal/cli/session"
)

// verdictCodes are the exit codes. Well has none, and 1 means that the command itself failed.
var verdictCodes = map[diagnosis.Verdict]error{diagnosis.Blocked: session.ExitCode(2), diagnosis.Waiting: session.ExitCode(3), diagnosis.Unknown: session.ExitCode(4)}

// NewWhyCommand returns `why`.
func NewWhyCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "why KIND/NAME",
		Short: "Say where an object runs, or why it does not and what to run",
		Long: `Follow an object from its workspace to its copy, and end with the cause and what
to run. It reads only the hub, and changes nothing.

The exit code is 0 if all is well, 2 if something stops the object, 3 if it is on
its way, 4 if what you may read does not tell, and 1 if the command itself failed.`,
		Example: "  holdfast why deploy/web -n shop\n  holdfast why pod web-0",
	}
	s := session.New(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		kind, name, err := parseSubject(args)
		if err != nil {
			return err
		}
		hub, err := s.Client()
		if err != nil {
			return err
		}
		object, resource, err := fetch(cmd.Context(), s, kind, name)
		if err != nil {
			return err
		}
		snapshot, err := readSnapshot(cmd.Context(), hub, object, resource)
		if err != nil {
			return err
		}
		report, out := diagnosis.Diagnose(snapshot), s.Printer()
		if _, err := io.WriteString(out.Out, report.Text(out.Screen().Style, s.HubFlags())); err != nil {
			return err
		}
		return verdictCodes[report.Verdict]
	}
	return cmd
}

func parseSubject(args []string) (kind, name string, err error) {
	parts := strings.Split(strings.Join(args, "/"), "/")
	if len(parts) != 2 || parts[0] == "" || parts[1] == "" {
		return "", "", errors.New("name one object, as KIND/NAME or KIND NAME, such as deploy/web")
	}
	return parts[0], parts[1], nil
}
