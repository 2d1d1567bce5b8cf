package envtest_test

import (
	"testing"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"k8s.io/klog/v2"
	"sigs.k8s.io/controller-runtime/pkg/log"

	"github.com/holdfast-dev/holdfast/test/envtest"
)

const (
	// timeout bounds what should happen at once, on a machine that is busy.
	timeout = 30 * time.Second
	// longTimeout also covers a restart, a back-off or a namespace's deletion.
	longTimeout = 90 * time.Second
	// quietPeriod is how long something must keep not happening.
	quietPeriod  = 2 * time.Second
	pollInterval = 100 * time.Millisecond

	withdrawDelay = 2 * time.Second
)

// env is shared by all specs. Its first two targets run workloads; the third
// only finishes deletions.
var env *envtest.Environment

func TestHoldfast(t *testing.T) {
	RegisterFailHandler(Fail)
	SetDefaultEventuallyTimeout(timeout)
	SetDefaultEventuallyPollingInterval(pollInterval)
	SetDefaultConsistentlyDuration(quietPeriod)
	SetDefaultConsistentlyPollingInterval(pollInterval)
	// Without this, an assertion that is given a spec's context waits for ever.
	EnforceDefaultTimeoutsWhenUsingContexts()
	log.SetLogger(GinkgoLogr)
	klog.SetLogger(GinkgoLogr)
	RunSpecs(t, "Holdfast")
}

var _ = BeforeSuite(func(ctx SpecContext) {
	var err error
	env, err = envtest.Start(ctx, envtest.Options{
		Targets:  []envtest.Controllers{envtest.Workloads, envtest.Workloads, envtest.Housekeeping},
		Operator: envtest.OperatorOptions{WithdrawDelay: withdrawDelay},
		Log:      GinkgoWriter,
	})
	Expect(err).NotTo(HaveOccurred())
	DeferCleanup(env.Stop)
})
