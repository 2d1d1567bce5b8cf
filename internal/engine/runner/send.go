package runner

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/holdfast-dev/holdfast/internal/decide/retention"
	"github.com/holdfast-dev/holdfast/internal/decide/translate"
	"github.com/holdfast-dev/holdfast/internal/decide/workspace"
	"github.com/holdfast-dev/holdfast/internal/hub/originals"
)

// send makes or updates the copy of an original that is wanted on the target.
func (s *step) send(ctx context.Context) (progress, error) {
	kind := s.lane.kind
	if goes, err := s.sendable(ctx); err != nil || !goes {
		return withheld, err
	}
	if kind.RunOnce {
		if reached, proceed, err := s.admitRun(ctx); !proceed {
			return reached, err
		}
	}
	if s.targetNamespace == "" {
		return waiting, nil
	}
	want, err := s.translated(ctx)
	if err != nil {
		return waiting, err
	}

	applyErr := s.apply(ctx, want)
	if s.existing == nil {
		return waiting, applyErr
	}
	s.entry.memory.copied = s.original.GetUID()
	upToDate := s.origin.Hash == want.Hash && s.origin.UID == s.original.GetUID()
	statusErr := s.bringStatusUp(ctx, upToDate)
	switch {
	case applyErr != nil || s.existing.GetDeletionTimestamp() != nil:
		return waiting, applyErr
	case kind.Current(s.existing):
		return current, statusErr
	}
	return applied, statusErr
}

// translated returns the copy that the target should hold.
func (s *step) translated(ctx context.Context) (*translate.Copy, error) {
	want, err := s.wantedCopy(ctx)
	if pruner := s.importer.pruner(s.lane.kind); pruner != nil && err == nil {
		want.Prune(pruner.Prune)
	}
	return want, err
}

func (s *step) destination() translate.Destination {
	return translate.Destination{
		Owner:      s.conn.Owner,
		Namespace:  s.targetNamespace,
		Guest:      s.assignment.Namespace != s.Target().Namespace,
		Standby:    s.assignment.Spec.Standby && !s.assignment.Spec.Primary,
		Autoscaled: s.autoscaled(),
	}
}

// autoscaled goes by the copy itself while the autoscalers cannot be read: undoing one's work could take most of a workload's pods.
func (s *step) autoscaled() bool {
	if s.surroundings.autoscalers.Synced() || unserved(s.surroundings.autoscalers) {
		return s.surroundings.autoscaled(s.lane.kind, s.targetNamespace, s.name)
	}
	return s.existing != nil && (s.origin.Autoscaled || !translate.OwnsReplicas(s.existing))
}

// apply writes the copy, unless it is as it should be.
func (s *step) apply(ctx context.Context, want *translate.Copy) error {
	if s.existing != nil && s.existing.GetDeletionTimestamp() != nil {
		return errors.New("its copy is being deleted on the target, and is made again once it has gone")
	}
	if err := s.hold(ctx); err != nil {
		return err
	}
	if s.existing == nil {
		err := s.create(ctx, want)
		if !apierrors.IsConflict(err) {
			return err
		}
		// Either the cache is behind, or the name is someone else's.
		if err := s.fetch(ctx); err != nil {
			return err
		}
		if s.existing == nil || s.origin.UID != s.original.GetUID() {
			s.existing = nil
			return errAgain
		}
	}
	return s.update(ctx, want)
}

// hold gives an original the finalizer that it needs, so that its deletion cannot go unseen.
func (s *step) hold(ctx context.Context) error {
	if !s.lane.kind.NeedsFinalizer(s.original) || originals.Held(s.original) || s.original.GetDeletionTimestamp() != nil {
		return nil
	}
	return s.writeOriginal(s.source.Originals.Hold(ctx, s.lane.kind, s.original))
}

// writeOriginal takes the result of a write to the hub.
func (s *step) writeOriginal(o *translate.Object, err error) error {
	if err != nil {
		return againIfGone(err)
	}
	s.original, s.entry.memory.wroteOriginal = o, wrote(o)
	return nil
}

