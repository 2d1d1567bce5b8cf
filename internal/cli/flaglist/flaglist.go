// Package flaglist parses the flags whose values are lists.
package flaglist

import (
	"fmt"
	"strings"
	"unicode"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
	"github.com/holdfast-dev/holdfast/internal/cli/distinct"
)

// Items returns the distinct items of a flag that may be repeated, and
// whose values are lists with commas, white space or both between the items.
func Items(values []string) []string {
	return distinct.Append(nil, strings.FieldsFunc(strings.Join(values, ","), func(r rune) bool { return r == ',' || unicode.IsSpace(r) })...)
}

// Exports reads the items of --apiexports.
func Exports(items []string) ([]v1alpha1.APIExportReference, error) {
	var exports []v1alpha1.APIExportReference
	for _, text := range items {
		cut := strings.LastIndex(text, ":")
		if cut == len(text)-1 {
			return nil, fmt.Errorf("--apiexports has %q: each must be NAME or PATH:NAME", text)
		}
		exports = append(exports, v1alpha1.APIExportReference{Path: text[:max(cut, 0)], Export: text[cut+1:]})
	}
	return exports, nil
}
