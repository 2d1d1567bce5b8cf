package main

import (
	"context"
	"errors"
	"maps"
	"slices"
	"time"

	"github.com/holdfast-dev/holdfast/test/envtest"
)

// backup is a snapshot of the hub or of a target, from a moment at which all had settled.
type backup struct {
	side     string
	snapshot envtest.Snapshot
	// originals, wishes and writers are, for the hub, what the run had written by then.
	originals map[life]original
	wishes    map[string]wish
	writers   []writer
}

// backUp takes the snapshot that a round ends by restoring, or returns nil. Of three rounds, one restores a target and one the hub.
func (r *run) backUp(ctx context.Context, number int) (*backup, error) {
	b := &backup{side: hubSide, originals: map[life]original{}, wishes: maps.Clone(r.truth.wishes)}
	cluster := r.fleet.Hub.Cluster
	switch number % 3 {
	case 0:
		return nil, nil
	case 1:
		b.side = targetNames[(int(r.seed)+number/3)%len(targetNames)]
		cluster = r.fleet.clusters[b.side]
	}
	for l, o := range r.truth.originals {
		b.originals[l] = *o
	}
	for _, w := range r.writers {
		saved := *w
		saved.slots = slices.Clone(w.slots)
		b.writers = append(b.writers, saved)
	}
	var err error
	b.snapshot, err = cluster.Snapshot(ctx)
	return b, err
}

func (r *run) restore(ctx context.Context, b *backup) error {
	r.restored = true
	// A restore undoes moves, and leaves the hub to make them again.
	r.truth.record(func() {
		for _, app := range applications {
			r.truth.round.askedToMove[app.namespace] = true
		}
	})
	if b.side == hubSide {
		r.report.fault(fault{trouble: restoreHub, side: hubSide})
		r.truth.record(func() { r.rewind(b) })
		return r.fleet.Hub.Restore(ctx, b.snapshot)
	}
	r.report.fault(fault{trouble: restoreTarget, side: b.side})
	link := r.fleet.links[b.side]
	link.Cut()
	r.stopWitnesses[b.side]()
	r.truth.record(func() { r.truth.forget(b.side) })
	if err := r.fleet.clusters[b.side].Restore(ctx, b.snapshot); err != nil {
		return err
	}
	return errors.Join(r.witness(ctx, b.side), link.Restore())
}

// rewind makes the truth that of the restored hub. What was created since is not on it, and nobody has deleted that.
func (r *run) rewind(b *backup) {
	for l, o := range r.truth.originals {
		if then, existed := b.originals[l]; existed {
			*o = then
		} else {
			o.bornAt = time.Time{}
		}
	}
	for namespace, then := range b.wishes {
		r.truth.setWish(namespace, then)
		r.truth.endOmits(namespace)
	}
	for i, w := range r.writers {
		*w = b.writers[i]
		w.slots = slices.Clone(w.slots)
	}
}

// remake does what a status asks of a user whose claim or run cannot go on: it deletes the original, for its writer to make anew under another name.
// Only a restore may lose a claim.
func (r *run) remake(ctx context.Context, found *findings) error {
	for _, key := range found.unrecoverable {
		w := r.writers[slices.IndexFunc(r.writers, func(w *writer) bool { return w.namespace == key.namespace })]
		i := slices.IndexFunc(w.slots, func(o *original) bool { return o != nil && o.kind == key.kind && o.name == key.name })
		if i < 0 || (key.kind == claims && !r.restored) {
			continue
		}
		r.report.remade[key.kind.name]++
		w.renamed[i]++
		if err := w.delete(ctx, i); err != nil {
			return err
		}
	}
	return nil
}
