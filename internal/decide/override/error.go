package override

import (
	"fmt"
	"regexp"
)

// Error says why a rule cannot be applied to an object. It never quotes a Secret's data.
type Error struct {
	// Override is the Override's name, and Index the rule's place in spec.rules, from zero.
	Override string
	Index    int
	Cause    error
}

func (e *Error) Error() string {
	return fmt.Sprintf("Override %s: %v", RuleName(e.Override, e.Index), e.Cause)
}
func (e *Error) Unwrap() error { return e.Cause }

// RuleName names a rule for people, who count from one.
func RuleName(override string, index int) string { return fmt.Sprintf("%s rule %d", override, index+1) }

var errorText = regexp.MustCompile(`\bOverride (\S+) rule \d+: `)

// NameIn returns the name of the Override in a message that has an Error's text, or "".
func NameIn(message string) string {
	if found := errorText.FindStringSubmatch(message); found != nil {
		return found[1]
	}
	return ""
}
