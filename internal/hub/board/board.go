// Package board shows each runner how its namespaces stand on their other targets, whichever replicas run those.
package board

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"

	"k8s.io/apimachinery/pkg/api/equality"
	toolscache "k8s.io/client-go/tools/cache"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
	"github.com/holdfast-dev/holdfast/internal/decide/sides"
	"github.com/holdfast-dev/holdfast/internal/hub/lookup"
)

// Board keeps, from the operator's cache, the sides of each namespace that a runner listens to. One reading serves all its runners.
type Board struct {
	cache      client.Reader
	workspaces lookup.Workspaces

	mu         sync.Mutex
	namespaces map[string]*namespace
}

type namespace struct {
	// listeners belongs to the Board's lock. It is replaced, and never changed.
	listeners []*func()

	// mu is held while the rest is read anew.
	mu    sync.Mutex
	fresh bool
	sides sides.Sides
}

// New returns a Board that follows a cache which has not been started.
func New(ctx context.Context, informers cache.Cache, workspaces lookup.Workspaces) (*Board, error) {
	b := &Board{cache: informers, workspaces: workspaces, namespaces: map[string]*namespace{}}
	return b, errors.Join(
		follow(ctx, informers, &v1alpha1.Assignment{}, func(_, a *v1alpha1.Assignment) { b.changed(a.Spec.Namespace) }),
		follow(ctx, informers, &v1alpha1.SyncTarget{}, b.targetChanged))
}

// follow calls changed with an object's last two versions. The first is nil when it comes or goes.
func follow[T client.Object](ctx context.Context, informers cache.Informers, kind T, changed func(before, after T)) error {
	informer, err := informers.GetInformer(ctx, kind, cache.BlockUntilSynced(false))
	if err != nil {
		return fmt.Errorf("watching %T: %w", kind, err)
	}
	call := func(before, after any) {
		if unknown, is := after.(toolscache.DeletedFinalStateUnknown); is {
			after = unknown.Obj
		}
		was, _ := before.(T)
		changed(was, after.(T))
	}
	alone := func(o any) { call(nil, o) }
	_, err = informer.AddEventHandler(toolscache.ResourceEventHandlerFuncs{AddFunc: alone, UpdateFunc: call, DeleteFunc: alone})
	return err
}

func (b *Board) targetChanged(before, after *v1alpha1.SyncTarget) {
	if before != nil && before.HeartbeatState() == after.HeartbeatState() && equality.Semantic.DeepEqual(before.Status.SyncedResources, after.Status.SyncedResources) {
		return
	}
	ctx := context.Background() // A read of the cache does not wait.
	tree, err := b.workspaces.Tree(ctx, b.cache)
	if err != nil || tree.ByHome(after.Namespace) == nil {
		return // Nobody listens before the cache is filled.
	}
	var on v1alpha1.AssignmentList
	ref := v1alpha1.TargetReference{Workspace: tree.ByHome(after.Namespace).Spec.Path, Name: after.Name}
	_ = b.cache.List(ctx, &on, client.MatchingFields{lookup.ByTarget: ref.String()}, client.UnsafeDisableDeepCopy)
	for i := range on.Items {
		b.changed(on.Items[i].Spec.Namespace)
	}
}

func (b *Board) find(name string) (*namespace, []*func()) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if ns := b.namespaces[name]; ns != nil {
		return ns, ns.listeners
	}
	return nil, nil
}

func (b *Board) changed(name string) {
	ns, listeners := b.find(name)
	if ns == nil {
		return
	}
	ns.mu.Lock()
	ns.fresh = false
	ns.mu.Unlock()
	for _, changed := range listeners {
		(*changed)()
	}
}

// Listen calls changed, which must not block, whenever a namespace's sides may have changed, until stop is called.
func (b *Board) Listen(name string, changed func()) (stop func()) {
	b.mu.Lock()
	defer b.mu.Unlock()
	ns := b.namespaces[name]
	if ns == nil {
		ns = &namespace{}
		b.namespaces[name] = ns
	}
	ns.listeners = append(slices.Clone(ns.listeners), &changed)
	return func() {
		b.mu.Lock()
		defer b.mu.Unlock()
		if ns.listeners = slices.DeleteFunc(slices.Clone(ns.listeners), func(other *func()) bool { return other == &changed }); len(ns.listeners) == 0 && b.namespaces[name] == ns {
			delete(b.namespaces, name)
		}
	}
}

// Sides returns a namespace's. A side whose Assignment and SyncTarget are as they were keeps its pointer.
func (b *Board) Sides(ctx context.Context, name string) (sides.Sides, error) {
	ns, _ := b.find(name)
	if ns == nil {
		ns = &namespace{}
	}
	ns.mu.Lock()
	defer ns.mu.Unlock()
	if !ns.fresh {
		read, err := b.read(ctx, name, ns.sides)
		if err != nil {
			return nil, fmt.Errorf("reading the Assignments of %s: %w", name, err)
		}
		ns.sides, ns.fresh = read, true
	}
	return ns.sides, nil
}

func (b *Board) read(ctx context.Context, name string, before sides.Sides) (sides.Sides, error) {
	var assignments v1alpha1.AssignmentList
	err := b.cache.List(ctx, &assignments, client.MatchingFields{lookup.ByNamespace: name}, client.UnsafeDisableDeepCopy)
	if err != nil || (len(assignments.Items) == 1 && assignments.Items[0].Spec.Division == nil) {
		return nil, err
	}
	tree, err := b.workspaces.Tree(ctx, b.cache)
	if err != nil {
		return nil, err
	}
	known := make(map[client.ObjectKey]*sides.Side, len(before))
	for _, side := range before {
		known[client.ObjectKeyFromObject(side.Assignment)] = side
	}
	all := make([]*sides.Side, len(assignments.Items))
	for i, a := range assignments.Items {
		target, err := lookup.TargetOf(ctx, b.cache, tree, &a, client.UnsafeDisableDeepCopy)
		if err != nil {
			return nil, err
		}
		all[i] = known[client.ObjectKeyFromObject(&a)]
		if was := all[i]; was == nil || was.Assignment.ResourceVersion != a.ResourceVersion || was.Target == nil || target == nil || was.Target.ResourceVersion != target.ResourceVersion {
			all[i] = sides.NewSide(&a, target)
		}
	}
	return sides.Of(all), nil
}
