package display_test

import (
	"testing"

	"github.com/holdfast-dev/holdfast/internal/cli/display"
)

func TestTable(t *testing.T) {
	const long = "one two three four five six seven eight nine"
	for name, c := range map[string]struct {
		style display.Style
		last  string
		want  string
	}{
		"a pipe gets no escape and no wrapping": {display.Style{}, long, "ok     " + long + "\nSTOP   x\n"},
		"colour does not count as width":        {display.Style{Colour: true}, "a", "\x1b[32mok\x1b[0m     a\nSTOP   x\n"},
		"the last column wraps within itself":   {display.Style{Width: 40}, long, "ok     one two three four five six seven\n       eight nine\nSTOP   x\n"},
		"a target cannot move the cursor":       {display.Style{}, "a\x1b[2J\nb", "ok     a [2J b\nSTOP   x\n"},
	} {
		rows := [][]display.Cell{{{Text: "ok", Tone: display.Good}, {Text: c.last}}, {{Text: "STOP"}, {Text: "x"}}}
		if got := c.style.Table(rows); got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

func TestGrid(t *testing.T) {
	rows := [][]display.Cell{{{Text: "NAME"}, {Text: "A"}, {Text: "B"}}, {{Text: "x"}, {Text: "one"}, {Text: "two"}}}
	const wide, split = "NAME   A     B\nx      one   two\n", "NAME  A\nx     one\nNAME"
	for width, want := range map[int]string{
		0: wide, 16: wide, 15: "NAME  A    B\nx     one  two\n", 13: split + "   B\nx      two\n", 1: split + "  B\nx     two\n",
	} {
		if got := (display.Style{Width: width}).Grid(rows); got != want {
			t.Errorf("at width %d: got %q, want %q", width, got, want)
		}
	}
}
