package mirrors

import (
	"context"
	"errors"
	"fmt"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/holdfast-dev/holdfast/internal/decide/mirror"
	"github.com/holdfast-dev/holdfast/internal/decide/podstatus"
	"github.com/holdfast-dev/holdfast/internal/decide/translate"
)

// deletion is the last state of a mirror Pod that someone has deleted. It outlives the mirror, which a
// forced deletion or an outcome takes at once, and keeps it from being made again in the meantime.
type deletion struct {
	*record
	// granted is true once the real Pod has been deleted.
	granted bool
}

func (m *Mirrors) noteDeletion(r *record) {
	k := r.key()
	if r.GetDeletionTimestamp() == nil || r.mark.Retired {
		return
	}
	m.locked(func() { m.deletions[k] = &deletion{record: r} })
	m.wishes.Add(k)
}

// deletionStands reports whether the real Pod may be about to go, and the cache does not show that yet.
func (s *step) deletionStands() (stands bool) {
	s.locked(func() {
		d := s.deletions[s.key]
		if d == nil {
			return
		}
		stands = s.born != nil && s.born.GetUID() == d.mark.UID && s.born.GetDeletionTimestamp() == nil
		if !d.granted {
			s.wishes.Add(s.key)
		} else if !stands {
			delete(s.deletions, s.key)
		}
	})
	return stands
}

// grantWishes takes to the target the two things that a user can ask of a mirror Pod.
func (m *Mirrors) grantWishes(ctx context.Context, k key) error {
	f := m.feed(k.kind, k.namespace)
	if f == nil || !f.cache.Synced() {
		return nil
	}
	if !m.target.Await(ctx) || m.target.SyncTarget().Spec.Paused {
		return errAgain
	}
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	return errors.Join(m.passDeletionOn(ctx, f, k), m.sendGates(ctx, f, k))
}

func (m *Mirrors) passDeletionOn(ctx context.Context, f *feed, k key) error {
	var d *deletion
	m.locked(func() {
		if d = m.deletions[k]; d != nil && d.granted {
			d = nil
		}
	})
	if d == nil {
		return nil
	}
	granted, err := m.deleteReal(ctx, f, d.record)
	if apierrors.IsForbidden(err) || apierrors.IsInvalid(err) || apierrors.IsBadRequest(err) {
		// The Pod is not going, so its mirror must not go on saying that it is.
		m.hub.clients.Events.Eventf(m.target.SyncTarget(), d.Object, corev1.EventTypeWarning, "DeleteRefused", "Delete",
			"Pod %s/%s was deleted on the hub, and stays on the target: %.700s", d.GetNamespace(), d.GetName(), err.Error())
		err = m.writer.retire(ctx, d.record)
	}
	if err != nil {
		return err
	}
	m.locked(func() {
		if d.granted = granted; !granted && m.deletions[k] == d {
			delete(m.deletions, k)
		}
	})
	m.enqueue(k)
	return nil
}

// deleteReal reports whether it has deleted the Pod that a deleted mirror shows.
func (m *Mirrors) deleteReal(ctx context.Context, f *feed, r *record) (bool, error) {
	// The hub takes the grace period from a finished Pod by itself.
	grace := r.GetDeletionGracePeriodSeconds()
	if mirror.Finished(r.Object) {
		grace = nil
	}
	// A Pod that is terminating is left to that, unless a user has forced the matter.
	stands := func(pod *mirror.Object) bool {
		if pod == nil || pod.GetUID() != r.mark.UID {
			return false
		}
		left := pod.GetDeletionGracePeriodSeconds()
		return pod.GetDeletionTimestamp() == nil || (grace != nil && *grace == 0 && left != nil && *left > 0)
	}
	if !stands(f.cache.Get(f.targetNamespace, r.mark.Name)) {
		return false, nil
	}
	facts, err := m.hub.explain(ctx, r)
	if err != nil {
		return false, err
	}
	pod, err := m.target.Get(ctx, f.kind.GroupVersionResource, f.targetNamespace, r.mark.Name)
	if err != nil || !stands(pod) {
		return err == nil, err
	}
	return m.target.DeletePod(ctx, f.namespace, facts, pod, grace)
}

func (m *Mirrors) sendGates(ctx context.Context, f *feed, k key) error {
	pod := f.cache.Get(f.targetNamespace, k.name)
	if pod == nil || !mirror.HasGates(pod) {
		return nil
	}
	for _, r := range m.hub.shelves.find(m.ref, k) {
		if r.mark.UID != pod.GetUID() || r.mark.AwaitsGates || r.mark.Retired {
			continue
		}
		patches, err := podstatus.Plan(podstatus.Pair{Hub: r.Object, Target: pod, Applied: true}, nil)
		if err == nil && patches.Target != nil {
			_, err = m.client.Resource(f.kind.GroupVersionResource).Namespace(f.targetNamespace).Patch(ctx, k.name,
				types.StrategicMergePatchType, patches.Target, metav1.PatchOptions{FieldManager: translate.FieldManager}, "status")
		}
		m.locked(func() {
			if delete(f.refusals, k.name); apierrors.IsForbidden(err) {
				f.refusals[k.name] = fmt.Errorf("the target refuses the conditions of its readiness gates: %w", err)
			}
		})
		return err
	}
	return nil
}
