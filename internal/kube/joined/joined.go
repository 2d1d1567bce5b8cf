// Package joined looks at the parts of an error that errors.Join has made.
package joined

import (
	"errors"
	"slices"
)

// Without returns err without the parts that match, or nil if all do.
//
// errors.Is and apierrors.IsConflict are true for a joined error if they are for one of its parts. Code that
// passes over routine errors by such a test would pass over the real ones that are joined to them.
func Without(err error, matches func(error) bool) error {
	for inner := err; inner != nil; inner = errors.Unwrap(inner) {
		if several, ok := inner.(interface{ Unwrap() []error }); ok {
			var rest []error
			for _, part := range several.Unwrap() {
				rest = append(rest, Without(part, matches))
			}
			if slices.EqualFunc(several.Unwrap(), rest, func(part, kept error) bool { return errors.Is(kept, part) }) {
				return err // Nothing was taken out, so it keeps the words that it was wrapped in.
			}
			return errors.Join(rest...)
		}
	}
	if err != nil && matches(err) {
		return nil
	}
	return err
}
