package main

import (
	"io"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
)

func TestTheMedianOfTheRunsIsJudged(t *testing.T) {
	for _, c := range []struct {
		runs  []float64
		reach *reach
		line  string
	}{
		{[]float64{0.9, 0.1, 0.8}, atLeast(0.8), "0.8 at least 0.8 yes 0.9 0.1 0.8"},
		{[]float64{0.7, 2, 0.79}, atLeast(0.8), "0.79 at least 0.8 NO 0.7 2 0.79"},
		{[]float64{0}, atMost(0), "0 at most 0 yes 0"},
		{[]float64{1, 0}, atMost(0), "0.5 at most 0 NO 1 0"},
		{[]float64{1000}, under(1000), "1000 under 1000 NO 1000"},
		{[]float64{1.23456}, nil, "1.23 1.23"},
	} {
		g, r := NewWithT(t), newReport(io.Discard)
		for _, value := range c.runs {
			r.record("measure", "name", value, c.reach)
		}
		var table strings.Builder
		g.Expect(r.print(&table)).To(Succeed())
		g.Expect(strings.Join(strings.Fields(table.String()), " ")).To(HaveSuffix("RUNS measure name " + c.line))
	}
}

func TestPercentile(t *testing.T) {
	g := NewWithT(t)
	var values []float64
	for i := 200; i > 0; i-- {
		values = append(values, float64(i))
	}
	g.Expect(percentile(values, 50)).To(Equal(100.0))
	g.Expect(percentile(values, 99)).To(Equal(198.0))
	g.Expect(percentile([]float64{1, 7, 3}, 99)).To(Equal(7.0))
}

func TestRequestsAreSortedIntoWritesAndReads(t *testing.T) {
	g := NewWithT(t)
	after, err := parseMetric([]byte(`# TYPE requests counter
requests{code="201",resource="configmaps",subresource="",verb="APPLY"} 7
requests{code="409",resource="configmaps",subresource="",verb="APPLY"} 2
requests{code="200",resource="nodes",subresource="status",verb="PATCH"} 1
requests{code="200",resource="leases",subresource="",verb="PUT"} 5
requests{code="201",resource="selfsubjectrulesreviews",subresource="",verb="POST"} 1
requests{code="201",dry_run="All",resource="secrets",subresource="",verb="POST"} 1
requests{code="200",resource="secrets",subresource="",verb="LIST"} 3
requests{code="200",resource="",subresource="/readyz",verb="GET"} 4
`), "requests")
	g.Expect(err).NotTo(HaveOccurred())
	during := after.since(counts{{"APPLY", "configmaps"}: 4})
	g.Expect(during.writesBut(leases)).To(Equal(counts{{"APPLY", "configmaps"}: 5, {"PATCH", "nodes/status"}: 1}))
	g.Expect(during.only(request.isRead)).To(Equal(counts{{"LIST", "secrets"}: 3}))

	_, err = parseMetric(nil, "requests")
	g.Expect(err).To(MatchError(ContainSubstring("no metric requests")))
}
