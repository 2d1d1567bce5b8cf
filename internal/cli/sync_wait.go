package cli

import (
	"context"
	"fmt"
	"io"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/util/wait"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
)

// reconnectTime is how long the operator gets to try a new kubeconfig. A changed
// Secret leaves the generation as it is, so status cannot tell that it has.
const reconnectTime = 3 * time.Second

// writtenTarget is a SyncTarget as `workload sync` left it.
type writtenTarget struct {
	*v1alpha1.SyncTarget
	newKubeconfig bool
}

// await prints the target's state once it is ready or the time is up. It fails
// only for a state that waiting does not mend.
func (w writtenTarget) await(ctx context.Context, hub client.Client, out io.Writer, timeout time.Duration) error {
	var trustFrom time.Time
	if w.newKubeconfig && w.Status.ObservedGeneration == w.Generation {
		trustFrom = time.Now().Add(reconnectTime)
	}
	target := w.SyncTarget
	observed := func() bool { return target.Status.ObservedGeneration >= w.Generation }
	is := func(condition string) bool {
		return observed() && meta.IsStatusConditionTrue(target.Status.Conditions, condition)
	}
	err := wait.PollUntilContextTimeout(ctx, pollInterval, timeout, true, func(ctx context.Context) (bool, error) {
		latest := &v1alpha1.SyncTarget{}
		if err := hub.Get(ctx, client.ObjectKeyFromObject(w), latest); lasting(err) {
			return false, err
		} else if err == nil {
			target = latest
		}
		return time.Now().After(trustFrom) && (is(v1alpha1.ConditionReady) || is(v1alpha1.ConditionStalled)), nil
	})
	ready := meta.FindStatusCondition(target.Status.Conditions, v1alpha1.ConditionReady)
	switch {
	case err != nil && (!wait.Interrupted(err) || ctx.Err() != nil):
		return fmt.Errorf("waiting for SyncTarget %s: %w", w.Name, err)
	case !observed() || ready == nil:
		fmt.Fprintln(out, "It is not ready yet: the operator has not looked at it. Check that it is running.")
	case time.Now().Before(trustFrom):
		fmt.Fprintln(out, "The operator may not have tried the new kubeconfig yet.")
	case is(v1alpha1.ConditionStalled):
		return fmt.Errorf("the SyncTarget stays, but cannot become ready (%s): %s", ready.Reason, ready.Message)
	case !is(v1alpha1.ConditionReady):
		fmt.Fprintf(out, "It is not ready yet (%s): %s\nThe operator keeps trying.\n", ready.Reason, ready.Message)
	default:
		fmt.Fprintln(out, "It is ready.")
		if meta.IsStatusConditionFalse(target.Status.Conditions, v1alpha1.ConditionAPIsCompatible) {
			fmt.Fprintln(out, "Not all of its APIs can be sent:", meta.FindStatusCondition(target.Status.Conditions, v1alpha1.ConditionAPIsCompatible).Message)
		}
	}
	return nil
}
