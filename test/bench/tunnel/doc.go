// Package bench holds benchmarks that need real API servers, and so the programs of `make assets`.
package bench
