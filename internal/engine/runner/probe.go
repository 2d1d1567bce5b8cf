package runner

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http/httptrace"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/version"
	"sigs.k8s.io/controller-runtime/pkg/log"
)

const (
	probesPerTimeout = 4
	// HeartbeatRefresh is how often a healthy target's status is brought up to date.
	HeartbeatRefresh = 5 * time.Minute
)

// probe asks the target who it is, until ctx ends. Probes overlap, each with a
// whole timeout, so that neither a slow link nor one swallowed request loses a target.
func (r *Runner) probe(ctx context.Context) {
	var probes sync.WaitGroup
	defer probes.Wait()
	for {
		timeout := r.Target().HeartbeatTimeout()
		r.link.update(func(s *linkState) {
			now := time.Now()
			if s.Frozen(now, timeout) {
				s.Since = now
			}
			s.Awake = now
		})
		probes.Go(func() { r.probeOnce(ctx, timeout) })
		select {
		case <-ctx.Done():
			return
		case <-r.link.kick:
		case <-time.After(timeout / probesPerTimeout):
		}
	}
}

func (r *Runner) probeOnce(ctx context.Context, timeout time.Duration) {
	began := time.Now()
	limited, cancel := context.WithCancel(context.WithValue(ctx, probing{}, true))
	defer cancel()
	patience := time.AfterFunc(timeout, cancel)
	defer patience.Stop()
	// A new connection takes an answer of its own, which must not use up this one's time.
	trace := &httptrace.ClientTrace{GotConn: func(httptrace.GotConnInfo) { patience.Reset(timeout) }}
	id, err := identify(httptrace.WithClientTrace(limited, trace), r.cluster.core)
	if ctx.Err() != nil {
		return
	}
	if refusal, ok := errors.AsType[*unvouchedError](err); ok {
		id, err = refusal.answered, refusal.err
	}
	// The question for a new connection has the same timeout, and may be the first to give up.
	silent := err != nil && (limited.Err() != nil || errors.Is(err, context.DeadlineExceeded) && time.Since(began) >= timeout)
	if silent {
		err = fmt.Errorf("no answer within %s", timeout)
	}

	latest := false
	back := r.link.update(func(s *linkState) {
		if latest = began.After(s.probedAt); latest {
			s.answered, s.err, s.probedAt, s.answeredAt = id, err, began, time.Now()
		}
	})
	if silent && latest {
		// A connection that died without a word would go on taking requests for minutes.
		r.cluster.dialer.CloseAll()
	}
	if back {
		// What failed while the link was going down need not sit out its back-off.
		r.revisit()
		r.importer.wake()
	}
	r.healthChanged()
}

// Description is what a target says of itself.
type Description struct {
	Version               string
	Capacity, Allocatable corev1.ResourceList
}

// describeCluster keeps the target's description up to date. It is for display
// only, so a target that does not let its nodes be listed just shows less.
func (r *Runner) describeCluster(ctx context.Context) {
	for r.link.await(ctx) {
		limited, cancel := context.WithTimeout(ctx, r.Target().HeartbeatTimeout())
		description, err := r.cluster.describe(limited)
		cancel()
		next := HeartbeatRefresh
		if err != nil && ctx.Err() == nil {
			log.FromContext(ctx).V(1).Info("Cannot describe the target", "error", err)
			if !unauthorized(err) {
				next = r.Target().HeartbeatTimeout()
			}
		}
		if err == nil || unauthorized(err) {
			r.description.Store(&description)
			r.healthChanged()
		}
		select {
		case <-ctx.Done():
			return
		case <-time.After(next):
		}
	}
}

// maxResourceNames bounds what a target's nodes can put into its status.
const maxResourceNames = 64

func (c *cluster) describe(ctx context.Context) (Description, error) {
	var info version.Info
	body, err := c.discovery.RESTClient().Get().AbsPath("/version").Do(ctx).Raw()
	if err == nil {
		err = json.Unmarshal(body, &info)
	}
	if err != nil {
		return Description{}, fmt.Errorf("reading the version: %w", err)
	}
	d := Description{Version: info.GitVersion[:min(len(info.GitVersion), 64)], Capacity: corev1.ResourceList{}, Allocatable: corev1.ResourceList{}}

	nodes, err := c.core.Nodes().List(ctx, metav1.ListOptions{ResourceVersion: "0"})
	if err != nil {
		return d, fmt.Errorf("listing nodes: %w", err)
	}
	add := func(sum, more corev1.ResourceList) {
		for name, quantity := range more {
			if total, known := sum[name]; known || len(sum) < maxResourceNames {
				total.Add(quantity)
				sum[name] = total
			}
		}
	}
	for i := range nodes.Items {
		add(d.Capacity, nodes.Items[i].Status.Capacity)
		add(d.Allocatable, nodes.Items[i].Status.Allocatable)
	}
	return d, nil
}
