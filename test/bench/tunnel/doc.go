// Package tunnel compares the agent's tunnel with a direct connection. It needs the programs of `make assets`.
package tunnel
