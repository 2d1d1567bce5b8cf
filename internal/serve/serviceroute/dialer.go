// Package serviceroute carries the hub's calls to the webhooks and aggregated APIs that run on trusted targets.
//
// It never sees their content: TLS stays between the API server and the pod. It leads only to the ports that
// a webhook configuration, a CRD or an APIService names, and so asks its callers for no credentials, as a Service would not.
package serviceroute

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"sync"
	"time"

	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
	"github.com/holdfast-dev/holdfast/internal/connect/httpconnect"
	"github.com/holdfast-dev/holdfast/internal/decide/route"
	"github.com/holdfast-dev/holdfast/internal/engine/runner"
	"github.com/holdfast-dev/holdfast/internal/hub/callers"
	"github.com/holdfast-dev/holdfast/internal/hub/lookup"
)

const (
	// dialTimeout bounds the attempt at one target. It leaves time for another within a webhook's default of 10s.
	dialTimeout = 7 * time.Second
	// suspicion is how long a target that let an attempt time out is tried last. By then its heartbeat has told.
	suspicion = time.Minute
	// targetHeader names the target for which a replica passes a call on. The next one does not pass it on again.
	targetHeader = "Holdfast-Target"
)

// Dialer connects to the pods behind a hub Service.
type Dialer struct {
	Cache      client.Reader
	Workspaces lookup.Workspaces
	Catalog    *callers.Catalog
	Runners    *runner.Pool

	mu       sync.Mutex
	timedOut map[v1alpha1.TargetReference]time.Time
}

// dial tries each trusted target of a port's namespace in turn. If only is not empty, it tries just that one, and no other replica.
func (d *Dialer) dial(ctx context.Context, port route.Port, only string) (io.ReadWriteCloser, error) {
	sites, err := d.Workspaces.Sites(ctx, d.Cache, port.Namespace)
	if err != nil {
		return nil, err
	}
	sites, problem := route.Candidates(port, d.Catalog.Service(port), sites)
	if problem != nil {
		return nil, problem
	}
	if only != "" {
		if i := slices.IndexFunc(sites, func(s route.Site) bool { return s.Ref().String() == only }); i >= 0 && d.Runners.Get(sites[i].Ref()) != nil {
			return d.dialSite(ctx, port, sites[i])
		}
		return nil, errors.New("it is changing from one replica of the operator to another")
	}
	var failures []string
	for _, site := range d.suspectsLast(sites) {
		conn, err := d.dialSite(ctx, port, site)
		if err == nil {
			return conn, nil
		}
		failures = append(failures, fmt.Sprintf("Target %s cannot serve it: %v.", site.Target.Name, err))
	}
	return nil, errors.New(strings.Join(failures, " "))
}

func (d *Dialer) dialSite(ctx context.Context, port route.Port, site route.Site) (io.ReadWriteCloser, error) {
	ctx, cancel := context.WithTimeout(ctx, dialTimeout)
	defer cancel()
	defer func() { d.noteAttempt(site.Ref(), ctx.Err()) }()
	if own := d.Runners.Get(site.Ref()); own != nil {
		return own.DialService(ctx, port)
	}
	if !site.Replica.IsValid() {
		return nil, errors.New("it has never answered")
	}
	return httpconnect.Dial(ctx, site.Replica.String(), port.String(), http.Header{targetHeader: {site.Ref().String()}})
}

func (d *Dialer) noteAttempt(target v1alpha1.TargetReference, ended error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.timedOut == nil {
		d.timedOut = map[v1alpha1.TargetReference]time.Time{}
	}
	if delete(d.timedOut, target); ended != nil {
		d.timedOut[target] = time.Now()
	}
}

func (d *Dialer) suspectsLast(sites []route.Site) []route.Site {
	d.mu.Lock()
	defer d.mu.Unlock()
	var others, suspects []route.Site
	for _, site := range sites {
		if time.Since(d.timedOut[site.Ref()]) < suspicion {
			suspects = append(suspects, site)
		} else {
			others = append(others, site)
		}
	}
	return append(others, suspects...)
}
