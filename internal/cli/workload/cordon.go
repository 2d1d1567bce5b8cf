package workload

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
)

func newCordonCommand() *cobra.Command {
	return onTarget(&cobra.Command{
		Use:   "cordon NAME",
		Short: "Keep new namespaces off a target, and move nothing",
	}, cordon)
}

func newUncordonCommand() *cobra.Command {
	return onTarget(&cobra.Command{
		Use:   "uncordon NAME",
		Short: "Let a target take new namespaces again, and end its drain",
	}, uncordon)
}

func cordon(ctx context.Context, op *operation) error {
	if op.target.Spec.Unschedulable {
		op.out.Say("Target %s is already cordoned.", op.ref.Name)
		return nil
	}
	if err := op.patch(ctx, func(t *v1alpha1.SyncTarget) { t.Spec.Unschedulable = true }); err != nil {
		return err
	}
	op.out.Say("Target %s is cordoned: it takes nothing new.", op.ref.Name)
	return nil
}

func uncordon(ctx context.Context, op *operation) error {
	drained := op.target.Spec.EvictAfter != nil
	if !op.target.Spec.Unschedulable && !drained {
		op.out.Say("Target %s is not cordoned.", op.ref.Name)
		return nil
	}
	if err := op.patch(ctx, func(t *v1alpha1.SyncTarget) { t.Spec.Unschedulable, t.Spec.EvictAfter = false, nil }); err != nil {
		return err
	}
	op.out.Say("Target %s is uncordoned.", op.ref.Name)
	if drained {
		op.out.Say("Its drain has ended. Namespaces that have left it stay away, and those that were still moving return.")
	}
	return nil
}
