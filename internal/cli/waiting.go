package cli

import (
	"errors"
	"time"
)

// pollInterval is how often a command that waits reads the hub.
const pollInterval = 250 * time.Millisecond

var errNegativeTimeout = errors.New("--timeout must not be negative")
