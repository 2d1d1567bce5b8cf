package localhub

import (
	"context"
	"slices"
	"strconv"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

var controllerNames = map[Controllers][]string{
	Housekeeping: {
		"namespace-controller",
		"garbage-collector-controller",
		"serviceaccount-controller",
		"serviceaccount-token-controller",
		"root-ca-certificate-publisher-controller",
		"persistentvolumeclaim-protection-controller",
		"persistentvolume-protection-controller",
		"ttl-after-finished-controller",
		"clusterrole-aggregation-controller",
		"resourcequota-controller",
	},
	// Simulated nodes send no heartbeats, so an idle target writes nothing, and
	// its pods are not evicted after a pause.
	Workloads: {"*", "-node-lifecycle-controller"},
	Impatient: {"*"},
}

// StartControllers starts the cluster's controllers, unless they run. The API
// server must be running.
func (c *Cluster) StartControllers(ctx context.Context) error {
	if len(c.controllers) > 0 || c.config.Controllers == NoControllers {
		return nil
	}
	kubeconfig := c.path("pki/controllers.kubeconfig")
	if err := c.writeKubeconfig(kubeconfig, c.AdminConfig().Host, controllerUser); err != nil {
		return err
	}
	if err := c.run(&c.controllers, ControllerManager, append(slices.Concat(c.config.componentArgs(kubeconfig), c.config.Controllers.timerArgs()),
		"--controllers="+strings.Join(controllerNames[c.config.Controllers], ","),
		"--root-ca-file="+c.path("pki/ca.crt"),
		"--service-account-private-key-file="+c.path("pki/service-accounts.key"),
		// Webhooks then see each controller under the name that it has in any cluster.
		"--use-service-account-credentials",
		// The default is under /usr, and is created if it is missing.
		"--flex-volume-plugin-dir="+c.path("volume-plugins"),
	)...); err != nil {
		return err
	}
	admin, err := c.admin()
	if err != nil {
		return err
	}
	if c.config.Controllers.simulates() {
		if err := c.startSimulation(ctx, admin, kubeconfig); err != nil {
			return err
		}
	}
	return c.await(ctx, "the controllers", func(ctx context.Context) error {
		_, err := admin.CoreV1().ServiceAccounts(metav1.NamespaceDefault).Get(ctx, "default", metav1.GetOptions{})
		return err
	})
}

// componentArgs are the flags that the controller manager and the scheduler share.
func (c Config) componentArgs(kubeconfig string) []string {
	return []string{
		"--kubeconfig=" + kubeconfig, "--leader-elect=" + strconv.FormatBool(c.LeaderElect),
		"--secure-port=0", "--kube-api-qps=500", "--kube-api-burst=1000",
	}
}
