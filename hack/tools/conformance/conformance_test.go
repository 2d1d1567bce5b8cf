// Package conformance links Kubernetes' own end-to-end specs for apps, node and storage into one
// test program. It has no spec of its own, and knows nothing of Holdfast.
package conformance

import (
	"context"
	"flag"
	"os"
	"testing"

	"github.com/onsi/ginkgo/v2"
	"github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/client-go/kubernetes"
	"k8s.io/kubernetes/test/e2e/framework"
	"k8s.io/kubernetes/test/e2e/framework/testfiles"
	manifests "k8s.io/kubernetes/test/e2e/testing-manifests"

	// Importing a package registers its specs.
	_ "k8s.io/kubernetes/test/e2e/apps"
	_ "k8s.io/kubernetes/test/e2e/common/node"
	_ "k8s.io/kubernetes/test/e2e/common/storage"

	// A spec that fails then logs the events and pods of its namespace.
	_ "k8s.io/kubernetes/test/e2e/framework/debug/init"
)

func TestMain(m *testing.M) {
	flag.Func("namespace-labels", "Labels for each namespace that a spec makes, as KEY=VALUE,...", labelNamespaces)
	framework.RegisterCommonFlags(flag.CommandLine)
	framework.RegisterClusterFlags(flag.CommandLine)
	flag.Parse()
	framework.AfterReadingAllFlags(&framework.TestContext)
	testfiles.AddFileSource(manifests.GetE2ETestingManifestsFS())
	os.Exit(m.Run())
}

// labelNamespaces has the framework add the labels when it creates a namespace, so they are there before any pod is.
func labelNamespaces(list string) error {
	extra, err := labels.ConvertSelectorToLabelsMap(list)
	if err != nil {
		return err
	}
	framework.TestContext.CreateTestingNS = func(ctx context.Context, name string, client kubernetes.Interface, own map[string]string) (*corev1.Namespace, error) {
		return framework.CreateTestingNS(ctx, name, client, labels.Merge(own, extra))
	}
	return nil
}

func TestConformance(t *testing.T) {
	gomega.RegisterFailHandler(framework.Fail)
	suite, reporter := framework.CreateGinkgoConfig()
	ginkgo.RunSpecs(t, "Kubernetes conformance", suite, reporter)
}
