package main

import (
	"bytes"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/prometheus/common/expfmt"
	"github.com/prometheus/common/model"
)

// request is a class of requests, as an API server counts them. Its resource has any subresource, and is empty for a path like /version.
type request struct{ verb, resource string }

func (r request) isWrite() bool {
	// A review is a question, though it is sent as a create.
	return slices.Contains([]string{"POST", "PUT", "PATCH", "APPLY", "DELETE", "DELETECOLLECTION"}, r.verb) && !strings.HasSuffix(r.resource, "reviews")
}

func (r request) isRead() bool { return r.resource != "" && (r.verb == "GET" || r.verb == "LIST") }

// counts holds the requests that a server has answered.
type counts map[request]int

func (c counts) since(before counts) counts {
	more := counts{}
	for r, n := range c {
		if n > before[r] {
			more[r] = n - before[r]
		}
	}
	return more
}

func (c counts) only(keep func(request) bool) counts {
	kept := maps.Clone(c)
	maps.DeleteFunc(kept, func(r request, _ int) bool { return !keep(r) })
	return kept
}

// writesBut returns the writes to all but those resources.
func (c counts) writesBut(resources ...string) counts {
	return c.only(func(r request) bool { return r.isWrite() && !slices.Contains(resources, r.resource) })
}

func (c counts) total() float64 {
	total := 0
	for _, n := range c {
		total += n
	}
	return float64(total)
}

func (c counts) String() string {
	var parts []string
	for r, n := range c {
		parts = append(parts, fmt.Sprintf("%s %s %d", r.verb, r.resource, n))
	}
	slices.Sort(parts)
	return "[" + strings.Join(parts, ", ") + "]"
}

// metric reads one of the server's metrics that are by verb and resource.
func (s *server) metric(ctx context.Context, name string) (counts, error) {
	text, err := s.CoreV1().RESTClient().Get().AbsPath("/metrics").SetHeader("Accept", "text/plain").DoRaw(ctx)
	if err != nil {
		return nil, fmt.Errorf("reading the metrics of %s: %w", s.URL(), err)
	}
	return parseMetric(text, name)
}

func parseMetric(text []byte, name string) (counts, error) {
	parser := expfmt.NewTextParser(model.UTF8Validation)
	families, err := parser.TextToMetricFamilies(bytes.NewReader(text))
	if err != nil {
		return nil, err
	}
	if families[name] == nil {
		return nil, fmt.Errorf("the API server has no metric %s", name)
	}
	found := counts{}
	for _, m := range families[name].GetMetric() {
		labels := map[string]string{}
		for _, label := range m.GetLabel() {
			labels[label.GetName()] = label.GetValue()
		}
		r := request{verb: labels["verb"], resource: labels["resource"]}
		if labels["dry_run"] != "" {
			r.verb = "DRYRUN" // It stores nothing.
		}
		if r.resource != "" && labels["subresource"] != "" {
			r.resource += "/" + labels["subresource"]
		}
		found[r] += int(m.GetCounter().GetValue() + m.GetGauge().GetValue())
	}
	return found, nil
}

// watches returns the number of watches that are open on the server.
func (s *server) watches(ctx context.Context) (float64, error) {
	open, err := s.metric(ctx, "apiserver_longrunning_requests")
	return open.only(func(r request) bool { return r.verb == "WATCH" }).total(), err
}

// traffic is what the hub and the first target have answered.
type traffic struct{ hub, target counts }

func (r *rig) answered(ctx context.Context) (t traffic, err error) {
	const metric = "apiserver_request_total"
	if t.hub, err = r.hub.metric(ctx, metric); err == nil {
		t.target, err = r.targets[0].metric(ctx, metric)
	}
	return t, err
}

// during returns the traffic from before work until after it.
func (r *rig) during(ctx context.Context, work func() error) (traffic, error) {
	before, err := r.answered(ctx)
	if err != nil {
		return traffic{}, err
	}
	if err := work(); err != nil {
		return traffic{}, err
	}
	after, err := r.answered(ctx)
	return traffic{after.hub.since(before.hub), after.target.since(before.target)}, err
}
