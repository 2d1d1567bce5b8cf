// Package workloadsync is `holdfast workload sync`, which adds a cluster as a target:
// through an agent that dials the hub, or through a kubeconfig that the operator uses.
package workloadsync

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
	"github.com/holdfast-dev/holdfast/internal/cli/session"
	"github.com/holdfast-dev/holdfast/internal/decide/workspace"
)

// NewCommand returns `workload sync`. version is the tag of the agent's default image.
func NewCommand(version string) *cobra.Command {
	flags := syncFlags{agent: agentFlags{defaultImage: defaultImage(version)}}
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
	s := session.New(cmd)
	flags.add(cmd.Flags())
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		request, err := flags.parse(cmd.Flags(), args[0])
		if err != nil {
			return err
		}
		warnOfKCPFlags(cmd.Flags(), cmd.ErrOrStderr())
		return run(cmd.Context(), s, request)
	}
	return cmd
}

func run(ctx context.Context, s *session.Session, request syncRequest) error {
	out := s.Printer()
	if request.agent != nil && isStream(request.agent.output) {
		out.Out = out.Err // Standard output is left to the manifest.
	}
	hub, err := readHub(ctx, s, request.name)
	if err != nil {
		return err
	}
	writer := targetWriter{request: request, workspace: hub.workspace}
	var advice string
	if len(request.resources) > 0 {
		onHub, err := session.Discover(ctx, hub.config)
		if err != nil {
			return fmt.Errorf("reading the hub's APIs: %w", err)
		}
		if writer.exported, err = resolveResources(ctx, request, *onHub, out); err != nil {
			return err
		}
		advice = publishAdvice(hub.workspace, writer.exported, *onHub, "kubectl"+s.HubFlags())
	}
	var written *v1alpha1.SyncTarget
	if request.agent != nil {
		e := &agentEnrolment{request: request, hub: hub, writer: writer, out: out}
		written, err = e.run(ctx, s.Printer().Out)
	} else {
		e := &kubeconfigEnrolment{request: request, hub: hub, writer: writer, out: out}
		written, err = e.run(ctx)
	}
	if err != nil {
		return err
	}
	fmt.Fprint(out.Out, advice)
	if request.timeout == 0 {
		return nil
	}
	return awaitTarget(ctx, hub.client, written, out.Out, request.timeout)
}

// hubState is the hub's clients, and what the command read before its first write.
type hubState struct {
	config *rest.Config
	// Every write is first made through dryRun, so that a request which the hub refuses leaves nothing behind.
	client, dryRun client.Client

	tree      workspace.Tree
	workspace *v1alpha1.Workspace
	// existing is the SyncTarget as it was found. It is empty if there was none.
	existing *v1alpha1.SyncTarget
}

func readHub(ctx context.Context, s *session.Session, target string) (hub hubState, err error) {
	if hub.client, err = s.Client(); err != nil {
		return hub, err
	}
	if hub.tree, err = session.ReadTree(ctx, hub.client); err != nil {
		return hub, err
	}
	if hub.workspace, err = s.CurrentIn(ctx, hub.client, hub.tree); err != nil {
		return hub, err
	}
	hub.existing = &v1alpha1.SyncTarget{}
	key := client.ObjectKey{Namespace: hub.workspace.Spec.Namespace, Name: target}
	if err := hub.client.Get(ctx, key, hub.existing); client.IgnoreNotFound(err) != nil {
		return hub, fmt.Errorf("reading SyncTarget %s: %w", target, err)
	}
	if hub.config, err = s.Config(); err != nil {
		return hub, err
	}
	// The dry run prints no warnings. It does not create the Secret, so the hub
	// would warn that the SyncTarget names a missing one.
	quiet, err := session.NewClient(hub.config)
	if err != nil {
		return hub, err
	}
	hub.dryRun = client.NewDryRunClient(quiet)
	return hub, nil
}
