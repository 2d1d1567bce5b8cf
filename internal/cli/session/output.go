package session

import (
	"fmt"
	"io"
	"os"

	"golang.org/x/term"

	"github.com/holdfast-dev/holdfast/internal/cli/display"
)

// Printer writes a command's messages.
type Printer struct {
	Out, Err io.Writer
}

// Say prints one line of the result.
func (p Printer) Say(format string, args ...any) { fmt.Fprintf(p.Out, format+"\n", args...) }

// Warn prints one warning.
func (p Printer) Warn(format string, args ...any) {
	fmt.Fprintf(p.Err, "Warning: "+format+"\n", args...)
}

// Screen is what the device behind a command's output can do. Its zero value describes a pipe.
type Screen struct {
	Style display.Style
	// Redraws is true for a terminal that can be cleared.
	Redraws bool
	// Height is the terminal's number of rows, or 0 if that is not known.
	Height int
}

// Screen describes the device behind Out as it is now: a terminal may be resized.
func (p Printer) Screen() Screen {
	file, ok := p.Out.(*os.File)
	if !ok || !term.IsTerminal(int(file.Fd())) || os.Getenv("TERM") == "dumb" {
		return Screen{}
	}
	// If the size cannot be read, the width is 0, and lines are not wrapped.
	width, height, _ := term.GetSize(int(file.Fd()))
	return Screen{Style: display.Style{Colour: os.Getenv("NO_COLOR") == "", Width: width}, Redraws: true, Height: height}
}
