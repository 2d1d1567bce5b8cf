package docs_test

import (
	"regexp"
	"strings"
	"testing"

	"github.com/holdfast-dev/holdfast/internal/cli"
)

var (
	// An invocation begins a line or follows a pipe or a list's operator, and ends at the next, a redirection or a comment.
	invocation   = regexp.MustCompile(`(?m)(?:^|[|;&])\s*(?:bin/|kubectl )?holdfast +([^|;&<>#\n]+)`)
	substitution = regexp.MustCompile(`\$\([^)]*\)`)
	word         = regexp.MustCompile(`(?:"[^"]*"|'[^']*'|\S)+`)
)

func invocations(script string) []string {
	script = substitution.ReplaceAllString(strings.ReplaceAll(script, "\\\n", " "), "value")
	var lines []string
	for _, match := range invocation.FindAllStringSubmatch(script, -1) {
		lines = append(lines, match[1])
	}
	return lines
}

// parse does what holdfast would with its arguments, short of running the command.
func parse(line string) error {
	root := cli.NewCommand()
	root.InitDefaultCompletionCmd()
	cmd, args, err := root.Find(word.FindAllString(line, -1))
	if err != nil {
		return err
	}
	cmd.InitDefaultHelpFlag()
	cmd.InitDefaultVersionFlag()
	if err := cmd.ParseFlags(args); err != nil || cmd.Flags().Changed("help") {
		return err
	}
	return cmd.ValidateArgs(cmd.Flags().Args())
}

func TestCommandLinesParse(t *testing.T) {
	var seen int
	for _, path := range manual(t) {
		for _, line := range invocations(read(t, path).code) {
			seen++
			if err := parse(line); err != nil {
				t.Errorf("%s shows \"holdfast %s\": %v", path, line, err)
			}
		}
	}
	if seen == 0 {
		t.Error("the manual shows no command")
	}
}

func TestWrongCommandLinesAreFound(t *testing.T) {
	for _, script := range []string{
		"holdfast begin",
		"bin/holdfast workload snyc east",
		"kubectl holdfast bind compute root \\\n  --no-such-flag",
		"true && holdfast workload drain # no target",
	} {
		if lines := invocations(script); len(lines) != 1 || parse(lines[0]) == nil {
			t.Errorf("%q passes, as %q", script, lines)
		}
	}
}
