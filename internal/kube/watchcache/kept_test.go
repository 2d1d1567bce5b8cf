package watchcache

import (
	"fmt"
	"runtime"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

// BenchmarkPack weighs what Options.Pack saves against what it costs, for
// a ConfigMap of 1 KiB that arrives and is read twice, as by two steps.
func BenchmarkPack(b *testing.B) {
	const format = `{"apiVersion":"v1","kind":"ConfigMap","data":{"payload":%q},"metadata":{"namespace":"app","name":"settings-%d",
		"uid":"0b0e4c1e-6f0a-4d55-9d0c-3f5a1c2b7e90","resourceVersion":"123456","creationTimestamp":"2026-01-01T00:00:00Z"}}`
	heap := func() float64 {
		var stats runtime.MemStats
		runtime.GC()
		runtime.ReadMemStats(&stats)
		return float64(stats.HeapAlloc)
	}
	for name, opts := range map[string]Options{"decoded": {}, "packed": {Pack: true}} {
		b.Run(name, func(b *testing.B) {
			c, before := New(nil, opts), heap()
			for b.Loop() {
				o := &unstructured.Unstructured{}
				if err := o.UnmarshalJSON(fmt.Appendf(nil, format, strings.Repeat("x", 1024), c.Len())); err != nil {
					b.Fatal(err)
				}
				if err := (*store)(c).Add(o); err != nil {
					b.Fatal(err)
				}
				c.Get("app", o.GetName())
				c.Get("app", o.GetName())
			}
			b.ReportMetric((heap()-before)/float64(c.Len()), "heap-B/object")
		})
	}
}
