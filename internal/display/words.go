package display

import (
	"fmt"
	"strings"
)

// maxNamed keeps a sentence to a line or two.
const maxNamed = 3

// Count returns "1 target" or "2 targets".
func Count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprintf("%d %s", n, noun)
}

// Some lists the first names, and counts the others.
func Some(names []string) string {
	if len(names) > maxNamed {
		return fmt.Sprintf("%s and %d more", strings.Join(names[:maxNamed], ", "), len(names)-maxNamed)
	}
	return strings.Join(names, ", ")
}

// Sentence ends a message that somebody else wrote with a full stop.
func Sentence(message string) string {
	if message = strings.TrimRight(message, ".: \n"); message == "" {
		return ""
	}
	return message + "."
}
