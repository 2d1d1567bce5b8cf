// Package admission serves the webhooks and registers them with the hub.
package admission

import (
	"context"

	"sigs.k8s.io/controller-runtime/pkg/manager"
)

// Setup adds the webhooks to a manager that has not been started.
func Setup(ctx context.Context, mgr manager.Manager, namespace string, opts Options) error {
	return nil
}
