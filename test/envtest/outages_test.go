package envtest_test

import (
	"context"
	"slices"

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
	return startEnvironment(ctx, envtest.Options{})
}

// ownTarget starts a target for a spec that would disturb others on a shared one, as by
// stopping its controllers or installing a CRD. It is stopped when the spec ends.
func ownTarget(ctx context.Context, controllers envtest.Controllers) *envtest.Cluster {
	GinkgoHelper()
	target, err := env.AddTarget(ctx, controllers, "")
	Expect(err).NotTo(HaveOccurred())
	DeferCleanup(env.RemoveTarget, target)
	return target
}

// expectUnshared fails a spec that is about to change a whole cluster under the other processes.
func expectUnshared(cluster *envtest.Cluster) {
	GinkgoHelper()
	Expect(slices.Contains(env.Targets[:sharedTargets], cluster)).To(BeFalse(), "%s is shared: use env.Targets[2] or an ownTarget", cluster.Name)
}
