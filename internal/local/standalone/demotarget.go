package standalone

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
	"github.com/holdfast-dev/holdfast/internal/local/link"
	"github.com/holdfast-dev/holdfast/internal/local/localhub"
)

// A demo target's heartbeat is short enough to watch it being lost and expiring.
const (
	demoTimeout     = 10 * time.Second
	demoGracePeriod = time.Minute
)

// linkPort is the key of the link's port in a demo target's ports.json.
const linkPort = "link"

// demoTarget is a cluster with simulated nodes, which the hub reaches through a link.
type demoTarget struct {
	name        string
	folder      Folder
	cluster     *localhub.Cluster
	linkAddress string
	link        *link.Link
}

func demoTargetName(i int) string {
	if names := []string{"east", "west"}; i < len(names) {
		return names[i]
	}
	return fmt.Sprintf("target-%d", i+1)
}

func (s *stack) openDemoTarget(name string) (*demoTarget, error) {
	cluster, err := localhub.Open(localhub.Config{
		Name:        name,
		Dir:         s.Folder.targetDir(name),
		Assets:      s.Assets,
		Role:        localhub.RoleTarget,
		Controllers: localhub.Workloads,
		EtcdQuota:   s.etcdQuota,
		Log:         s.Log,
		OnExit:      s.fail,
	})
	if err != nil {
		return nil, err
	}
	address, err := cluster.ClaimAddress(linkPort)
	return &demoTarget{name: name, folder: s.Folder, cluster: cluster, linkAddress: address}, err
}

func (t *demoTarget) start(ctx context.Context) (err error) {
	// A link that was left cut would look like a fault of the next run.
	if err := os.RemoveAll(t.folder.switchFile(t.name)); err != nil {
		return err
	}
	if err := t.cluster.Start(ctx); err != nil {
		return err
	}
	if t.link, err = t.cluster.StartLink(link.Options{Address: t.linkAddress}); err != nil {
		return err
	}
	return t.cluster.WriteAdminKubeconfig(t.folder.TargetKubeconfig(t.name))
}

func (t *demoTarget) stop() {
	if t.link != nil {
		t.link.Cut()
	}
	t.cluster.Stop()
}

// join adds the target to the root workspace, once: after that the SyncTarget is
// the user's to edit or delete. Its Secret is written again only if the link has
// got another port or other credentials.
func (t *demoTarget) join(ctx context.Context, hubConfig *rest.Config) error {
	kubeconfig, err := t.cluster.AdminKubeconfig(t.link.URL())
	if err != nil {
		return err
	}
	record := filepath.Join(t.folder.targetDir(t.name), "joined.kubeconfig")
	joinedWith, err := os.ReadFile(record)
	first := errors.Is(err, fs.ErrNotExist)
	if (err != nil && !first) || bytes.Equal(joinedWith, kubeconfig) {
		return err
	}

	scheme := runtime.NewScheme()
	if err := errors.Join(corev1.AddToScheme(scheme), v1alpha1.AddToScheme(scheme)); err != nil {
		return err
	}
	hub, err := client.New(hubConfig, client.Options{Scheme: scheme})
	if err != nil {
		return err
	}
	secret := &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Namespace: v1alpha1.RootNamespace, Name: t.name + "-kubeconfig"}}
	if _, err := controllerutil.CreateOrPatch(ctx, hub, secret, func() error {
		secret.Data = map[string][]byte{"kubeconfig": kubeconfig}
		return nil
	}); err != nil {
		return err
	}
	if first {
		if err := hub.Create(ctx, t.syncTarget(secret.Name)); client.IgnoreAlreadyExists(err) != nil {
			return err
		}
	}
	return localhub.WriteFile(record, kubeconfig)
}

func (t *demoTarget) syncTarget(secret string) *v1alpha1.SyncTarget {
	return &v1alpha1.SyncTarget{
		ObjectMeta: metav1.ObjectMeta{Namespace: v1alpha1.RootNamespace, Name: t.name, Labels: map[string]string{"region": t.name}},
		Spec: v1alpha1.SyncTargetSpec{
			Connection: v1alpha1.Connection{Type: v1alpha1.ConnectionKubeconfig, KubeconfigSecretRef: &v1alpha1.SecretKeyReference{Name: secret}},
			Heartbeat:  v1alpha1.Heartbeat{Timeout: &metav1.Duration{Duration: demoTimeout}, GracePeriod: &metav1.Duration{Duration: demoGracePeriod}},
		},
	}
}
