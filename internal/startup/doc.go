// Package startup gives back the memory that a process needed only in order to start.
package startup
