package workload

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/client-go/util/retry"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
	"github.com/holdfast-dev/holdfast/internal/cli/display"
	"github.com/holdfast-dev/holdfast/internal/cli/distinct"
)

var podSecurityLevels = []v1alpha1.PodSecurityLevel{v1alpha1.PodSecurityRestricted, v1alpha1.PodSecurityBaseline, v1alpha1.PodSecurityPrivileged}

// trust is one run of `workload trust`.
type trust struct {
	namespaces []string
	level      v1alpha1.PodSecurityLevel
	revoke     bool
}

func newTrustCommand() *cobra.Command {
	t := &trust{}
	cmd := onTarget(&cobra.Command{
		Use:   "trust TARGET NAMESPACE...",
		Short: "Let an operator in some namespaces act on the hub from a target",
		Long: `Trust a target with the namespaces of an operator. The target then gets the tokens
of their ServiceAccounts, even those that may read the hub's Secrets, and the hub
calls the webhooks and aggregated APIs that run there.

Whoever controls the target can then do on the hub all that this operator can.
So you need the right to read all of the hub's Secrets.`,
		Example: "  holdfast workload trust east tekton-pipelines\n  holdfast workload trust east tekton-pipelines --revoke",
	}, t.run)
	cmd.Flags().StringVar((*string)(&t.level), "pod-security", "", "The level of Pod Security for these namespaces alone: restricted, baseline or privileged")
	cmd.Flags().BoolVar(&t.revoke, "revoke", false, "Take back the trust, the tokens that it gave, and any level of Pod Security")
	cmd.Args = t.parse
	return cmd
}

func (t *trust) parse(cmd *cobra.Command, args []string) error {
	if len(args) < 2 {
		return errors.New("name a target and at least one namespace, as in: holdfast workload trust east tekton-pipelines")
	}
	if cmd.Flags().Changed("pod-security") && !slices.Contains(podSecurityLevels, t.level) {
		return fmt.Errorf("--pod-security is %q: it must be restricted, baseline or privileged", t.level)
	}
	if t.revoke && t.level != "" {
		return errors.New("--revoke takes back any level of Pod Security too, so leave out --pod-security")
	}
	t.namespaces = distinct.Append(nil, args[1:]...)
	for _, name := range t.namespaces {
		if faults := validation.IsDNS1123Label(name); len(faults) > 0 {
			return fmt.Errorf("%q is not a namespace's name; give each as an argument of its own: %s", name, strings.Join(faults, "; "))
		}
	}
	return nil
}

// edited returns a target's exceptions as they are to be.
func (t *trust) edited(exceptions []v1alpha1.NamespaceException) []v1alpha1.NamespaceException {
	exceptions = slices.Clone(exceptions)
	if t.revoke {
		return slices.DeleteFunc(exceptions, func(e v1alpha1.NamespaceException) bool { return slices.Contains(t.namespaces, e.Namespace) })
	}
	for _, name := range t.namespaces {
		i := slices.IndexFunc(exceptions, func(e v1alpha1.NamespaceException) bool { return e.Namespace == name })
		if i < 0 {
			i, exceptions = len(exceptions), append(exceptions, v1alpha1.NamespaceException{Namespace: name})
		}
		if exceptions[i].Trusted = true; t.level != "" {
			exceptions[i].PodSecurity = t.level
		}
	}
	return exceptions
}

func (t *trust) run(ctx context.Context, op *operation) error {
	var before []v1alpha1.NamespaceException
	// The list is replaced whole, so the write must not undo someone else's.
	err := retry.RetryOnConflict(retry.DefaultBackoff, func() error {
		if err := op.reread(ctx); err != nil {
			return err
		}
		before = op.target.Spec.Exceptions
		if slices.Equal(before, t.edited(before)) {
			return nil
		}
		return op.patch(ctx, func(target *v1alpha1.SyncTarget) { target.Spec.Exceptions = t.edited(before) }, client.MergeFromWithOptimisticLock{})
	})
	if err != nil {
		return err
	}
	if t.revoke {
		t.tellRevoked(op, &v1alpha1.SyncTargetSpec{Exceptions: before})
	} else {
		t.tellTrusted(ctx, op)
	}
	return nil
}

func (t *trust) tellTrusted(ctx context.Context, op *operation) {
	op.out.Say("Target %s is trusted with %s.", op.ref.Name, display.Sorted(t.namespaces))
	op.out.Say("Whoever controls that cluster can now act on the hub as any ServiceAccount whose pods run there. Some may read all Secrets, " +
		"and so other targets' credentials. They also see, and can change or refuse, every write that a webhook there is called for.")
	op.out.Say("Pods that are running there can take a minute to get their tokens.")
	if t.level != "" {
		op.out.Say("Pod Security there is %s.", t.level)
	}
	for _, name := range t.namespaces {
		if apierrors.IsNotFound(op.hub.Get(ctx, client.ObjectKey{Name: name}, &corev1.Namespace{})) {
			op.out.Say("The hub has no namespace %s yet. The trust holds for whichever gets that name.", name)
		}
	}
}

func (t *trust) tellRevoked(op *operation, before *v1alpha1.SyncTargetSpec) {
	for _, name := range t.namespaces {
		if had := before.ExceptionFor(name); had.Trusted {
			op.out.Say("Target %s is no longer trusted with %s. The tokens that it got by that trust are revoked, and the hub's calls to it fail.", op.ref.Name, name)
		} else {
			op.out.Say("Target %s was not trusted with %s.", op.ref.Name, name)
		}
	}
}
