package cli

import (
	"context"
	"errors"
	"fmt"

	"github.com/go-logr/logr"
	"github.com/spf13/cobra"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/cli-runtime/pkg/genericclioptions"
	clientgoscheme "k8s.io/client-go/kubernetes/scheme"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/log"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
	"github.com/holdfast-dev/holdfast/internal/decide/workspace"
	"github.com/holdfast-dev/holdfast/internal/operator"
)

// connection is kubectl's connection flags, which every client command takes.
type connection struct {
	flags *genericclioptions.ConfigFlags
}

// addConnectionFlags gives the flags to cmd and to the commands under it.
func addConnectionFlags(cmd *cobra.Command) connection {
	flags := genericclioptions.NewConfigFlags(true)
	flags.CacheDir = nil // Nothing is cached on disk.
	flags.AddFlags(cmd.PersistentFlags())
	return connection{flags: flags}
}

// client returns a client for the hub that prints the hub's warnings as kubectl does.
func (c connection) client(cmd *cobra.Command) (client.Client, error) {
	config, err := restConfig(c.flags.ToRawKubeConfigLoader())
	if err != nil {
		return nil, err
	}
	config.WarningHandler = rest.NewWarningWriter(cmd.ErrOrStderr(), rest.WarningWriterOptions{Deduplicate: true})
	return newClient(config)
}

func newClient(config *rest.Config) (client.Client, error) {
	// controller-runtime prints a stack trace if it has no logger after 30 seconds.
	log.SetLogger(logr.Discard())

	scheme := runtime.NewScheme()
	if err := errors.Join(clientgoscheme.AddToScheme(scheme), v1alpha1.AddToScheme(scheme)); err != nil {
		return nil, err
	}
	hub, err := client.New(config, client.Options{Scheme: scheme})
	if err != nil {
		return nil, fmt.Errorf("making a client for the hub: %w", err)
	}
	return hub, nil
}

// currentWorkspace returns the workspace that the context's namespace belongs to.
func (c connection) currentWorkspace(ctx context.Context, hub client.Client) (*v1alpha1.Workspace, error) {
	tree, err := readTree(ctx, hub)
	if err != nil {
		return nil, err
	}
	return c.currentIn(ctx, hub, tree)
}

func (c connection) currentIn(ctx context.Context, hub client.Client, tree workspace.Tree) (*v1alpha1.Workspace, error) {
	name, _, err := c.flags.ToRawKubeConfigLoader().Namespace()
	if err != nil {
		return nil, fmt.Errorf("reading the kubeconfig: %w", err)
	}
	// A home that is older than its Workspace has no label, and would be taken for root's.
	if owner := tree.ByHome(name); owner != nil {
		return owner, nil
	}
	const advice = `enter one with "holdfast ws PATH", or choose another namespace with --namespace`
	var namespace corev1.Namespace
	if err := hub.Get(ctx, client.ObjectKey{Name: name}, &namespace); apierrors.IsNotFound(err) {
		return nil, fmt.Errorf("there is no current workspace, as %w: %s", err, advice)
	} else if err != nil {
		return nil, fmt.Errorf("finding the current workspace: %w", err)
	}
	current := tree.Of(&namespace)
	if current == nil {
		return nil, fmt.Errorf("namespace %s belongs to no workspace: %s", name, advice)
	}
	return current, nil
}

var errNotAHub = errors.New("the kubeconfig's server is not a Holdfast hub: it does not serve Workspaces")

func readTree(ctx context.Context, hub client.Client) (workspace.Tree, error) {
	var workspaces v1alpha1.WorkspaceList
	if err := hub.List(ctx, &workspaces); meta.IsNoMatchError(err) {
		return workspace.Tree{}, errNotAHub
	} else if err != nil {
		return workspace.Tree{}, fmt.Errorf("listing workspaces: %w", err)
	}
	return workspace.NewTree(workspaces.Items, operator.DefaultNamespace), nil
}

func restConfig(loader clientcmd.ClientConfig) (*rest.Config, error) {
	config, err := loader.ClientConfig()
	if clientcmd.IsEmptyConfig(err) {
		return nil, errors.New("no kubeconfig names a hub: give --kubeconfig, or set KUBECONFIG")
	}
	if err != nil {
		return nil, fmt.Errorf("reading the kubeconfig: %w", err)
	}
	config.QPS = -1 // The hub's own priority and fairness limits its clients.
	return config, nil
}
