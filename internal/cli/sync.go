package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
	"github.com/holdfast-dev/holdfast/internal/translate"
)

func newSyncCommand() *cobra.Command {
	var flags syncFlags
	cmd := &cobra.Command{
		Use:   "sync NAME --target-kubeconfig FILE",
		Short: "Add a cluster to the current workspace as a target",
		Long: `Store a cluster's kubeconfig in the current workspace, and create a SyncTarget that
supports that workspace's kubernetes export. Only one context is stored, with the
files that it names embedded.

A rerun replaces the kubeconfig, adds the resources, exports and labels that are
given, and keeps the rest. A target that does not answer yet is not an error.`,
		Example: `  holdfast workload sync east --target-kubeconfig east.yaml --labels region=east
  holdfast workload sync east --target-kubeconfig east.yaml --resources certificates.cert-manager.io`,
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) != 1 {
				return fmt.Errorf("expected one NAME, and got %q; a list with spaces in it needs quotes", args)
			}
			return nil
		},
	}
	connection := addConnectionFlags(cmd)
	flags.add(cmd.Flags())
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		request, err := flags.parse(cmd.Flags(), args[0])
		if err != nil {
			return err
		}
		hub, err := connection.client(cmd)
		if err != nil {
			return err
		}
		e := enrolment{syncRequest: request}
		if e.workspace, err = connection.currentWorkspace(cmd.Context(), hub); err != nil {
			return err
		}
		advice, err := e.prepare(cmd, connection)
		if err != nil {
			return err
		}
		written, err := e.write(cmd.Context(), hub, cmd.OutOrStdout())
		if err != nil {
			return err
		}
		fmt.Fprint(cmd.OutOrStdout(), advice)
		if flags.timeout == 0 {
			return nil
		}
		return written.await(cmd.Context(), hub, cmd.OutOrStdout(), flags.timeout)
	}
	return cmd
}

// enrolment is a request to add a target to one workspace.
type enrolment struct {
	syncRequest
	workspace *v1alpha1.Workspace
	// exported is what the request's resources resolved to.
	exported []v1alpha1.GroupResource
}

func (e *enrolment) key(name string) client.ObjectKey {
	return client.ObjectKey{Namespace: e.workspace.Spec.Namespace, Name: name}
}

// prepare resolves the resources and rehearses every write, so that what the hub
// refuses leaves nothing behind. It returns what to tell the user after the writes.
func (e *enrolment) prepare(cmd *cobra.Command, c connection) (advice string, err error) {
	// This has no warning handler: a rehearsal would warn of the Secret that it did not make.
	config, err := restConfig(c.flags.ToRawKubeConfigLoader())
	if err != nil {
		return "", err
	}
	hub, err := newClient(config)
	if err != nil {
		return "", err
	}
	if len(e.resources) > 0 {
		onHub, err := discover(cmd.Context(), config)
		if err != nil {
			return "", fmt.Errorf("reading the hub's APIs: %w", err)
		}
		if e.exported, err = resolveResources(cmd.Context(), e.syncRequest, *onHub, cmd.ErrOrStderr()); err != nil {
			return "", err
		}
		advice = publishAdvice(e.workspace, e.exported, *onHub, c.kubectl())
	}
	_, err = e.write(cmd.Context(), client.NewDryRunClient(hub), io.Discard)
	return advice, err
}

// write makes the SyncTarget last, so that the operator finds all that it names.
func (e *enrolment) write(ctx context.Context, hub client.Client, out io.Writer) (writtenTarget, error) {
	var written writtenTarget
	var targets v1alpha1.SyncTargetList
	if err := hub.List(ctx, &targets, client.InNamespace(e.workspace.Spec.Namespace)); err != nil {
		return written, fmt.Errorf("listing SyncTargets: %w", err)
	}
	secret, secretResult, err := e.writeSecret(ctx, hub, targets.Items, out)
	if err != nil {
		return written, err
	}
	if err := e.writeExport(ctx, hub, out); err != nil {
		return written, err
	}
	target, result, err := upsert(ctx, hub, e.key(e.name), func(target *v1alpha1.SyncTarget) error {
		if target.DeletionTimestamp != nil {
			return errors.New("it is being deleted; run this again once it has gone")
		}
		target.Spec.Connection.Type, target.Spec.Connection.KubeconfigSecretRef = v1alpha1.ConnectionKubeconfig, &secret
		e.applyTo(target, e.workspace.Spec.Path)
		return nil
	})
	if err != nil {
		return written, fmt.Errorf("writing SyncTarget %s: %w", e.name, err)
	}
	fmt.Fprintf(out, "SyncTarget %s %s in workspace %s.\n", e.name, result, e.workspace.Spec.Path)
	return writtenTarget{SyncTarget: target, newKubeconfig: secretResult != controllerutil.OperationResultNone}, nil
}

// writeExport adds to the workspace's own export. With nothing to add, it leaves
// making it to the operator, and so needs no right to it.
func (e *enrolment) writeExport(ctx context.Context, hub client.Client, out io.Writer) error {
	if len(e.exported) == 0 {
		return nil
	}
	_, result, err := upsert(ctx, hub, e.key(v1alpha1.KubernetesExportName), func(export *v1alpha1.APIExport) error {
		if export.UID == "" {
			export.Spec.Resources = translate.DefaultExport()
		}
		for _, resource := range e.exported {
			if !slices.ContainsFunc(export.Spec.Resources, func(has v1alpha1.ExportedResource) bool { return has.GroupResource == resource }) {
				export.Spec.Resources = append(export.Spec.Resources, v1alpha1.ExportedResource{GroupResource: resource})
			}
		}
		return nil
	})
	if err != nil {
		return fmt.Errorf("writing APIExport %s: %w", v1alpha1.KubernetesExportName, err)
	}
	names := make([]string, len(e.exported))
	for i, resource := range e.exported {
		names[i] = resource.String()
	}
	fmt.Fprintf(out, "APIExport %s %s; it includes %s.\n", v1alpha1.KubernetesExportName, result, strings.Join(names, ", "))
	return nil
}
