package replica

import (
	"context"
	"fmt"
	"maps"
	"time"

	coordinationv1 "k8s.io/api/coordination/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/log"

	"github.com/holdfast-dev/holdfast/internal/decide/ownership"
)

// rollInterval is how often the Leases are read. They are listed, and not
// watched, because a watch that has stalled looks like a replica that has died.
const rollInterval = time.Second

// sighting is when a version of a Lease was first seen.
type sighting struct {
	version string
	at      time.Time
}

// Roster returns the replicas as last seen. The absence of one is no evidence; see Gone.
func (m *Member) Roster() ownership.Roster {
	roster := maps.Clone(*m.roster.Load())
	roster[m.name] = m.isReady()
	return roster
}

// OnChange sets what is called when the roster has changed. It must not block.
func (m *Member) OnChange(changed func()) { m.onChange.Store(&changed) }

// Gone reports, from a live read, whether a replica has no Lease.
func (m *Member) Gone(ctx context.Context, name string) (bool, error) {
	_, err := m.leases.Get(ctx, name, metav1.GetOptions{})
	if client.IgnoreNotFound(err) != nil {
		return false, fmt.Errorf("reading Lease %s: %w", name, err)
	}
	return err != nil, nil
}

func (m *Member) follow(ctx context.Context) {
	wait.UntilWithContext(ctx, func(ctx context.Context) {
		if err := m.callRoll(ctx); err != nil && ctx.Err() == nil {
			log.FromContext(ctx).V(1).Info("Cannot follow the other replicas", "error", err)
		}
	}, rollInterval)
}

// callRoll reads the other replicas' Leases, and deletes those that have run out.
func (m *Member) callRoll(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	list, err := m.leases.List(ctx, metav1.ListOptions{LabelSelector: Label})
	if err != nil {
		return fmt.Errorf("listing the replicas' Leases: %w", err)
	}
	roster, sightings := ownership.Roster{}, map[string]sighting{}
	for i := range list.Items {
		lease := &list.Items[i]
		seen := m.sightings[lease.Name]
		if seen.version != lease.ResourceVersion {
			seen = sighting{lease.ResourceVersion, time.Now()}
		}
		if lease.Name != m.name && !m.expel(ctx, lease, time.Since(seen.at)) {
			roster[lease.Name], sightings[lease.Name] = lease.Labels[Label] == labelOK, seen
		}
	}
	m.sightings = sightings
	if before, changed := m.roster.Swap(&roster), m.onChange.Load(); changed != nil && !maps.Equal(*before, roster) {
		(*changed)()
	}
	return nil
}

// expel reports whether a Lease has been silent for too long, and is now gone.
func (m *Member) expel(ctx context.Context, lease *coordinationv1.Lease, silence time.Duration) bool {
	if silence <= max(leaseDuration, time.Duration(ptr.Deref(lease.Spec.LeaseDurationSeconds, 0))*time.Second) {
		return false
	}
	switch err := m.leases.Delete(ctx, lease.Name, *metav1.NewRVDeletionPrecondition(lease.ResourceVersion)); {
	case err == nil:
		log.FromContext(ctx).Info("A replica has stopped renewing its Lease, and its targets go to the others", "replica", lease.Name)
	case apierrors.IsConflict(err):
		return false
	case !apierrors.IsNotFound(err):
		log.FromContext(ctx).Error(err, "Cannot delete the Lease of a silent replica", "replica", lease.Name)
		return false
	}
	return true
}
