package envtest_test

import (
	"fmt"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
	"github.com/holdfast-dev/holdfast/test/envtest"
)

var _ = Describe("An address that comes to lead to another cluster", Label("connection"), func() {
	It("is neither read nor written before that cluster has said who it is", func(ctx SpecContext) {
		t := newTenant(ctx)
		east := t.newSite("east", env.Targets[2])
		Expect(env.Hub.Join(ctx, east.link, east.target)).To(Succeed())
		settings := t.configMap("settings")
		t.create(ctx, settings)
		t.place(ctx)
		Eventually(east.assignment(ctx)).Should(haveAvailable(1))

		// With the probes held back, nothing else can tell the runner in time.
		slow := inject(east.link, envtest.Match{Resources: []string{"namespaces"}, Name: "kube-system"}, envtest.Delay(time.Hour))
		Expect(east.link.PointAt(env.Targets[1])).To(Succeed())
		east.link.ForgetRequests()
		for i := range 3 {
			t.edit(ctx, settings, func() { settings.Data["key"] = fmt.Sprint(i) })
		}
		touched := func() []envtest.Request { return east.link.Requests(envtest.Match{Resources: []string{"configmaps"}}) }
		Consistently(touched).Should(BeEmpty())

		slow.Remove()
		Eventually(east.status(ctx)).Should(beUnready(v1alpha1.ReasonOtherCluster))
		Expect(east.writes()).To(BeEmpty())
	})
})
