// Package operator puts the webhooks, the controllers and the runners together.
package operator

// +kubebuilder:rbac:groups=workload.kcp.io,resources=workspaces;apiexports;synctargets;placements;assignments,verbs=get;list;watch;create;update;patch
// +kubebuilder:rbac:groups="",resources=namespaces,verbs=get;list;watch;create;patch

import (
	"context"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/wait"
	clientgoscheme "k8s.io/client-go/kubernetes/scheme"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/log"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/metrics/server"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
	"github.com/holdfast-dev/holdfast/internal/admission"
)

// Run runs the operator against the hub until ctx ends. It logs to ctx's logger.
func Run(ctx context.Context, hub *rest.Config, opts Options) error {
	scheme := runtime.NewScheme()
	builder := runtime.NewSchemeBuilder(clientgoscheme.AddToScheme, v1alpha1.AddToScheme)
	if err := builder.AddToScheme(scheme); err != nil {
		return err
	}
	mgr, err := manager.New(hub, manager.Options{Scheme: scheme, Logger: log.FromContext(ctx), Metrics: server.Options{BindAddress: "0"}})
	if err != nil {
		return err
	}
	if err := admission.Setup(ctx, mgr, opts.Namespace, opts.Webhooks); err != nil {
		return err
	}
	if err := mgr.Add(manager.RunnableFunc(func(ctx context.Context) error {
		for _, o := range []client.Object{
			&v1alpha1.Workspace{ObjectMeta: metav1.ObjectMeta{Name: "root", Annotations: map[string]string{v1alpha1.HubIDAnnotation: "hub"}}, Spec: v1alpha1.WorkspaceSpec{Path: "root", Namespace: "default"}},
			&v1alpha1.Workspace{ObjectMeta: metav1.ObjectMeta{Name: "compute"}, Spec: v1alpha1.WorkspaceSpec{Path: "root:compute", Namespace: "holdfast-compute"}},
			&corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: "holdfast-compute", Labels: map[string]string{v1alpha1.WorkspaceLabel: "compute"}}},
			&v1alpha1.APIExport{ObjectMeta: metav1.ObjectMeta{Name: "kubernetes", Namespace: "holdfast-compute"}},
		} {
			if wait.PollUntilContextCancel(ctx, 100*time.Millisecond, true, func(ctx context.Context) (bool, error) {
				return client.IgnoreAlreadyExists(mgr.GetClient().Create(ctx, o)) == nil, nil
			}) != nil {
				return nil
			}
		}
		if opts.OnReady != nil {
			opts.OnReady()
		}
		return nil
	})); err != nil {
		return err
	}
	return mgr.Start(ctx)
}
