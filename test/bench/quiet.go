package main

import (
	"context"
	"fmt"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/holdfast-dev/holdfast/internal/local/link"
	"github.com/holdfast-dev/holdfast/internal/local/localhub"
)

var (
	// ownerAndHeartbeat is what the hub may be written while nothing changes.
	ownerAndHeartbeat = []string{leases, "synctargets/status"}
	// linkState adds what else tells users that a target has gone, and is back.
	linkState = slices.Concat(ownerAndHeartbeat, []string{"nodes/status", "assignments/status", "placements/status", "events"})
)

// quiet counts the requests of an operator that has nothing to do.
func (r *run) quiet(ctx context.Context, on *rig) error {
	if err := on.settle(ctx, backlogNamespaces); err != nil {
		return err
	}
	watches, err := on.targets[0].watches(ctx)
	if err != nil {
		return err
	}
	// caughtUp waits until the operator has read the target again, and has been through all that it read.
	caughtUp := func() error {
		if err := poll(ctx, "the operator's watches of the target", func(ctx context.Context) (bool, error) {
			open, err := on.targets[0].watches(ctx)
			return open >= watches, err
		}); err != nil {
			return err
		}
		return on.settle(ctx, backlogNamespaces)
	}

	if err := r.count(ctx, on, "Idle for "+r.idle.String(), ownerAndHeartbeat, func() error { return pause(ctx, r.idle) }); err != nil {
		return err
	}
	if err := r.count(ctx, on, "A restart", ownerAndHeartbeat, func() error {
		if err := on.operator.restart(ctx); err != nil {
			return err
		}
		return caughtUp()
	}); err != nil {
		return err
	}
	return r.reconnect(ctx, on, caughtUp)
}

// reconnect puts a link before the target, in order to have something to cut. Nothing is timed through it.
func (r *run) reconnect(ctx context.Context, on *rig, caughtUp func() error) error {
	address, err := localhub.FreeAddress()
	if err != nil {
		return err
	}
	l, err := on.targets[0].StartLink(link.Options{Address: address, Record: true})
	if err != nil {
		return err
	}
	defer l.Cut()
	kubeconfig, err := on.targets[0].kubeconfig(l.URL())
	if err != nil {
		return err
	}
	if _, err := on.hub.CoreV1().Secrets(home).Update(ctx, kubeconfigSecret(backlogGroup, kubeconfig), metav1.UpdateOptions{}); err != nil {
		return fmt.Errorf("pointing the target at a link: %w", err)
	}
	if err := poll(ctx, "the operator to use the link", func(context.Context) (bool, error) {
		return len(l.Requests(link.Watches())) > 0, nil
	}); err != nil {
		return err
	}
	if err := caughtUp(); err != nil {
		return err
	}

	return r.count(ctx, on, "A reconnect", linkState, func() error {
		l.Cut()
		if err := on.awaitTarget(ctx, backlogGroup, metav1.ConditionFalse); err != nil {
			return err
		}
		if err := l.Restore(); err != nil {
			return err
		}
		if err := on.awaitTarget(ctx, backlogGroup, metav1.ConditionTrue); err != nil {
			return err
		}
		return caughtUp()
	})
}

// count records the requests during an event, after which the hub's resources in state may have been written.
func (r *run) count(ctx context.Context, on *rig, title string, state []string, event func() error) error {
	t, err := on.during(ctx, event)
	if err != nil {
		return err
	}
	other := t.hub.writesBut(state...).total() + t.target.writesBut(leases).total()
	r.report.record(title, "writes of ownership and heartbeat state", t.hub.writesBut(leases).total()-t.hub.writesBut(state...).total(), nil)
	r.report.record(title, "other writes, Leases aside", other, atMost(0))

	// The operator keeps a few ConfigMaps of its own on the hub, which the server does not count apart.
	single := request{"GET", "configmaps"}
	r.report.record(title, "reads of one ConfigMap, for each object", float64(t.hub[single]+t.target[single])/float64(r.objects), under(0.01))
	r.report.record(title, "all reads", t.hub.only(request.isRead).total()+t.target.only(request.isRead).total(), nil)
	r.report.say("%s: on the hub %v %v, on the target %v %v", title,
		t.hub.writesBut(), t.hub.only(request.isRead), t.target.writesBut(), t.target.only(request.isRead))
	return nil
}
