package controllers

import (
	"context"
	"crypto/sha256"
	"fmt"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime"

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
