package mirrors

import (
	"cmp"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
	"github.com/holdfast-dev/holdfast/internal/decide/mirror"
	"github.com/holdfast-dev/holdfast/internal/decide/translate"
)

// key identifies a real object of one target, and with it its mirrors. The
// namespace is the hub's, and the name is the real object's: a mirror's own may differ.
type key struct {
	kind            *mirror.Kind
	namespace, name string
}

func (k key) scope() scope { return scope{k.kind, k.namespace} }

// compare orders keys by rank, and then by name, so that the same failures always give the same report.
func (k key) compare(o key) int {
	return cmp.Or(rank(k.kind)-rank(o.kind), cmp.Compare(k.kind.Resource, o.kind.Resource), cmp.Compare(k.namespace, o.namespace), cmp.Compare(k.name, o.name))
}

// scope is one kind in one hub namespace.
type scope struct {
	kind      *mirror.Kind
	namespace string
}

func (s scope) key(name string) key { return key{s.kind, s.namespace, name} }

// targetKey identifies a real object among those of all targets.
type targetKey struct {
	target v1alpha1.TargetReference
	key
}

// record is a mirror on the hub, with the mark that says what it shows.
type record struct {
	*mirror.Object
	kind *mirror.Kind
	mark translate.MirrorMark
}

// recordOf returns nil for what is not a mirror.
func recordOf(kind *mirror.Kind, o *mirror.Object) *record {
	if o == nil {
		return nil
	}
	mark, isMirror := translate.MirrorOf(o)
	if !isMirror {
		return nil
	}
	return &record{o, kind, mark}
}

func (r *record) key() key { return key{r.kind, r.GetNamespace(), r.mark.Name} }

// requested reports whether the mirror is a claim's that someone else has deleted, and the claim is not known to be going.
func (r *record) requested() bool {
	return r.kind == mirror.Claims && !r.mark.Retired && mirror.AwaitsTarget(r.Object)
}

// unprotects reports whether the mirror is a claim's that a user has deleted and has let go of, while the real claim still waits for its pods.
func (r *record) unprotects(claim *mirror.Object) bool {
	return !r.mark.Retired && mirror.Held(r.Object) && translate.Unprotected(r.Object, claim)
}

// sheddable is false for a claim's mirror that is held and terminating: it is the only record of the request to delete the claim.
func (r *record) sheddable() bool {
	return r.kind != mirror.Claims || r.GetDeletionTimestamp() == nil || !mirror.Held(r.Object)
}

// dying reports whether the mirror has been deleted, and goes without another request: it has no grace period left, and is no claim that waits to be released.
func (r *record) dying() bool {
	if r.kind == mirror.Claims && mirror.NeedsRelease(r.Object) {
		return false
	}
	grace := r.GetDeletionGracePeriodSeconds()
	return r.GetDeletionTimestamp() != nil && (grace == nil || *grace == 0)
}
