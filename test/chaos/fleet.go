package main

import (
	"context"
	"fmt"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/wait"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
	"github.com/holdfast-dev/holdfast/test/envtest"
)

const (
	heartbeatTimeout = 3 * time.Second
	gracePeriod      = 14 * time.Second
	withdrawDelay    = 2 * time.Second

	// home is the name of the run's Workspace, and of its home namespace.
	home           = "chaos"
	placementLabel = "chaos/placement"
	targetLabel    = "chaos/target"

	// patience bounds a write to the hub, which must outlast the hub's restart on a busy machine.
	patience      = 3 * time.Minute
	retryInterval = 250 * time.Millisecond
)

var targetNames = []string{"east", "north", "west"}

// fleet is the hub, its operator and the targets that have joined it.
type fleet struct {
	*envtest.Environment
	clusters map[string]*envtest.Cluster
	// links holds the targets' by their names, and the operator's as hubSide.
	links map[string]*envtest.Link
}

func syncTarget(name string) *v1alpha1.SyncTarget {
	return &v1alpha1.SyncTarget{ObjectMeta: metav1.ObjectMeta{Namespace: home, Name: name}}
}

// assemble makes the workspace, its targets and its Placements.
func assemble(ctx context.Context, env *envtest.Environment) (*fleet, error) {
	f := &fleet{Environment: env, clusters: map[string]*envtest.Cluster{}, links: map[string]*envtest.Link{hubSide: env.OperatorLink}}
	hub := env.Hub.Client
	workspace := &v1alpha1.Workspace{ObjectMeta: metav1.ObjectMeta{Name: home}}
	if err := hub.Create(ctx, workspace); err != nil {
		return nil, fmt.Errorf("creating the Workspace: %w", err)
	}
	if err := f.awaitReady(ctx, workspace, &workspace.Status.Conditions); err != nil {
		return nil, err
	}
	for i, name := range targetNames {
		link, err := env.Targets[i].NewLink()
		if err != nil {
			return nil, err
		}
		f.clusters[name], f.links[name] = env.Targets[i], link
		target := syncTarget(name)
		target.Labels = map[string]string{targetLabel: name}
		target.Spec.Heartbeat = v1alpha1.Heartbeat{Timeout: &metav1.Duration{Duration: heartbeatTimeout}, GracePeriod: &metav1.Duration{Duration: gracePeriod}}
		if err := env.Hub.Join(ctx, link, target); err != nil {
			return nil, err
		}
		if err := f.awaitReady(ctx, target, &target.Status.Conditions); err != nil {
			return nil, err
		}
	}
	for _, p := range placements() {
		if err := hub.Create(ctx, p.object()); err != nil {
			return nil, fmt.Errorf("creating Placement %s: %w", p.name, err)
		}
	}
	return f, nil
}

// unleash lets every Placement choose among all targets.
func (f *fleet) unleash(ctx context.Context) error {
	for _, p := range placements() {
		if err := f.Hub.Client.Patch(ctx, p.object(), client.RawPatch(types.MergePatchType, []byte(`{"spec":{"locationSelectors":null}}`))); err != nil {
			return fmt.Errorf("changing Placement %s: %w", p.name, err)
		}
	}
	return nil
}

// awaitReady reads o until conditions, which is a field of it, says Ready.
func (f *fleet) awaitReady(ctx context.Context, o client.Object, conditions *[]metav1.Condition) error {
	return insist(ctx, "waiting for "+o.GetName(), func(ctx context.Context) error {
		if err := f.Hub.Client.Get(ctx, client.ObjectKeyFromObject(o), o); err != nil || meta.IsStatusConditionTrue(*conditions, v1alpha1.ConditionReady) {
			return err
		}
		return fmt.Errorf("it is not Ready: %v", *conditions)
	})
}

// insist repeats a request until it succeeds. One that failed may have been
// carried out, so only a success tells the run what is true.
func insist(ctx context.Context, what string, request func(context.Context) error) error {
	var last error
	if err := wait.PollUntilContextTimeout(ctx, retryInterval, patience, true, func(ctx context.Context) (bool, error) {
		err := request(ctx)
		if last == nil || ctx.Err() == nil {
			last = err
		}
		return err == nil, nil
	}); err != nil {
		return fmt.Errorf("%s: %w", what, last)
	}
	return nil
}

// pause waits for d, and reports whether ctx is still alive.
func pause(ctx context.Context, d time.Duration) bool {
	select {
	case <-ctx.Done():
	case <-time.After(d):
	}
	return ctx.Err() == nil
}
