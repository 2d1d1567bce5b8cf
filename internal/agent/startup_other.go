//go:build !linux

package agent

import "runtime/debug"

// ShedStartup gives back the memory that the process used only while it started.
func ShedStartup() { debug.FreeOSMemory() }