// againIfGone takes a write to an object that has just gone for the work of a cache that is behind.
func againIfGone(err error) error {
	if apierrors.IsNotFound(err) {
		return errAgain
	}
	return err
}

func (s *step) newOrigin(want *translate.Copy) translate.Origin {
	return translate.Origin{
		Name: s.name, UID: s.original.GetUID(), Assignment: s.assignment.UID, Definition: s.lane.kind.Definition,
		Hash: want.Hash, Images: want.Images(), Resources: want.Resources(),
		Autoscaled: want.Autoscaled(), Stateful: s.lane.kind.Stateful(s.original),
	}
}

func (s *step) create(ctx context.Context, want *translate.Copy) error {
	if s.Target().Spec.Paused {
		return errPaused
	}
	if s.lane.kind.RunOnce {
		return s.createOnce(ctx, want)
	}
	origin := s.newOrigin(want)
	origin.Stamp = s.source.History.Stamp()
	if err := s.write(ctx, want, origin); err != nil {
		return err
	}
	if s.entry.memory.copied == origin.UID && origin.Stateful {
		verdict := retention.Decide(retention.Facts{Copy: retention.CopyMissing, Stateful: true})
		s.warn(string(verdict.Reason()), "its stateful copy was deleted there, and has been made again without its data")
	}
	return nil
}

func (s *step) update(ctx context.Context, want *translate.Copy) error {
	facts := retention.Facts{Restored: s.restored() || s.origin.UID != s.original.GetUID(), Copy: s.copyState()}
	adopt := retention.Decide(facts).Action() == retention.Adopt
	origin := s.newOrigin(want)
	origin.Stamp = s.origin.Stamp
	if !adopt && origin == s.origin && (want.Intact(s.existing) || translate.FieldsDigest(s.existing) == s.entry.memory.fields) {
		return nil
	}
	if s.Target().Spec.Paused {
		return errPaused
	}
	if adopt {
		origin.Stamp = s.source.History.Stamp()
	}

	err := s.write(ctx, want, origin)
	switch {
	case err != nil && !adopt && origin == s.origin && s.importer.pruner(s.lane.kind) == nil && strings.Contains(err.Error(), "field not declared in schema"):
		// While the target's OpenAPI cannot be read, a field that was dropped for it looks like drift.
		return nil
	case apierrors.IsInvalid(err) && immutable.MatchString(err.Error()):
		return s.replace(ctx, want, origin, err)
	case err != nil || facts.Copy != retention.CopyOrphan:
		return err
	}
	// The mark goes last: until the copy is the original's again, it is what protects it.
	return s.markCopy(ctx, "")
}

// maxConflicts is how often an update gives way before it goes by the copy's UID
// alone. A status that changes faster than the link carries it would starve the update.
const maxConflicts = 3

func (s *step) applyManifest(ctx context.Context, manifest *translate.Object) (*translate.Object, error) {
	memory := s.entry.memory
	if s.existing != nil && memory.conflicts < maxConflicts {
		// A write that is held up on its way, as when its replica freezes, must not undo the next owner's.
		manifest.SetResourceVersion(s.existing.GetResourceVersion())
	}
	o, err := s.cluster.applyCopy(ctx, s.lane.kind, manifest)
	if err == nil {
		memory.conflicts = 0
	} else if apierrors.IsConflict(err) && s.existing != nil {
		memory.conflicts++
	}
	return o, err
}

func (s *step) write(ctx context.Context, want *translate.Copy, origin translate.Origin) error {
	var o *translate.Object
	var err error
	if s.lane.kind == translate.Pods {
		o, err = s.cluster.dynamic.Resource(s.lane.kind.GroupVersionResource).Namespace(s.targetNamespace).
			Create(ctx, want.NewPod(origin), metav1.CreateOptions{FieldManager: translate.FieldManager})
	} else {
		o, err = s.applyManifest(ctx, want.Manifest(origin, s.existing))
	}
	if err == nil {
		err = s.wroteCopy(o)
	}
	if err != nil {
		return err
	}
	if want.Warning != "" && want.Warning != s.entry.memory.warned {
		s.warn("FieldNotSent", want.Warning)
	}
	s.entry.memory.warned = want.Warning
	return nil
}

