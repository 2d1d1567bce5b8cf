package envtest_test

import (
	"context"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/holdfast-dev/holdfast/test/envtest"
)

// restartWith restarts the shared operator with other options, which the spec has to put back.
func restartWith(ctx context.Context, change func(*envtest.OperatorOptions)) {
	GinkgoHelper()
	Expect(env.StopOperator()).To(Succeed())
	change(&env.Operator)
	Expect(env.StartOperator(ctx)).To(Succeed())
}

// restartForSpec runs the shared operator with other options until the spec ends.
func restartForSpec(ctx context.Context, change func(*envtest.OperatorOptions)) {
	GinkgoHelper()
	before := env.Operator
	DeferCleanup(func(ctx SpecContext) {
		restartWith(ctx, func(o *envtest.OperatorOptions) { *o = before })
	})
	restartWith(ctx, change)
}

// whileStopped runs f with the operator of an environment down.
func whileStopped(ctx context.Context, e *envtest.Environment, f func()) {
	GinkgoHelper()
	Expect(e.StopOperator()).To(Succeed())
	DeferCleanup(func(ctx SpecContext) error { return e.StartOperator(ctx) })
	f()
	Expect(e.StartOperator(ctx)).To(Succeed())
}

// inject applies a fault to a link until the spec ends, if it is not removed sooner.
func inject(link *envtest.Link, match envtest.Match, fault envtest.Fault) *envtest.Rule {
	rule := link.Inject(match, fault)
	DeferCleanup(rule.Remove)
	return rule
}

// ownHub starts a hub and an operator for specs that would ruin the shared ones. They still use the shared targets.
func ownHub(ctx context.Context) *envtest.Environment {
	GinkgoHelper()
	own, err := envtest.Start(ctx, envtest.Options{Operator: envtest.OperatorOptions{WithdrawDelay: withdrawDelay}, Log: GinkgoWriter})
	Expect(err).NotTo(HaveOccurred())
	DeferCleanup(own.Stop)
	return own
}
