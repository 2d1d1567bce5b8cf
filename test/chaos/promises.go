package main

import (
	"fmt"
	"maps"
	"time"

	"k8s.io/apimachinery/pkg/types"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
)

// The methods in this file judge what the witnesses see as they see it. The caller holds the truth's lock.

func (t *truth) breach(format string, args ...any) {
	t.round.broken = append(t.round.broken, time.Now().Format(clock)+" "+fmt.Sprintf(format, args...))
}

// noteCopy takes a copy that a witness sees for the first time. No Job or Pod may run twice, and no state may start afresh.
func (t *truth) noteCopy(key copyKey, uid types.UID) {
	o := t.originals[key.life]
	p := applicationOf(o.namespace).placement
	// A restored hub adopts the copies of its originals' later namesakes. That starts nothing.
	if t.seen[uid] {
		return
	}
	t.seen[uid] = true
	for _, target := range t.made[key.life] {
		switch {
		case o.kind.runsOnce:
			t.breach("%s runs on %s, and has run on %s", o, key.target, target)
		case o.kind.stateful && target != key.target && p.policy == v1alpha1.StatefulStay && len(p.start) == 1:
			t.breach("%s starts afresh on %s, and its data is on %s", o, key.target, target)
		}
	}
	t.made[key.life] = append(t.made[key.life], key.target)
}

// notePod takes a pod of a steady Deployment. One of them must be ready at all times, on some target.
func (t *truth) notePod(target, namespace string, uid types.UID, ready bool) {
	had := len(t.ready[namespace])
	if t.ready[namespace] == nil {
		t.ready[namespace] = map[types.UID]string{}
	}
	if delete(t.ready[namespace], uid); ready {
		t.ready[namespace][uid] = target
		t.endOutage(namespace)
	} else if had > 0 && len(t.ready[namespace]) == 0 {
		t.downSince[namespace] = time.Now()
	}
}

func (t *truth) endOutage(namespace string) {
	if since, down := t.downSince[namespace]; down && time.Since(since) > watchSkew {
		t.breach("namespace %s served nowhere from %s", namespace, since.Format(clock))
	}
	delete(t.downSince, namespace)
}

// forget drops what was seen on a target that is being restored. What it loses so is not Holdfast's doing.
func (t *truth) forget(target string) {
	for key, stays := range t.stays {
		if last := &stays[len(stays)-1]; key.target == target && last.to.IsZero() {
			last.to = time.Now()
		}
	}
	for _, ready := range t.ready {
		maps.DeleteFunc(ready, func(_ types.UID, on string) bool { return on == target })
	}
}