// wroteCopy takes the target's answer to a write.
func (s *step) wroteCopy(o *translate.Object) error {
	if s.see(o); s.existing == nil {
		return errors.New("the target's admission removed Holdfast's label or annotation from the copy")
	}
	s.changedCopy = true
	s.entry.memory.wroteCopy, s.entry.memory.fields = wrote(o), translate.FieldsDigest(o)
	return nil
}

// immutable matches the ways in which Kubernetes says that only a new object can have a value.
var immutable = regexp.MustCompile(`is immutable|may not change|Forbidden: updates to`)

// replace deletes a copy that cannot take its original's change, so that the next step makes a new one.
func (s *step) replace(ctx context.Context, want *translate.Copy, origin translate.Origin, refusal error) error {
	facts := retention.Facts{
		Restored: s.restored(), Copy: retention.CopyImmutable, Stateful: origin.Stateful || s.origin.Stateful, RunOnce: s.lane.kind.RunOnce,
	}
	if retention.Decide(facts).Action() != retention.Delete || s.copyState() == retention.CopyOrphan {
		return fmt.Errorf("the copy is kept as it is, since it holds state, runs once, or is older than the hub's memory of it: %w", refusal)
	}

	// The old copy goes only for a new one that the hub still wants and the target would take.
	fresh := want.Manifest(origin, nil)
	fresh.SetResourceVersion("")
	_, err := s.cluster.dynamic.Resource(s.lane.kind.GroupVersionResource).Namespace(s.targetNamespace).
		Create(ctx, fresh, metav1.CreateOptions{DryRun: []string{metav1.DryRunAll}})
	if !apierrors.IsAlreadyExists(err) {
		return errors.Join(refusal, err)
	}
	live, err := s.source.Originals.GetLive(ctx, s.lane.kind, s.binding.namespace, s.name)
	if err != nil {
		return err
	}
	if live == nil || live.GetResourceVersion() != s.original.GetResourceVersion() {
		return errAgain
	}
	found, err := s.gather(ctx, s.binding)
	facts.Hub = found.hub
	if verdict := retention.Decide(facts); verdict.Action() == retention.Delete {
		err = s.delete(ctx, verdict, s.lane.kind.GroupVersionResource, s.existing)
	}
	if err != nil {
		return err
	}
	return errAgain
}

// bringStatusUp gives the original its copy's status, if this target is the one to say.
func (s *step) bringStatusUp(ctx context.Context, upToDate bool) error {
	if !s.assignment.Spec.Primary && !s.lane.kind.RunOnce {
		return nil
	}
	if s.lane.kind.RunOnce && s.origin.UID != s.original.GetUID() {
		return nil
	}
	if s.lane.kind == translate.Claims {
		if follows, err := s.showVolume(ctx); !follows || err != nil {
			return err
		}
	}
	status, ok := s.lane.kind.Up(s.original, s.existing, upToDate)
	if !ok {
		return nil
	}
	if s.source.HubKind == workspace.ClusterHub {
		s.lane.kind.Unroute(status)
	}
	memory, sending, stored := s.entry.memory, status.Digest(), translate.StatusOf(s.original).Digest()
	// The hub may prune or default what it is sent. Sending the same again would change nothing.
	if sending == stored || (sending == memory.sentStatus && stored == memory.storedStatus) {
		return nil
	}
	if err := s.budget.spendOnStatus(ctx, status.Size()); err != nil {
		return err
	}
	if err := s.writeOriginal(s.source.Originals.SetStatus(ctx, s.lane.kind, s.original, status)); err != nil {
		return err
	}
	memory.sentStatus, memory.storedStatus = sending, translate.StatusOf(s.original).Digest()
	return nil
}
