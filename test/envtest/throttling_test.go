package envtest_test

import (
	"net/http"
	"path"
	"sync"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
	"github.com/holdfast-dev/holdfast/test/envtest"
)

var _ = Describe("A target that asks for fewer requests", Label("throttling"), func() {
	It("gets 16 at a time, each no sooner than its Retry-After, and all its copies in the end", func(ctx SpecContext) {
		const originals, inFlight = 40, 16
		t := newTenant(ctx)
		s := t.join(ctx, "east", env.Targets[0])
		t.create(ctx, t.configMaps(originals)...)

		var mu sync.Mutex
		attempts := map[string][]time.Time{}
		busy := inject(s.link, envtest.Writes("configmaps"), envtest.AnswerWith(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			mu.Lock()
			defer mu.Unlock()
			name := path.Base(r.URL.Path)
			attempts[name] = append(attempts[name], time.Now())
			w.Header().Set("Retry-After", "1")
			http.Error(w, "Too many requests, please try again later.", http.StatusTooManyRequests)
		})))
		t.place(ctx)

		Eventually(func(g Gomega) {
			mu.Lock()
			defer mu.Unlock()
			g.Expect(attempts).To(HaveLen(inFlight))
			for _, times := range attempts {
				g.Expect(len(times)).To(BeNumerically(">=", 3))
				for i := 1; i < len(times); i++ {
					Expect(times[i].Sub(times[i-1])).To(BeNumerically(">=", time.Second))
				}
			}
		}).Should(Succeed())

		busy.Remove()
		Eventually(s.assignment(ctx)).Should(And(haveState(v1alpha1.AssignmentAvailable), HaveField("Status.Synced", BeEquivalentTo(originals))))
	})
})
