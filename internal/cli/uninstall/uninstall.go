// Package uninstall is `holdfast uninstall`, which removes from the hub what would
// block it once the operator is gone. It never touches a target.
package uninstall

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	registrationv1 "k8s.io/api/admissionregistration/v1"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/discovery"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/holdfast-dev/holdfast/internal/cli/session"
	"github.com/holdfast-dev/holdfast/internal/hub/removal"
	"github.com/holdfast-dev/holdfast/internal/serve/admission"
)

var namespaceKind = corev1.SchemeGroupVersion.WithKind("Namespace")

const allowTwiceFlag = "allow-running-twice"

// NewCommand returns `uninstall`.
func NewCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "uninstall",
		Short: "Remove the webhooks, finalizers and virtual Nodes that a stopped operator leaves on the hub",
		Long: `Remove what would block the hub once the operator is gone: its webhook
configurations, admission policies and finalizers, the virtual Nodes with the
Pods that are bound to them, mirrors and inert volumes. Stop the operator first.
No target is touched, so every copy keeps running. The CRDs and your other
objects stay. Webhooks that run on targets can no longer be reached, so they are
set to fail open.

On a cluster hub, controllers then make new Pods on the hub's own Nodes. While
that would run a workload twice, the command refuses, and removes nothing.`,
		Args: cobra.NoArgs,
	}
	s := session.New(cmd)
	check := cmd.Flags().Bool("check", false, "Only check that no workload would run twice; the operator may be running")
	allowTwice := cmd.Flags().Bool(allowTwiceFlag, false, "Uninstall even if workloads then run both on a cluster hub's own Nodes and on targets")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		config, err := s.Config()
		if err != nil {
			return err
		}
		// Listing every kind draws a warning for each that is deprecated.
		config.WarningHandler = rest.NoWarnings{}
		hub, err := session.NewClient(config)
		if err != nil {
			return err
		}
		kinds, err := discovery.NewDiscoveryClientForConfig(config)
		if err != nil {
			return fmt.Errorf("making a client for the hub: %w", err)
		}
		u := &uninstaller{hub: hub, discovery: kinds, out: s.Printer()}
		// This comes before the test for an operator, since the way out needs one that runs.
		if !*allowTwice {
			if err := u.requireNothingRunsTwice(cmd.Context()); err != nil {
				return err
			}
		}
		switch {
		case !*check:
			return u.run(cmd.Context())
		case !*allowTwice:
			u.out.Say("No workload would run twice.")
		}
		return nil
	}
	return cmd
}

// uninstaller is one run of the command.
type uninstaller struct {
	hub       client.Client
	discovery *discovery.DiscoveryClient
	out       session.Printer
	changed   bool
	// unconverted holds the kinds whose conversion webhook is on a target, and so no longer answers.
	unconverted []schema.GroupKind
}

func (u *uninstaller) run(ctx context.Context) error {
	if err := u.requireNoOperator(ctx); err != nil {
		return err
	}
	// A webhook that nobody serves refuses writes, so these go first.
	for _, configuration := range slices.Concat(webhookConfigurations(), admissionPolicies()) {
		if err := u.remove(ctx, configuration); err != nil {
			return err
		}
	}
	if u.changed {
		if err := u.requireWebhooksStayGone(ctx); err != nil {
			return err
		}
	}
	canary := metadataOf(appsv1.SchemeGroupVersion.WithKind("Deployment"), session.CanaryDeployment)
	canary.Namespace = session.OperatorNamespace
	silent, releaseErr := u.releaseCallers(ctx)
	kinds, err := u.namespacedKinds(ctx, silent)
	kinds, finalizersErr := u.removeFinalizers(ctx, kinds)
	if err := errors.Join(releaseErr, err, finalizersErr, u.removeNodes(ctx), u.removeMirrorsAndInert(ctx, kinds),
		u.restoreIngresses(ctx), u.remove(ctx, canary)); err != nil {
		return fmt.Errorf("the uninstall is not complete; mend this and run it again:\n%w", err)
	}
	if !u.changed {
		u.out.Say("The hub has no webhook or finalizer of Holdfast's.")
	}
	u.out.Say("No target was touched: every copy keeps running.")
	return u.reportLeftovers(ctx)
}

func metadataOf(kind schema.GroupVersionKind, name string) *metav1.PartialObjectMetadata {
	o := &metav1.PartialObjectMetadata{ObjectMeta: metav1.ObjectMeta{Name: name}}
	o.SetGroupVersionKind(kind)
	return o
}

func webhookConfigurations() []*metav1.PartialObjectMetadata {
	return []*metav1.PartialObjectMetadata{
		metadataOf(registrationv1.SchemeGroupVersion.WithKind("MutatingWebhookConfiguration"), admission.ConfigurationName),
		metadataOf(registrationv1.SchemeGroupVersion.WithKind("ValidatingWebhookConfiguration"), admission.ConfigurationName),
	}
}

func admissionPolicies() (policies []*metav1.PartialObjectMetadata) {
	for _, name := range []string{admission.NodePolicyName, admission.AdvicePolicyName} {
		policies = append(policies,
			metadataOf(registrationv1.SchemeGroupVersion.WithKind("ValidatingAdmissionPolicyBinding"), name),
			metadataOf(registrationv1.SchemeGroupVersion.WithKind("ValidatingAdmissionPolicy"), name))
	}
	return policies
}

func (u *uninstaller) remove(ctx context.Context, o *metav1.PartialObjectMetadata) error {
	what := o.Kind + " " + strings.TrimPrefix(o.Namespace+"/"+o.Name, "/")
	if err := u.hub.Delete(ctx, o); apierrors.IsNotFound(err) {
		return nil
	} else if err != nil {
		return fmt.Errorf("deleting %s: %w", what, err)
	}
	u.changed = true
	u.out.Say("Deleted %s.", what)
	return nil
}

// present reports whether an object exists, and is not being deleted.
func (u *uninstaller) present(ctx context.Context, o *metav1.PartialObjectMetadata) (bool, error) {
	err := u.hub.Get(ctx, client.ObjectKeyFromObject(o), o)
	if client.IgnoreNotFound(err) != nil {
		return false, fmt.Errorf("reading %s %s: %w", o.Kind, o.Name, err)
	}
	return err == nil && o.DeletionTimestamp == nil, nil
}

func (u *uninstaller) reportLeftovers(ctx context.Context) error {
	var crds []string
	for _, name := range removal.CRDNames {
		if present, err := u.present(ctx, metadataOf(removal.CRDKind, name)); err != nil {
			return err
		} else if present {
			crds = append(crds, name)
		}
	}
	if len(crds) > 0 {
		u.out.Say("The CRDs are left, with their objects. To remove them:\n  kubectl delete crd %s", strings.Join(crds, " "))
	} else {
		u.out.Say("No CRD of Holdfast's is left.")
	}
	present, err := u.present(ctx, metadataOf(namespaceKind, session.OperatorNamespace))
	if present {
		u.out.Say("Namespace %s and the operator's RBAC are left too.", session.OperatorNamespace)
	}
	return err
}
