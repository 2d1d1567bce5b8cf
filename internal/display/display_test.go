package display_test

import (
	"testing"

	"github.com/holdfast-dev/holdfast/internal/display"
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
