package uninstall

import (
	"context"
	"fmt"
	"time"

	coordinationv1 "k8s.io/api/coordination/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
	"github.com/holdfast-dev/holdfast/internal/cli/session"
	"github.com/holdfast-dev/holdfast/internal/hub/removal"
	"github.com/holdfast-dev/holdfast/internal/serve/admission"
)

const (
	// maxClockSkew is how long ago a Lease must have expired, by this machine's
	// clock, to be taken as dead without watching it.
	maxClockSkew = 5 * time.Minute
	// repairTime is ample for a running operator to register its webhooks again.
	repairTime = 2 * time.Second
)

func errOperatorRuns(sign string) error {
	return fmt.Errorf("an operator is running, and would undo the uninstall (%s): stop it first", sign)
}

func (u *uninstaller) requireNoOperator(ctx context.Context) error {
	// admission.Ready creates a Workspace as a dry run, which fails if that CRD is gone or being deleted.
	canProbe, err := u.present(ctx, metadataOf(removal.CRDKind, "workspaces."+v1alpha1.GroupName))
	if err != nil {
		return err
	}
	if canProbe {
		switch err := admission.Ready(ctx, u.hub); {
		case err == nil:
			return errOperatorRuns("its webhooks answer")
		case apierrors.IsForbidden(err):
			return fmt.Errorf("cannot tell whether an operator is running: %w", err)
		}
	}
	return u.requireLeaseIdle(ctx)
}

// requireLeaseIdle watches a held Lease for its whole duration. One read cannot
// tell a killed leader's Lease from a live one's; only a renewal can.
func (u *uninstaller) requireLeaseIdle(ctx context.Context) error {
	key := client.ObjectKey{Namespace: session.OperatorNamespace, Name: session.LeaderLease}
	read := func(ctx context.Context) (spec coordinationv1.LeaseSpec, held bool, err error) {
		var lease coordinationv1.Lease
		if err := u.hub.Get(ctx, key, &lease); client.IgnoreNotFound(err) != nil {
			return spec, false, fmt.Errorf("reading Lease %s: %w", key, err)
		}
		return lease.Spec, ptr.Deref(lease.Spec.HolderIdentity, "") != "" && lease.Spec.RenewTime != nil, nil
	}
	first, held, err := read(ctx)
	duration := time.Duration(ptr.Deref(first.LeaseDurationSeconds, 0)) * time.Second
	if !held || time.Since(first.RenewTime.Time) > duration+maxClockSkew {
		return err
	}
	u.out.Say("Lease %s is held. Watching it for up to %s, to see whether its holder is alive.", key, duration)
	expiry := time.Now().Add(duration)
	return wait.PollUntilContextCancel(ctx, session.PollInterval, false, func(ctx context.Context) (bool, error) {
		latest, held, err := read(ctx)
		if held && !latest.RenewTime.Equal(first.RenewTime) {
			return false, errOperatorRuns(fmt.Sprintf("Lease %s is being renewed", key))
		}
		return !held || time.Now().After(expiry), err
	})
}

// requireWebhooksStayGone catches an operator that gives no other sign: one
// without leader election, on a hub that has lost its CRDs or cannot call it.
func (u *uninstaller) requireWebhooksStayGone(ctx context.Context) error {
	select {
	case <-ctx.Done():
		return ctx.Err()
	case <-time.After(repairTime):
	}
	for _, configuration := range webhookConfigurations() {
		if back, err := u.present(ctx, configuration); err != nil {
			return err
		} else if back {
			return errOperatorRuns("it has registered its webhooks again")
		}
	}
	return nil
}
