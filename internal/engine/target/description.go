package target

import (
	"context"
	"encoding/json"
	"fmt"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/version"
	"sigs.k8s.io/controller-runtime/pkg/log"

	"github.com/holdfast-dev/holdfast/internal/decide/heartbeat"
)

// maxResourceNames bounds what a target's nodes can put into its status.
const maxResourceNames = 64

// Description is what a target says of itself.
type Description struct {
	Version               string
	Capacity, Allocatable corev1.ResourceList
}

// FollowDescription passes the target's description to publish from time to time, until ctx ends.
// It is for display only, so a target that does not let its nodes be listed just shows less.
func (t *Target) FollowDescription(ctx context.Context, publish func(Description)) {
	for t.Await(ctx) {
		limited, cancel := context.WithTimeout(ctx, t.Timeout())
		description, err := t.clients.describe(limited)
		cancel()
		next := heartbeat.RefreshPeriod
		if err != nil && ctx.Err() == nil {
			log.FromContext(ctx).V(1).Info("Cannot describe the target", "error", err)
			if !unauthorized(err) {
				next = t.Timeout()
			}
		}
		if err == nil || unauthorized(err) {
			publish(description)
		}
		select {
		case <-ctx.Done():
			return
		case <-time.After(next):
		}
	}
}

func (c *clients) describe(ctx context.Context) (Description, error) {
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
