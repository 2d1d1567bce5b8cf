package webhooks

// The match conditions list fields because a Go client that only removes a
// finalizer also rewrites "10m" as "10m0s". evictAfter is among them because the
// schema admits times that Go cannot read, and one such would stop every watch.

// +kubebuilder:webhook:name=synctarget.workload.kcp.io,path=/mutate-workload-kcp-io-v1alpha1-synctarget,mutating=true,failurePolicy=fail,sideEffects=None,admissionReviewVersions=v1,groups=workload.kcp.io,versions=v1alpha1,resources=synctargets,verbs=create;update,patch=`{"matchConditions":[{"name":"connection-changes","expression":"request.operation != 'UPDATE' || object.spec.?connection != oldObject.spec.?connection"}]}`
// +kubebuilder:webhook:name=synctarget.workload.kcp.io,path=/validate-workload-kcp-io-v1alpha1-synctarget,mutating=false,failurePolicy=fail,sideEffects=None,admissionReviewVersions=v1,groups=workload.kcp.io,versions=v1alpha1,resources=synctargets,verbs=create;update,patch=`{"matchConditions":[{"name":"checked-field-changes","expression":"request.operation != 'UPDATE' || ['supportedAPIExports', 'connection', 'cells', 'evictAfter', 'exceptions'].exists(f, object.spec[?f] != oldObject.spec[?f])"}]}`

import (
	"context"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/utils/ptr"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
	"github.com/holdfast-dev/holdfast/internal/connect/enrol"
	"github.com/holdfast-dev/holdfast/internal/kube/kubeconfig"
)

func defaultSyncTarget(old, target *v1alpha1.SyncTarget) {
	connection := &target.Spec.Connection
	named := connection.KubeconfigSecretRef != nil
	// An apply or a patch that adds or removes the Secret carries along the type
	// that was defaulted before, which the user never wrote.
	carried := old != nil && old.Spec.Connection.Type == connection.Type && named != (old.Spec.Connection.KubeconfigSecretRef != nil)
	if connection.Type != "" && !carried {
		return
	}
	connection.Type = v1alpha1.ConnectionAgent
	if named {
		connection.Type = v1alpha1.ConnectionKubeconfig
	}
}

func reviewSyncTarget(ctx context.Context, r *review, old, target *v1alpha1.SyncTarget) error {
	var was v1alpha1.SyncTargetSpec
	if old != nil {
		was = old.Spec
	} else if home, err := r.requireHome(ctx, "SyncTarget", target.Namespace); !home {
		return err
	}
	spec := target.Spec
	if len(spec.Cells) > 0 && !maps.Equal(spec.Cells, was.Cells) {
		r.warn(specPath.Child("cells"), "has no effect; select targets by their labels")
	}
	if spec.Connection.Type == v1alpha1.ConnectionAgent {
		reviewTokenHashes(r, was.Connection, target)
	}
	if secret := spec.Connection.KubeconfigSecretRef; secret != nil && !ptr.Equal(secret, was.Connection.KubeconfigSecretRef) {
		if err := reviewKubeconfig(ctx, r, target.Namespace, *secret); err != nil {
			return err
		}
	}
	if err := reviewExceptions(ctx, r, was, spec); err != nil {
		return err
	}
	return r.checkExports(ctx, specPath.Child("supportedAPIExports"), target.Namespace, was.SupportedAPIExports, spec.SupportedAPIExports)
}

// reviewExceptions guards trust. A trusted target can get a token that reads every Secret, and its webhooks see every write.
// Another connection can lead to another cluster, and so gives the trust anew.
func reviewExceptions(ctx context.Context, r *review, was, spec v1alpha1.SyncTargetSpec) error {
	reconnected := !equality.Semantic.DeepEqual(was.Connection, spec.Connection)
	for i, exception := range spec.Exceptions {
		at := specPath.Child("exceptions").Index(i)
		switch before := was.ExceptionFor(exception.Namespace); {
		case exception.Trusted && before.Trusted && reconnected:
			if allowed, err := r.require(ctx, specPath.Child("connection"), "changing the connection of a trusted target", getSecrets("", "")); !allowed {
				return err
			}
		case exception == before:
		case r.tree.Reserved(exception.Namespace):
			r.refuse(field.Invalid(at.Child("namespace"), exception.Namespace, "this namespace can belong to no workspace, so it never runs on a target"))
		case exception.Trusted && !before.Trusted:
			if allowed, err := r.require(ctx, at.Child("trusted"), "trusting a target", getSecrets("", "")); !allowed {
				return err
			}
		}
	}
	return nil
}

// reviewTokenHashes adds to the schema, which checks the form of each hash.
func reviewTokenHashes(r *review, was v1alpha1.Connection, target *v1alpha1.SyncTarget) {
	at, hashes := specPath.Child("connection", "agentTokenHashes"), target.Spec.Connection.AgentTokenHashes
	switch {
	case len(hashes) > 0:
	case len(was.AgentTokenHashes) > 0:
		r.warn(at, "with none left, the agent is cut off; for a new token, run %s", enrol.HowToApply(target))
	case was.Type != v1alpha1.ConnectionAgent:
		r.warn(at, "with none, an Agent target stays Pending; run %s", enrol.HowToApply(target))
	}
	if i := slices.Index(hashes, enrol.HashToken("")); i >= 0 {
		r.refuse(field.Invalid(at.Index(i), hashes[i], "this is the hash of an empty token; check the variable or file that was hashed"))
	}
}

func reviewKubeconfig(ctx context.Context, r *review, namespace string, reference v1alpha1.SecretKeyReference) error {
	at := specPath.Child("connection", "kubeconfigSecretRef")
	if r.refuse(malformed(at.Child("name"), reference.Name, validation.IsDNS1123Subdomain)) ||
		(reference.Key != "" && r.refuse(malformed(at.Child("key"), reference.Key, validation.IsConfigMapKey))) {
		return nil
	}
	// Permission comes first: the answers below tell something of the Secret.
	if allowed, err := r.require(ctx, at, "naming a kubeconfig", getSecrets(namespace, reference.Name)); !allowed {
		return err
	}
	var secret corev1.Secret
	found, err := r.hub.find(ctx, namespace, reference.Name, &secret)
	if err != nil {
		return err
	}
	if !found {
		r.warn(at, "namespace %q has no Secret %q yet; the target waits for it", namespace, reference.Name)
	} else if _, err := kubeconfig.FromSecret(&secret, reference.Key, r.hub.reach); err != nil {
		r.refuse(field.Invalid(at, reference.Name, err.Error()))
	}
	return nil
}
