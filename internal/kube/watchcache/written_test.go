package watchcache

import (
	"testing"
	"testing/synctest"
	"time"

	. "github.com/onsi/gomega"
)

func TestAWriteIsAwaitedUntilTheCacheShowsIt(t *testing.T) {
	for name, test := range map[string]struct {
		shown []string
		age   time.Duration
		want  bool
	}{
		"nothing is cached":                      {want: true},
		"an empty version":                       {shown: []string{""}, want: true},
		"an older version, that sorts later":     {shown: []string{"99"}, want: true},
		"the written version":                    {shown: []string{"100"}},
		"a later version":                        {shown: []string{"101"}},
		"one of several has caught up":           {shown: []string{"", "99", "100"}},
		"a version that cannot be compared":      {shown: []string{"opaque"}},
		"behind for as long as a cache may lag":  {shown: []string{"99"}, age: maxLag, want: true},
		"behind for longer than a cache may lag": {shown: []string{"99"}, age: maxLag + time.Millisecond},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				g, written := NewWithT(t), Wrote("100")
				<-time.After(test.age)
				g.Expect(written.Awaited(test.shown...)).To(Equal(test.want))
				// A write that has been seen is not awaited again when its object is deleted.
				g.Expect(written.Awaited()).To(Equal(test.want))
			})
		})
	}
}

func TestTheZeroWrittenAwaitsNothing(t *testing.T) {
	var written Written
	NewWithT(t).Expect(written.Awaited()).To(BeFalse())
}
