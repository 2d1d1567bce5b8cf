// Package distinct builds lists that keep their order and hold each item once.
package distinct

import "slices"

// Append appends the items that the list does not have yet.
func Append[T comparable](list []T, items ...T) []T {
	for _, item := range items {
		if !slices.Contains(list, item) {
			list = append(list, item)
		}
	}
	return list
}
