// Package metrics defines and serves the operator's Prometheus metrics. No label
// names an object or a namespace, so only the number of targets adds series.
package metrics

import (
	"slices"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	ctrlmetrics "sigs.k8s.io/controller-runtime/pkg/metrics"

	"github.com/holdfast-dev/holdfast/internal/decide/retention"
)

// Type is a metric's type in Prometheus.
type Type string

// The types in use.
const (
	Counter   Type = "counter"
	Gauge     Type = "gauge"
	Histogram Type = "histogram"
)

// Definition is what the reference says of a metric.
type Definition struct {
	Name   string
	Type   Type
	Labels []string
	Help   string
}

// Cause says roughly why an object could not be synced.
type Cause string

// The causes.
const (
	Unauthorized Cause = "Unauthorized"
	Refused      Cause = "Refused"
	Unreachable  Cause = "Unreachable"
	OtherCause   Cause = "Other"
)

var (
	syncDelay = Definition{"holdfast_sync_delay_seconds", Histogram, nil,
		"Time from seeing an original made or changed on the hub until a target has taken the write of its copy."}
	syncFailures = Definition{"holdfast_sync_failures_total", Counter, []string{"cause"},
		"Failed attempts to sync an object. The cause is Unauthorized (by RBAC), Refused (by validation, admission or quota), Unreachable or Other."}
	deletes = Definition{"holdfast_target_deletes_total", Counter, []string{"reason"},
		"Objects deleted on targets, by the reason of the verdict."}

	// The last buckets are for changes that waited for a target to return.
	delayBuckets = []float64{.01, .025, .05, .1, .25, .5, 1, 2.5, 5, 10, 30, 60, 300, 1800}

	syncDelays    = prometheus.NewHistogram(prometheus.HistogramOpts{Name: syncDelay.Name, Help: syncDelay.Help, Buckets: delayBuckets})
	failureCounts = syncFailures.counter()
	deleteCounts  = deletes.counter()
)

func init() {
	ctrlmetrics.Registry.MustRegister(syncDelays, failureCounts, deleteCounts)
	// Prometheus sees no increase in a series that begins at 1.
	for _, cause := range []Cause{Unauthorized, Refused, Unreachable, OtherCause} {
		failureCounts.WithLabelValues(string(cause))
	}
	for _, reason := range retention.DeleteReasons() {
		deleteCounts.WithLabelValues(string(reason))
	}
}

func (d Definition) counter() *prometheus.CounterVec {
	return prometheus.NewCounterVec(prometheus.CounterOpts{Name: d.Name, Help: d.Help}, d.Labels)
}

// OfEachReplica lists the metrics that count a replica's own work.
func OfEachReplica() []Definition { return []Definition{syncDelay, syncFailures, deletes} }

// OfTheLeader lists those that describe the whole hub.
func OfTheLeader() []Definition { return slices.Clone(fleetMetrics) }

// Synced records how long a change took to reach a target.
func Synced(delay time.Duration) { syncDelays.Observe(delay.Seconds()) }

// SyncFailed counts a failed attempt.
func SyncFailed(cause Cause) { failureCounts.WithLabelValues(string(cause)).Inc() }

// Deleted counts a delete on a target.
func Deleted(reason retention.Reason) { deleteCounts.WithLabelValues(string(reason)).Inc() }
