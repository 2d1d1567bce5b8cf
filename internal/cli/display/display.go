// Package display lays text out for a terminal or a pipe.
package display

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Tone is what a piece of text means to its reader.
type Tone string

// The tones, as the parameters of their escape sequences.
const (
	Plain   Tone = ""
	Heading Tone = "1"
	Bad     Tone = "31"
	Good    Tone = "32"
	Caution Tone = "33"
)

// Style is what the reader's device can show. Its zero value suits a pipe.
type Style struct {
	Colour bool
	// Width is the column at which prose is wrapped, or 0 for none.
	Width int
}

// Cell is one entry of a table.
type Cell struct {
	Text string
	Tone Tone
}

const (
	gap = 3
	// tightGap still sets apart cells that have a space in them.
	tightGap = 2
	// minProse is the narrowest column that is worth wrapping into.
	minProse = 30
)

// Paint returns text in a tone. Much of what is shown was written by a target,
// so nothing in it may move the cursor or start a line.
func (s Style) Paint(tone Tone, text string) string {
	text = strings.Map(func(r rune) rune {
		if unicode.IsPrint(r) {
			return r
		}
		return ' '
	}, text)
	if !s.Colour || tone == Plain || text == "" {
		return text
	}
	return "\x1b[" + string(tone) + "m" + text + "\x1b[0m"
}

// Table aligns rows of equal length, and wraps the last column within itself.
func (s Style) Table(rows [][]Cell) string {
	if len(rows) == 0 {
		return ""
	}
	return s.align(rows, gap)
}

// Grid aligns rows of short cells, of which there must be one. Where they are wider than
// the device, the columns that do not fit follow below, beside the first column again.
func (s Style) Grid(rows [][]Cell) string {
	if s.Width == 0 || fitting(rows, gap, s.Width) == len(rows[0]) {
		return s.align(rows, gap)
	}
	n := max(2, fitting(rows, tightGap, s.Width))
	if n >= len(rows[0]) {
		return s.align(rows, tightGap)
	}
	var left, right [][]Cell
	for _, row := range rows {
		left, right = append(left, row[:n]), append(right, slices.Concat(row[:1], row[n:]))
	}
	return s.align(left, tightGap) + s.Grid(right)
}

// fitting returns how many columns fit a width.
func fitting(rows [][]Cell, between, width int) int {
	for i := range rows[0] {
		if width -= widthOf(rows, i); width < 0 {
			return i
		}
		width -= between
	}
	return len(rows[0])
}

func widthOf(rows [][]Cell, column int) (width int) {
	for _, row := range rows {
		width = max(width, utf8.RuneCountInString(row[column].Text))
	}
	return width
}

func (s Style) align(rows [][]Cell, between int) string {
	last := len(rows[0]) - 1
	widths, indent := make([]int, last), 0
	for i := range widths {
		widths[i] = widthOf(rows, i) + between
		indent += widths[i]
	}
	var table strings.Builder
	for _, row := range rows {
		var lead strings.Builder
		for i, cell := range row[:last] {
			lead.WriteString(s.Paint(cell.Tone, cell.Text) + strings.Repeat(" ", widths[i]-utf8.RuneCountInString(cell.Text)))
		}
		start := lead.String()
		for _, line := range s.wrap(row[last].Text, indent) {
			table.WriteString(strings.TrimRight(start+s.Paint(row[last].Tone, line), " ") + "\n")
			start = strings.Repeat(" ", indent)
		}
	}
	return table.String()
}

// Prose returns text as indented lines.
func (s Style) Prose(indent int, tone Tone, text string) string {
	var prose strings.Builder
	for _, line := range s.wrap(text, indent) {
		prose.WriteString(strings.Repeat(" ", indent) + s.Paint(tone, line) + "\n")
	}
	return prose.String()
}

func (s Style) wrap(text string, indent int) []string {
	room := s.Width - indent
	if room < minProse {
		return []string{text}
	}
	lines := []string{""}
	for _, word := range strings.Fields(text) {
		switch line := &lines[len(lines)-1]; {
		case *line == "":
			*line = word
		case utf8.RuneCountInString(*line+" "+word) <= room:
			*line += " " + word
		default:
			lines = append(lines, word)
		}
	}
	return lines
}
