package envtest_test

import (
	"context"
	"regexp"
	"strings"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/gexec"
)

// The exit codes of `holdfast why`.
const (
	whyWell    = 0
	whyFailed  = 1
	whyBlocked = 2
	whyWaiting = 3
	whyUnknown = 4
)

// commandPoll is slower than pollInterval, as each poll is a process.
const commandPoll = 500 * time.Millisecond

// awaitWhy runs `holdfast why` in the tenant's app namespace until it ends with that code and says those things.
func (t *tenant) awaitWhy(args []string, code int, texts ...string) {
	GinkgoHelper()
	Eventually(func(g Gomega) {
		session := launchCommand(t.hub, nil, append([]string{"why", "-n", t.app}, args...)...).Wait(timeout)
		g.Expect(string(session.Out.Contents()) + string(session.Err.Contents())).To(containing(texts...))
		g.Expect(session).To(gexec.Exit(code))
	}).WithPolling(commandPoll).Should(Succeed())
}

// awaitBlocked waits until `holdfast why` finds something in the way of its subject, and says those things.
func (t *tenant) awaitBlocked(subject string, texts ...string) {
	GinkgoHelper()
	t.awaitWhy([]string{subject}, whyBlocked, texts...)
}

// heed waits until `holdfast why` stops with a cause, and runs the command for the hub that it gives
// first. fill holds pairs of a word in capitals and what a user would put in its place.
func (t *tenant) heed(ctx context.Context, subject, cause string, fill ...string) {
	GinkgoHelper()
	By("doing what why says about " + cause)
	t.awaitWhy([]string{subject}, whyBlocked, cause)
	report := launchCommand(t.hub, nil, "why", "-n", t.app, subject).Wait(timeout).Out.Contents()
	line := regexp.MustCompile(`(?m)^  ([^#\n]+)$`).FindSubmatch(report)
	Expect(line).NotTo(BeNil(), "%s", report)
	words := strings.Fields(strings.NewReplacer(append(fill, "'", "")...).Replace(string(line[1])))
	if words[0] == "holdfast" {
		outputOf(launchCommand(t.hub, nil, words[1:]...))
	} else {
		Expect(t.hub.Kubectl(ctx, words[1:]...)).Error().NotTo(HaveOccurred())
	}
}

func (t *tenant) awaitWell(subject string) {
	GinkgoHelper()
	t.awaitWhy([]string{subject}, whyWell, "All is well")
}
