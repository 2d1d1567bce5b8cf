package mirrors

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
	"github.com/holdfast-dev/holdfast/internal/decide/mirror"
	"github.com/holdfast-dev/holdfast/internal/decide/podstatus"
	"github.com/holdfast-dev/holdfast/internal/decide/translate"
)

// hasRoom lets an event have only what nothing else needs.
func (s *step) hasRoom() bool {
	return (s.key.kind != mirror.Events || !s.starved.Load()) && s.share().Room() > 0
}

// create makes the mirror under the first of its names that is free.
func (s *step) create(ctx context.Context, want *mirror.Mirror, several bool) error {
	at := place{s.ref, s.key}
	if !s.hasRoom() || !s.hub.shelves.reserve(at, s.target.SyncTarget().MaxMirrors()) {
		return errNoRoom
	}
	defer func() { s.hub.shelves.settle(at, s.current != nil) }()
	displaced := false
	names := s.key.kind.Names(s.key.name, s.ref, several)
	for _, name := range names {
		if awaited, err := s.awaitedAsCredentials(ctx, name); err != nil {
			return err
		} else if awaited {
			displaced = true
			continue
		}
		manifest := want.Manifest(name, displaced)
		made, err := s.writer.create(ctx, s.key.kind, manifest)
		if apierrors.IsForbidden(err) && s.key.kind == mirror.Pods && !transient(err) && mirror.DropTargetsClasses(manifest) {
			made, err = s.writer.create(ctx, s.key.kind, manifest)
		}
		if !apierrors.IsAlreadyExists(err) {
			return s.took(made, err)
		}
		holder, err := s.holderOf(ctx, manifest)
		if err != nil {
			return err
		}
		if holder != nil && holder.mark.TargetRef() == s.ref && holder.mark.UID == s.born.GetUID() {
			return errAgain // The hub's watch is behind.
		}
		displaced = displaced || holder == nil || holder.mark.Name != s.key.name
	}
	return fmt.Errorf("the hub has other objects of all the names that it could take: %v", names)
}

// holderOf reads, live, the mirror that has a manifest's name. It returns nil if something else has.
func (s *step) holderOf(ctx context.Context, manifest *mirror.Object) (*record, error) {
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	holder, err := s.writer.in(s.key.kind, manifest).Get(ctx, manifest.GetName(), metav1.GetOptions{})
	return recordOf(s.key.kind, holder), err
}

// awaitedAsCredentials keeps a target from supplying the kubeconfig that another SyncTarget waits for,
// and from taking the name of the anchor that another's tokens need.
func (s *step) awaitedAsCredentials(ctx context.Context, name string) (bool, error) {
	if s.key.kind != mirror.Secrets {
		return false, nil
	}
	if translate.IsAnchorName(name) {
		return true, nil
	}
	var targets v1alpha1.SyncTargetList
	err := s.hub.clients.Cache.List(ctx, &targets, client.InNamespace(s.key.namespace), client.UnsafeDisableDeepCopy)
	return slices.ContainsFunc(targets.Items, func(t v1alpha1.SyncTarget) bool {
		return t.Spec.Connection.KubeconfigSecretRef != nil && t.Spec.Connection.KubeconfigSecretRef.Name == name
	}), err
}

// took goes on from the hub's answer to a write.
func (s *step) took(answer *mirror.Object, err error) error {
	if err != nil {
		return err
	}
	s.memory.wrote, s.memory.wroteAt = answer.GetResourceVersion(), time.Now()
	if s.current = recordOf(s.key.kind, answer); s.current == nil {
		return errors.New("the hub's admission has taken Holdfast's label or annotation off it")
	}
	return nil
}

func (s *step) patch(ctx context.Context, as types.PatchType, body []byte, subresources ...string) error {
	if body == nil {
		return nil
	}
	err := s.took(s.writer.patch(ctx, s.current, mirror.Size(s.born.Object), as, body, subresources...))
	// Some changes can be shown only by a new object. Once is enough to find out whether this is one.
	if apierrors.IsInvalid(err) && !s.memory.refused && s.key.kind != mirror.Pods {
		s.memory.refused = true
		return s.remake(ctx)
	}
	return err
}

// remake removes the mirror, so that the next step makes it again.
func (s *step) remake(ctx context.Context) error {
	if err := s.retire(ctx, s.current); err != nil {
		return err
	}
	return errAgain
}

func (s *step) update(ctx context.Context, want *mirror.Mirror, several bool) error {
	// A Pod that changed owners could not tell afterwards that the old one's garbage collection had deleted it.
	if s.born.GetDeletionTimestamp() == nil && (s.misnamed(several) || (s.key.kind == mirror.Pods && want.LosesOwner(s.current.Object))) {
		return s.remake(ctx)
	}
	if s.current.GetDeletionTimestamp() != nil {
		return nil
	}
	return s.patch(ctx, types.JSONPatchType, want.Patch(s.current.Object, s.current.mark))
}

// misnamed reports whether the mirror should give up the real object's own name, or can now have it. Nobody asks for an event by name.
func (s *step) misnamed(several bool) bool {
	switch {
	case s.key.kind == mirror.Events || s.current.GetDeletionTimestamp() != nil:
		return false
	case s.current.GetName() == s.key.name:
		return several
	}
	return !several && !s.current.mark.Displaced && !s.hub.shelves.nameHeld(s.key)
}

func (s *step) bringStatusUp(ctx context.Context) error {
	if s.key.kind == mirror.Pods {
		return s.bringPodUp(ctx)
	}
	status := s.key.kind.Status(s.born, s.current.Object)
	stored := func() string { return translate.StatusOf(s.current.Object).Digest() }
	// The hub may prune or default what it is sent. Sending the same again would change nothing.
	if status != nil && (status.Digest() != s.memory.sentStatus || stored() != s.memory.storedStatus) {
		if err := s.patch(ctx, types.JSONPatchType, mirror.StatusPatch(s.current.Object, status), "status"); err != nil {
			return err
		}
		s.memory.sentStatus, s.memory.storedStatus = status.Digest(), stored()
	}
	s.memory.refused = false
	return nil
}

func (s *step) bringPodUp(ctx context.Context) error {
	if s.current.mark.AwaitsGates {
		if err := s.patch(ctx, types.StrategicMergePatchType, mirror.GatesPatch(s.born, s.current.Object, s.current.mark), "status"); err != nil {
			return err
		}
	}
	// The hub's admission may refuse a debugger, and the status must come up all the same.
	ephemeralErr := s.patch(ctx, types.StrategicMergePatchType, mirror.EphemeralPatch(s.born, s.current.Object), "ephemeralcontainers")
	patches, err := podstatus.Plan(podstatus.Pair{Hub: s.current.Object, Target: s.born, Applied: true, Routed: s.hub.routed}, &s.memory.pod)
	if err != nil {
		return err
	}
	if patches.Hub != nil {
		if err := s.patch(ctx, types.StrategicMergePatchType, patches.Hub, "status"); err != nil {
			return err
		}
		s.memory.pod.Stored(patches, s.current.Object)
	}
	if grace := s.born.GetDeletionGracePeriodSeconds(); grace != nil && s.current.GetDeletionTimestamp() == nil && s.memory.ended != s.current.GetUID() {
		if err := s.writer.delete(ctx, s.current, min(max(*grace, 1), maxGraceSeconds)); err != nil {
			return err
		}
		s.memory.ended = s.current.GetUID()
	}
	return ephemeralErr
}

// maxGraceSeconds bounds how long a target can keep a mirror terminating, and with it the mirror's owners.
const maxGraceSeconds = 3600
