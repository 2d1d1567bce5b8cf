//go:build race

package start_test

// buildFlags give the program the race detector whenever the tests have it.
var buildFlags = []string{"-race"}
