//go:build !linux

package startup

import "runtime/debug"

// Shed gives back the memory that the process used only while it started.
func Shed() { debug.FreeOSMemory() }
