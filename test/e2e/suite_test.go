//go:build e2e

// Package e2e_test uses a hub, and a target that runs real containers, as a user
// does: through kubectl and holdfast. hack/e2e.sh runs it, and lists its settings.
package e2e_test

import (
	"cmp"
	"fmt"
	"os"
	"testing"

	. "github.com/onsi/ginkgo/v2"

	"github.com/holdfast-dev/holdfast/test/internal/terminal"
)

const (
	timeout        = terminal.Timeout
	commandTimeout = terminal.CommandTimeout
)

type cluster = terminal.Cluster

var (
	hub    = cluster{Kubeconfig: os.Getenv("E2E_HUB_KUBECONFIG"), Namespace: "default"}
	target = cluster{Kubeconfig: os.Getenv("E2E_TARGET_KUBECONFIG"), Namespace: "default"}

	image       = cmp.Or(os.Getenv("E2E_IMAGE"), "busybox:1.36")
	secondImage = cmp.Or(os.Getenv("E2E_SECOND_IMAGE"), "busybox:1.37")
)

func TestEndToEnd(t *testing.T) {
	if hub.Kubeconfig == "" || target.Kubeconfig == "" {
		t.Fatal("E2E_HUB_KUBECONFIG and E2E_TARGET_KUBECONFIG must both be set: `make test-e2e` starts a hub and a target if you have none")
	}
	terminal.SetUpGomega()
	// The specs that install need a cluster without Holdfast, and all others one with it.
	part := "!install"
	if os.Getenv("E2E_CHECKOUT") != "" {
		part = "install"
	}
	suite, reporter := GinkgoConfiguration()
	suite.LabelFilter = fmt.Sprintf("(%s) && %s", cmp.Or(suite.LabelFilter, part), part)
	RunSpecs(t, "Holdfast with real containers", suite, reporter)
}
