//go:build !race

package start_test

var buildFlags []string
