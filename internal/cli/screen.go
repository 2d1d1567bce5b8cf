package cli

import (
	"io"
	"os"

	"golang.org/x/term"

	"github.com/holdfast-dev/holdfast/internal/cli/display"
)

// screen is where a command's output goes.
type screen struct {
	style display.Style
	// redraws is true for a terminal that can be cleared, and height is then its rows, if it says.
	redraws bool
	height  int
}

func screenOf(out io.Writer) screen {
	file, ok := out.(*os.File)
	if !ok || !term.IsTerminal(int(file.Fd())) || os.Getenv("TERM") == "dumb" {
		return screen{}
	}
	// A terminal that does not know its size gets lines of any length.
	width, height, _ := term.GetSize(int(file.Fd()))
	return screen{style: display.Style{Colour: os.Getenv("NO_COLOR") == "", Width: width}, redraws: true, height: height}
}
