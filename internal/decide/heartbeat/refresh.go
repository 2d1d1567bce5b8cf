package heartbeat

import (
	"time"
)

// RefreshPeriod is how often a healthy target's status is brought up to date.
const RefreshPeriod = 5 * time.Minute
