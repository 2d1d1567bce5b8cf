package controllers

import (
	"github.com/holdfast-dev/holdfast/api/v1alpha1"
	"github.com/holdfast-dev/holdfast/internal/agentmanifest"
	"github.com/holdfast-dev/holdfast/internal/syncer"
)

// credentialsOf words the remedies that depend on how a target is reached.
func credentialsOf(target *v1alpha1.SyncTarget) syncer.Credentials {
	if target.Spec.Connection.KubeconfigSecretRef != nil {
		return syncer.Credentials{
			Renew:    "Put a kubeconfig with new ones in the Secret.",
			Grant:    "Grant it to the kubeconfig's user.",
			Redirect: "Correct the kubeconfig.",
		}
	}
	apply := agentmanifest.HowToApply(target)
	return syncer.Credentials{
		Renew:    "If the agent's ServiceAccount is gone, run " + apply + ". Then restart the agent.",
		Grant:    "To bring the agent's role up to date, run " + apply + ".",
		Redirect: "Move the agent to the cluster that was meant.",
	}
}
