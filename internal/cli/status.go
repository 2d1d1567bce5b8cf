package cli

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
	"github.com/holdfast-dev/holdfast/internal/cli/display"
	"github.com/holdfast-dev/holdfast/internal/cli/overview"
)

const (
	// maxRows is the length of a table without --all.
	maxRows = 15
	// A watch rests for watchInterval between readings, or for watchRest times what a
	// reading took, so that a large fleet's hub is not kept busy.
	watchInterval = 2 * time.Second
	watchRest     = 4
	// watchTimeout is how long a hub that hangs can keep an old picture on the screen.
	watchTimeout = 30 * time.Second
	clearScreen  = "\x1b[H\x1b[2J"
)

type statusCommand struct {
	output     string
	watch, all bool

	hub         client.Client
	namespace   string
	out, errOut io.Writer
}

func newStatusCommand() *cobra.Command {
	s := &statusCommand{}
	cmd := &cobra.Command{
		Use:   "status",
		Short: "Show workspaces, targets and placements, with their problems first",
		Long: `Show every workspace, target and placement that you may read, with their problems
first. It succeeds whenever it could read the hub, whatever it found there.`,
		Args: cobra.NoArgs,
	}
	connection := addConnectionFlags(cmd)
	cmd.Flags().StringVarP(&s.output, "output", "o", "", "The format: json, or text if empty")
	cmd.Flags().BoolVarP(&s.watch, "watch", "w", false, "Keep showing it as it changes, until Ctrl-C")
	cmd.Flags().BoolVar(&s.all, "all", false, fmt.Sprintf("Show every problem, and every row instead of the first %d", maxRows))
	cmd.RunE = func(cmd *cobra.Command, _ []string) (err error) {
		if s.output != "" && s.output != "json" {
			return fmt.Errorf("--output is %q: the only format is json", s.output)
		}
		if s.hub, err = connection.client(cmd); err != nil {
			return err
		}
		if s.namespace, _, err = connection.flags.ToRawKubeConfigLoader().Namespace(); err != nil {
			return fmt.Errorf("reading the kubeconfig: %w", err)
		}
		s.out, s.errOut = cmd.OutOrStdout(), cmd.ErrOrStderr()
		report, err := s.read(cmd.Context())
		if err != nil {
			return err
		}
		if err := s.show(report); err != nil || !s.watch {
			return err
		}
		return s.follow(cmd.Context(), report)
	}
	return cmd
}

func (s *statusCommand) read(ctx context.Context) (report overview.Report, err error) {
	from := &survey{hub: s.hub}
	var snapshot overview.Snapshot
	if snapshot.Workspaces, err = from.workspaces(ctx, s.namespace); err != nil {
		return report, err
	}
	var homes []string
	if from.stranger {
		homes = append(homes, s.namespace) // It may be the home of a Workspace that is hidden.
	}
	for i := range snapshot.Workspaces {
		homes = append(homes, snapshot.Workspaces[i].Spec.Namespace)
	}
	homes = slices.Compact(slices.Sorted(slices.Values(homes)))
	if snapshot.Operator, err = from.operator(ctx); err != nil {
		return report, err
	}
	targets, err := listEverywhere[v1alpha1.SyncTargetList](ctx, from, "synctargets", homes)
	if err != nil {
		return report, err
	}
	placements, err := listEverywhere[v1alpha1.PlacementList](ctx, from, "placements", homes)
	if err != nil {
		return report, err
	}
	assignments, err := listEverywhere[v1alpha1.AssignmentList](ctx, from, "assignments", homes)
	if err != nil {
		return report, err
	}
	for i := range targets {
		snapshot.Targets = append(snapshot.Targets, targets[i].Items...)
	}
	for i := range placements {
		snapshot.Placements = append(snapshot.Placements, placements[i].Items...)
	}
	for i := range assignments {
		snapshot.Assignments = append(snapshot.Assignments, assignments[i].Items...)
	}
	snapshot.Now, snapshot.Omitted = time.Now(), from.omitted
	return overview.Summarize(snapshot), nil
}

// follow outlasts an outage of the hub, which is when it is needed most.
func (s *statusCommand) follow(ctx context.Context, shown overview.Report) error {
	rest, complaint := watchInterval, ""
	for {
		select {
		case <-ctx.Done():
			return nil
		case <-time.After(rest):
		}
		start := time.Now()
		bounded, cancel := context.WithTimeout(ctx, watchTimeout)
		report, err := s.read(bounded)
		cancel()
		if rest = watchInterval; ctx.Err() != nil {
			return nil
		} else if err != nil {
			if err.Error() != complaint {
				fmt.Fprintf(s.errOut, "The hub cannot be read, so the above is out of date. Trying again: %v\n", err)
			}
			complaint = err.Error()
			continue
		}
		if complaint != "" || (s.output == "" && screenOf(s.out).redraws) || !report.Same(shown) {
			if err := s.show(report); err != nil {
				return err
			}
		}
		rest, shown, complaint = max(rest, watchRest*time.Since(start)), report, ""
	}
}

func (s *statusCommand) show(report overview.Report) error {
	if s.output != "" {
		encoder := json.NewEncoder(s.out)
		if encoder.SetEscapeHTML(false); !s.watch {
			encoder.SetIndent("", "  ")
		}
		return encoder.Encode(report)
	}
	on, limit := screenOf(s.out), maxRows
	if s.all {
		limit = 0
	}
	text := report.Text(on.style, limit)
	if s.watch && on.redraws {
		text = clearScreen + fitted(report, on, limit)
	} else if s.watch {
		text = fmt.Sprintf("--- %s\n%s", report.ObservedAt.UTC().Format(time.RFC3339), text)
	}
	_, err := io.WriteString(s.out, text)
	return err
}

// fitted shortens the tables, and then the whole, so that the problems do not scroll off the screen.
func fitted(report overview.Report, on screen, limit int) string {
	for ; ; limit-- {
		text := on.style.Prose(0, display.Plain, report.ObservedAt.Format(time.TimeOnly)) + report.Text(on.style, limit)
		lines := strings.SplitAfter(text, "\n")
		switch {
		case on.height < 2 || limit == 0 || len(lines) <= on.height:
			return text
		case limit == 1:
			return strings.Join(lines[:on.height-2], "") + "... and more than fits.\n"
		}
	}
}
