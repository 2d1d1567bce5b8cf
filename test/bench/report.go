package main

import (
	"encoding/json"
	"fmt"
	"io"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"text/tabwriter"
	"time"
)

// bound is how a figure must compare with its reach's limit.
type bound string

const (
	boundAtLeast bound = "at least"
	boundAtMost  bound = "at most"
	boundUnder   bound = "under"
)

// reach is what a figure should be.
type reach struct {
	Bound bound   `json:"bound"`
	Limit float64 `json:"limit"`
}

func atLeast(limit float64) *reach { return &reach{boundAtLeast, limit} }
func atMost(limit float64) *reach  { return &reach{boundAtMost, limit} }
func under(limit float64) *reach   { return &reach{boundUnder, limit} }

func (r *reach) metBy(value float64) bool {
	switch r.Bound {
	case boundAtLeast:
		return value >= r.Limit
	case boundAtMost:
		return value <= r.Limit
	}
	return value < r.Limit
}

// figure is one line of the report. A ratio is taken within each run, before the median is.
type figure struct {
	Measure string    `json:"measure"`
	Name    string    `json:"name"`
	Median  float64   `json:"median"`
	Runs    []float64 `json:"runs"`
	// Reach and Met are nil for a figure that only explains others.
	Reach *reach `json:"reach,omitempty"`
	Met   *bool  `json:"met,omitempty"`
}

// report gathers the figures, in the order in which they were first taken.
type report struct {
	progress io.Writer
	began    time.Time

	mu      sync.Mutex
	figures []*figure
}

func newReport(progress io.Writer) *report { return &report{progress: progress, began: time.Now()} }

func (r *report) say(format string, args ...any) {
	fmt.Fprintf(r.progress, "%6s  %s\n", time.Since(r.began).Round(time.Second), fmt.Sprintf(format, args...))
}

// record adds one run's value of a figure, whose reach may be nil.
func (r *report) record(measure, name string, value float64, wanted *reach) {
	r.mu.Lock()
	defer r.mu.Unlock()
	i := slices.IndexFunc(r.figures, func(f *figure) bool { return f.Measure == measure && f.Name == name })
	if i < 0 {
		i, r.figures = len(r.figures), append(r.figures, &figure{Measure: measure, Name: name, Reach: wanted})
	}
	f := r.figures[i]
	f.Runs = append(f.Runs, value)
	if f.Median = median(f.Runs); wanted != nil {
		f.Met = new(wanted.metBy(f.Median))
	}
}

func (r *report) print(w io.Writer) error {
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "MEASURE\tFIGURE\tMEDIAN\tREACH\tMET\tRUNS")
	for i, f := range r.figures {
		measure, wanted, met := f.Measure, "", ""
		if i > 0 && r.figures[i-1].Measure == measure {
			measure = ""
		}
		if f.Reach != nil {
			wanted, met = fmt.Sprintf("%s %g", f.Reach.Bound, f.Reach.Limit), "NO"
			if *f.Met {
				met = "yes"
			}
		}
		runs := make([]string, len(f.Runs))
		for j, value := range f.Runs {
			runs[j] = rounded(value)
		}
		fmt.Fprintf(table, "%s\t%s\t%s\t%s\t%s\t%s\n", measure, f.Name, rounded(f.Median), wanted, met, strings.Join(runs, " "))
	}
	return table.Flush()
}

func (r *report) save(path string) error {
	encoded, err := json.MarshalIndent(r.figures, "", "  ")
	if err != nil {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	return os.WriteFile(path, append(encoded, '\n'), 0o644)
}

// rounded keeps three digits, or all that are before the point.
func rounded(value float64) string {
	if math.Abs(value) >= 100 {
		return strconv.FormatFloat(value, 'f', 0, 64)
	}
	return strconv.FormatFloat(value, 'g', 3, 64)
}

func median(values []float64) float64 {
	sorted := slices.Sorted(slices.Values(values))
	return (sorted[(len(sorted)-1)/2] + sorted[len(sorted)/2]) / 2
}

// percentile returns the least of the values that p in a hundred do not exceed.
func percentile(values []float64, p int) float64 {
	return slices.Sorted(slices.Values(values))[(len(values)*p+99)/100-1]
}
