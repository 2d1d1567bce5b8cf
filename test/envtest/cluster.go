package envtest

import (
	"context"
	"crypto/rand"
	"fmt"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/runtime"
	clientgoscheme "k8s.io/client-go/kubernetes/scheme"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
	"github.com/holdfast-dev/holdfast/internal/local/localhub"
)

// Cluster is the hub or a target. Its fields reach it directly, as its
// administrator, past every link.
type Cluster struct {
	// Name is "hub", or "target-0", "target-1" and so on.
	Name   string
	Config *rest.Config
	// Client has no cache and no rate limit. It knows the built-in kinds, CRDs and Holdfast's.
	Client client.WithWatch
	// KubeconfigPath is a file with the same credentials.
	KubeconfigPath string

	local  *localhub.Cluster
	config localhub.Config
	// borrowed is true if another environment runs the servers.
	borrowed bool

	mu    sync.Mutex
	links []*Link
}

func openCluster(config localhub.Config) (*Cluster, error) {
	local, err := localhub.Open(config)
	if err != nil {
		return nil, err
	}
	c, err := newCluster(local, config)
	if err != nil {
		return nil, err
	}
	return c, local.WriteAdminKubeconfig(c.KubeconfigPath)
}

// borrowCluster reaches a target that another environment runs from dir.
func borrowCluster(dir, assetsDir string) (*Cluster, error) {
	config := localhub.Config{Name: filepath.Base(dir), Dir: dir, Assets: localhub.Assets{Dir: assetsDir}}
	local, err := localhub.Attach(config)
	if err != nil {
		return nil, err
	}
	c, err := newCluster(local, config)
	if err != nil {
		return nil, err
	}
	c.borrowed = true
	return c, nil
}

func newCluster(local *localhub.Cluster, config localhub.Config) (*Cluster, error) {
	c := &Cluster{
		Name:           config.Name,
		Config:         local.AdminConfig(),
		KubeconfigPath: filepath.Join(config.Dir, "admin.kubeconfig"),
		local:          local,
		config:         config,
	}
	scheme := runtime.NewScheme()
	kinds := runtime.NewSchemeBuilder(clientgoscheme.AddToScheme, apiextensionsv1.AddToScheme, v1alpha1.AddToScheme)
	if err := kinds.AddToScheme(scheme); err != nil {
		return nil, err
	}
	var err error
	if c.Client, err = client.NewWithWatch(c.Config, client.Options{Scheme: scheme}); err != nil {
		return nil, fmt.Errorf("making a client for %s: %w", c.Name, err)
	}
	return c, nil
}

// Dir is the folder with the cluster's data and logs. Another environment can borrow a target by it.
func (c *Cluster) Dir() string { return c.config.Dir }

// Kubectl runs kubectl against the cluster, and returns its output and warnings
// together. If it fails, they are in the error.
func (c *Cluster) Kubectl(ctx context.Context, args ...string) (string, error) {
	return c.KubectlWithInput(ctx, "", args...)
}

// KubectlWithInput is Kubectl with a standard input, as for "apply -f -".
func (c *Cluster) KubectlWithInput(ctx context.Context, input string, args ...string) (string, error) {
	kubectl, err := c.config.Assets.Find(localhub.Kubectl)
	if err != nil {
		return "", err
	}
	cmd := exec.CommandContext(ctx, kubectl, args...)
	cmd.Env = append(cmd.Environ(), "KUBECONFIG="+c.KubeconfigPath, "KUBECACHEDIR="+filepath.Join(c.config.Dir, "kubectl-cache"), "KUBERC=off")
	cmd.Stdin = strings.NewReader(input)
	out, err := cmd.CombinedOutput()
	if err != nil {
		return "", fmt.Errorf("kubectl %s on %s: %w: %s", strings.Join(args, " "), c.Name, err, out)
	}
	return string(out), nil
}

// StopControllers leaves only the API server running, so that nothing rolls out.
func (c *Cluster) StopControllers() { c.local.StopControllers() }

// StartControllers undoes StopControllers. They take a few seconds to catch up.
func (c *Cluster) StartControllers(ctx context.Context) error { return c.local.StartControllers(ctx) }

// Snapshot is an etcd snapshot of a cluster.
type Snapshot struct{ path string }

// Snapshot takes an etcd snapshot of the running cluster.
func (c *Cluster) Snapshot(ctx context.Context) (Snapshot, error) {
	snapshot := Snapshot{path: filepath.Join(c.config.Dir, "snapshots", rand.Text()+".db")}
	return snapshot, c.local.Snapshot(ctx, snapshot.path)
}

// Restore stops the cluster, restores a snapshot with etcdutl, and starts the cluster. Resource versions go back.
func (c *Cluster) Restore(ctx context.Context, snapshot Snapshot) error {
	c.local.Stop()
	if err := c.local.Restore(ctx, snapshot.path); err != nil {
		return err
	}
	return c.local.Start(ctx)
}

func (c *Cluster) close() {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, l := range c.links {
		l.StopAgents()
		l.Cut()
	}
	c.local.Stop()
}
