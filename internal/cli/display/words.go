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
func Some(names []string) string { return AtMost(maxNamed, names) }

// AtMost is Some for another number of names.
func AtMost(most int, names []string) string {
	if len(names) > most {
		return fmt.Sprintf("%s and %d more", strings.Join(names[:most], ", "), len(names)-most)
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
