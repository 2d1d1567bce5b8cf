package controllers

import (
	"context"
	"crypto/sha256"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
	"github.com/holdfast-dev/holdfast/internal/kubeconfig"
	"github.com/holdfast-dev/holdfast/internal/syncer"
	"github.com/holdfast-dev/holdfast/internal/translate"
	"github.com/holdfast-dev/holdfast/internal/workspace"
)

// connection returns how to reach a target. With a problem, it has no Config.
func (r *runnerReconciler) connection(ctx context.Context, tree workspace.Tree, target *v1alpha1.SyncTarget) (syncer.Connection, syncer.Problem, error) {
	conn := syncer.Connection{UID: target.UID}
	blocked := func(reason, format string, args ...any) (syncer.Connection, syncer.Problem, error) {
		return conn, syncer.Problem{Reason: reason, Message: fmt.Sprintf(format, args...)}, nil
	}
	w := tree.ByHome(target.Namespace)
	if w == nil || tree.HubID() == "" {
		// No Assignment can name this owner, whose workspace is not a path.
		conn.Owner = translate.Owner{Workspace: "/" + target.Namespace, Target: target.Name}
		return blocked(v1alpha1.ReasonWorkspaceNotFound, "Namespace %s is not the home of a workspace. Create the Workspace.", target.Namespace)
	}
	conn.Owner = translate.Owner{HubID: tree.HubID(), Workspace: w.Spec.Path, Target: target.Name}

	ref := target.Spec.Connection.KubeconfigSecretRef
	if ref == nil {
		return blocked(v1alpha1.ReasonAgentUnsupported,
			"This version of Holdfast has no agent. Set spec.connection to type Kubeconfig, with a kubeconfigSecretRef.")
	}
	secret, err := r.secret(ctx, target.Namespace, ref.Name)
	if err != nil {
		return conn, syncer.Problem{}, err
	}
	if secret == nil {
		return blocked(v1alpha1.ReasonSecretNotFound, "Secret %s does not exist. Create it, with the target's kubeconfig.", ref.Name)
	}
	config, err := kubeconfig.FromSecret(secret, ref.Key)
	if err != nil {
		return blocked(v1alpha1.ReasonInvalidKubeconfig, "Secret %s cannot be used: %v.", ref.Name, err)
	}
	// fmt prints a map in the order of its keys.
	conn.Config, conn.Revision = config, fmt.Sprintf("%x", sha256.Sum256(fmt.Appendf(nil, "%q %q", ref.Key, secret.Data)))
	return conn, syncer.Problem{}, nil
}

// secret returns nil only if the hub itself says that there is none.
func (r *runnerReconciler) secret(ctx context.Context, namespace, name string) (*corev1.Secret, error) {
	found := r.Originals.Get(translate.Secrets, namespace, name)
	if found == nil {
		var err error
		if found, err = r.Originals.GetLive(ctx, translate.Secrets, namespace, name); found == nil {
			return nil, err
		}
	}
	secret := &corev1.Secret{}
	return secret, runtime.DefaultUnstructuredConverter.FromUnstructured(found.Object, secret)
}

// exports is what a target's supportedAPIExports come to.
type exports struct {
	resolved  []v1alpha1.APIExportReference
	resources []v1alpha1.GroupResource
	// missing holds those that do not exist, and coming is true if one of them is about to.
	missing []v1alpha1.APIExportReference
	coming  bool
}

func (r *runnerReconciler) resolveExports(ctx context.Context, tree workspace.Tree, target *v1alpha1.SyncTarget) (exports, error) {
	var found exports
	for _, ref := range target.Spec.SupportedAPIExports {
		w := tree.Resolve(target.Namespace, ref.Path)
		if w == nil {
			found.missing = append(found.missing, ref)
			continue
		}
		ref.Path = w.Spec.Path
		if slices.Contains(found.resolved, ref) {
			continue
		}
		found.resolved = append(found.resolved, ref)

		var export v1alpha1.APIExport
		if err := r.Get(ctx, client.ObjectKey{Namespace: w.Spec.Namespace, Name: ref.Export}, &export); client.IgnoreNotFound(err) != nil {
			return found, fmt.Errorf("reading APIExport %s: %w", ref.Export, err)
		} else if err != nil {
			found.missing = append(found.missing, ref)
			found.coming = found.coming || ref.Export == v1alpha1.KubernetesExportName
		}
		for _, resource := range export.Spec.Resources {
			if !slices.Contains(found.resources, resource.GroupResource) {
				found.resources = append(found.resources, resource.GroupResource)
			}
		}
	}
	return found, nil
}

func (e exports) kinds() []*translate.Kind {
	return slices.DeleteFunc(slices.Clone(translate.Kinds), func(k *translate.Kind) bool {
		return k.NeedsExport() && !slices.Contains(e.resources, k.Ref())
	})
}
