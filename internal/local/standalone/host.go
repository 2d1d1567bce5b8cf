package standalone

import (
	"bytes"
	"context"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	corev1client "k8s.io/client-go/kubernetes/typed/core/v1"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/util/retry"
	"sigs.k8s.io/controller-runtime/pkg/log"

	"github.com/holdfast-dev/holdfast/internal/local/localhub"
)

const (
	namespaceFile = "/var/run/secrets/kubernetes.io/serviceaccount/namespace"
	kubeconfigKey = "kubeconfig"

	hostTimeout   = 10 * time.Second
	offerInterval = time.Minute
)

// Secrets names Secrets that exist beside the pod that runs the hub. Empty names are not used.
type Secrets struct {
	// Kubeconfig is the Secret to which the administrator's kubeconfig is written.
	Kubeconfig string
	// Credentials holds the hub's authorities, key and tokens, so that its pods need no volume.
	Credentials string
}

// hostCluster is the cluster in whose pod the hub runs.
type hostCluster struct {
	secrets corev1client.SecretInterface
}

func findHost() (*hostCluster, error) {
	config, err := rest.InClusterConfig()
	if err != nil {
		return nil, fmt.Errorf("--kubeconfig-secret and --credentials-secret work only in a pod with a ServiceAccount token: %w", err)
	}
	namespace, err := os.ReadFile(namespaceFile)
	if err != nil {
		return nil, fmt.Errorf("finding the pod's namespace: %w", err)
	}
	config.Timeout = hostTimeout
	core, err := corev1client.NewForConfig(config)
	if err != nil {
		return nil, fmt.Errorf("making a client for the pod's cluster: %w", err)
	}
	return &hostCluster{secrets: core.Secrets(string(namespace))}, nil
}

// edit changes a Secret's data, and starts again if another replica wrote first.
func (h *hostCluster) edit(ctx context.Context, name string, change func(data map[string][]byte) error) error {
	err := retry.OnError(retry.DefaultRetry, apierrors.IsConflict, func() error {
		secret, err := h.secrets.Get(ctx, name, metav1.GetOptions{})
		if err != nil {
			return err
		}
		data := map[string][]byte{}
		maps.Copy(data, secret.Data)
		if err := change(data); err != nil || maps.EqualFunc(data, secret.Data, bytes.Equal) {
			return err
		}
		_, err = h.secrets.Update(ctx, &corev1.Secret{ObjectMeta: secret.ObjectMeta, Type: secret.Type, Data: data}, metav1.UpdateOptions{})
		return err
	})
	if err != nil {
		return fmt.Errorf("keeping Secret %s: %w", name, err)
	}
	return nil
}

// shareCredentials writes the credentials that the Secret has to dir, and calls open, which makes any
// that are missing. It then stores those in the Secret for the other replicas, and returns their names.
func (h *hostCluster) shareCredentials(ctx context.Context, secret, dir string, open func() error) (made []string, err error) {
	err = h.edit(ctx, secret, func(data map[string][]byte) (err error) {
		made = nil
		for _, name := range localhub.RootCredentials {
			if len(data[name]) == 0 {
				made = append(made, name)
				continue
			}
			if err := localhub.WriteFile(filepath.Join(dir, name), data[name]); err != nil {
				return err
			}
		}
		if err := open(); err != nil {
			return err
		}
		for _, name := range localhub.RootCredentials {
			if data[name], err = os.ReadFile(filepath.Join(dir, name)); err != nil {
				return err
			}
		}
		return nil
	})
	return made, err
}

// offerKubeconfig writes the administrator's kubeconfig to its Secret, and again whenever that is
// found empty. After the first write it leaves other content alone, which a newer replica may have written.
func (s *stack) offerKubeconfig(ctx context.Context) error {
	if s.Secrets.Kubeconfig == "" {
		return nil
	}
	kubeconfig, err := s.hub.AdminKubeconfig(s.Operator.InCluster.HubURL)
	if err != nil {
		return err
	}
	offered := false
	offer := func() {
		err := s.host.edit(ctx, s.Secrets.Kubeconfig, func(data map[string][]byte) error {
			if !offered || len(data[kubeconfigKey]) == 0 {
				data[kubeconfigKey] = kubeconfig
			}
			return nil
		})
		// A failure is only logged: the hub works without the API server of the cluster that hosts it.
		if offered = offered || err == nil; err != nil && ctx.Err() == nil {
			log.FromContext(ctx).Error(err, "Cannot offer the hub's kubeconfig; trying again")
		}
	}
	offer()
	s.background.Go(func() {
		for {
			select {
			case <-ctx.Done():
				return
			case <-time.After(offerInterval):
				offer()
			}
		}
	})
	return nil
}
