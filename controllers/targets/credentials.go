package targets

import (
	"github.com/holdfast-dev/holdfast/api/v1alpha1"
	"github.com/holdfast-dev/holdfast/internal/connect/enrol"
	"github.com/holdfast-dev/holdfast/internal/engine/runner"
)

// credentialAdvice returns the advice for the runner's messages, which depends on how a target is reached.
func credentialAdvice(target *v1alpha1.SyncTarget) runner.Credentials {
	if target.Spec.Connection.KubeconfigSecretRef != nil {
		return runner.Credentials{
			Renew:    "Put a kubeconfig with new ones in the Secret.",
			Grant:    "Grant it to the kubeconfig's user.",
			Redirect: "Correct the kubeconfig.",
		}
	}
	apply := enrol.HowToApply(target)
	return runner.Credentials{
		Renew:    "If the agent's ServiceAccount is gone, run " + apply + ". Then restart the agent.",
		Grant:    "To bring the agent's role up to date, run " + apply + ".",
		Redirect: "Move the agent to the cluster that was meant.",
	}
}
