package cli

import (
	"context"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
	"github.com/holdfast-dev/holdfast/internal/decide/translate"
	"github.com/holdfast-dev/holdfast/internal/decide/workspace"
)

func newSyncCommand() *cobra.Command {
	var flags syncFlags
	cmd := &cobra.Command{
		Use:   "sync NAME (-o FILE | --target-kubeconfig FILE)",
		Short: "Add a cluster to the current workspace as a target",
		Long: `Create a SyncTarget that supports the current workspace's kubernetes export.

With -o, write the manifest of an agent, which you apply to the cluster and which
dials out to the hub. With --target-kubeconfig, store one context of the cluster's
kubeconfig, by which the operator connects to it.

A rerun adds the resources, exports and labels that are given, and keeps the rest,
an agent's token included. A target that does not answer yet is not an error.`,
		Example: `  holdfast workload sync edge --syncer-image IMAGE -o edge-agent.yaml
  holdfast workload sync edge --rotate-token -o - | kubectl --context edge apply -f -
  holdfast workload sync east --target-kubeconfig east.yaml --labels region=east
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
		warnOfKCPFlags(cmd.Flags(), cmd.ErrOrStderr())
		e := &enrolment{syncRequest: request, stdout: cmd.OutOrStdout(), out: cmd.OutOrStdout(), warnings: cmd.ErrOrStderr()}
		enrol := e.throughKubeconfig
		if request.agent != nil {
			enrol = e.throughAgent
			if isStream(request.agent.output) {
				e.out = e.warnings
			}
		}
		if err := e.observe(cmd, connection); err != nil {
			return err
		}
		advice, err := e.resolve(cmd.Context(), connection)
		if err != nil {
			return err
		}
		written, err := enrol(cmd.Context())
		if err != nil {
			return err
		}
		fmt.Fprint(e.out, advice)
		if request.timeout == 0 {
			return nil
		}
		return awaitTarget(cmd.Context(), e.hub, written, e.out, request.timeout)
	}
	return cmd
}

// enrolment is a request to add a target to one workspace.
type enrolment struct {
	syncRequest
	// out is for messages, and is not stdout if the manifest goes there.
	stdout, out, warnings io.Writer
	// Every write is first made through rehearsal, so that what the hub refuses leaves nothing behind.
	hub, rehearsal client.Client

	tree      workspace.Tree
	workspace *v1alpha1.Workspace
	// existing is the SyncTarget as it was found. It is empty if there was none.
	existing *v1alpha1.SyncTarget
	// exported is what the request's resources resolved to.
	exported []v1alpha1.GroupResource
}

func (e *enrolment) key(name string) client.ObjectKey {
	return client.ObjectKey{Namespace: e.workspace.Spec.Namespace, Name: name}
}

func (e *enrolment) say(format string, args ...any) { fmt.Fprintf(e.out, format+"\n", args...) }

func (e *enrolment) warn(format string, args ...any) {
	fmt.Fprintf(e.warnings, "Warning: "+format+"\n", args...)
}

// observe finds the workspace and the SyncTarget.
func (e *enrolment) observe(cmd *cobra.Command, c connection) (err error) {
	if e.hub, err = c.client(cmd); err != nil {
		return err
	}
	if e.tree, err = readTree(cmd.Context(), e.hub); err != nil {
		return err
	}
	if e.workspace, err = c.currentIn(cmd.Context(), e.hub, e.tree); err != nil {
		return err
	}
	e.existing = &v1alpha1.SyncTarget{}
	if err := e.hub.Get(cmd.Context(), e.key(e.name), e.existing); client.IgnoreNotFound(err) != nil {
		return fmt.Errorf("reading SyncTarget %s: %w", e.name, err)
	}
	return nil
}

// resolve looks the resources up, and returns what to tell the user after the writes.
func (e *enrolment) resolve(ctx context.Context, c connection) (advice string, err error) {
	// This has no warning handler: a rehearsal would warn of the Secret that it did not make.
	config, err := restConfig(c.flags.ToRawKubeConfigLoader())
	if err != nil {
		return "", err
	}
	quiet, err := newClient(config)
	if err != nil {
		return "", err
	}
	if e.rehearsal = client.NewDryRunClient(quiet); len(e.resources) == 0 {
		return "", nil
	}
	onHub, err := discover(ctx, config)
	if err != nil {
		return "", fmt.Errorf("reading the hub's APIs: %w", err)
	}
	if e.exported, err = resolveResources(ctx, e.syncRequest, *onHub, e.warnings); err != nil {
		return "", err
	}
	return publishAdvice(e.workspace, e.exported, *onHub, c.kubectl()), nil
}

// writeTarget makes the SyncTarget after its export, so that the operator finds all that it names.
func (e *enrolment) writeTarget(ctx context.Context, hub client.Client, out io.Writer, connect func(*v1alpha1.SyncTarget) error) (*v1alpha1.SyncTarget, error) {
	if err := e.writeExport(ctx, hub, out); err != nil {
		return nil, err
	}
	target, result, err := upsert(ctx, hub, e.key(e.name), func(target *v1alpha1.SyncTarget) error {
		if target.DeletionTimestamp != nil {
			return errBeingDeleted
		}
		e.applyTo(target, e.workspace.Spec.Path)
		return connect(target)
	})
	if err != nil {
		return nil, fmt.Errorf("writing SyncTarget %s: %w", e.name, err)
	}
	fmt.Fprintf(out, "SyncTarget %s %s in workspace %s.\n", e.name, result, e.workspace.Spec.Path)
	return target, nil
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
