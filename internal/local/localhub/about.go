package localhub

import (
	"context"
	"encoding/json"
	"fmt"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/version"
)

// Version asks the API server, which must be running, for its version of Kubernetes.
func (c *Cluster) Version(ctx context.Context) (string, error) {
	admin, err := c.admin()
	if err != nil {
		return "", err
	}
	var info version.Info
	body, err := admin.RESTClient().Get().AbsPath("/version").Do(ctx).Raw()
	if err == nil {
		err = json.Unmarshal(body, &info)
	}
	if err != nil {
		return "", fmt.Errorf("reading the version of %s: %w", c.config.Name, err)
	}
	return info.GitVersion, nil
}

// ID asks the API server for what a SyncTarget's status.clusterID says of this cluster.
func (c *Cluster) ID(ctx context.Context) (types.UID, error) {
	admin, err := c.admin()
	if err != nil {
		return "", err
	}
	system, err := admin.CoreV1().Namespaces().Get(ctx, metav1.NamespaceSystem, metav1.GetOptions{})
	if err != nil {
		return "", fmt.Errorf("identifying %s: %w", c.config.Name, err)
	}
	return system.UID, nil
}
