package main

import (
	"context"
	"fmt"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/cache"
	watchtools "k8s.io/client-go/tools/watch"
)

// witness records the comings and goings of one kind's copies on one target. It
// resumes its watch but never lists again, which could hide a delete.
type witness struct {
	target  string
	kind    *kind
	truth   *truth
	watcher watch.Interface
	// present holds the life that each copy stands for. A copy that is adopted changes it.
	present map[types.UID]life
}

// newWitness must be called before there is any copy.
func newWitness(ctx context.Context, target string, config *rest.Config, k *kind, t *truth) (*witness, error) {
	cluster, err := dynamic.NewForConfig(config)
	if err != nil {
		return nil, err
	}
	resource := cluster.Resource(k.resource)
	empty, err := resource.List(ctx, metav1.ListOptions{LabelSelector: lifeLabel})
	if err != nil {
		return nil, fmt.Errorf("listing %s on %s: %w", k.resource.Resource, target, err)
	}
	watcher, err := watchtools.NewRetryWatcherWithContext(ctx, empty.GetResourceVersion(), &cache.ListWatch{
		WatchFuncWithContext: func(ctx context.Context, options metav1.ListOptions) (watch.Interface, error) {
			options.LabelSelector = lifeLabel
			return resource.Watch(ctx, options)
		},
	})
	return &witness{target: target, kind: k, truth: t, watcher: watcher, present: map[types.UID]life{}}, err
}

// testify returns nil when ctx ends, and an error if it may have missed something.
func (w *witness) testify(ctx context.Context) error {
	defer w.watcher.Stop()
	var last watch.Event
	for last = range w.watcher.ResultChan() {
		object, ok := last.Object.(*unstructured.Unstructured)
		if !ok || last.Type == watch.Error {
			break
		}
		w.see(object, last.Type == watch.Deleted || object.GetDeletionTimestamp() != nil)
	}
	if ctx.Err() != nil {
		return nil
	}
	return fmt.Errorf("the watch of %s on %s ended after %v", w.kind.resource.Resource, w.target, last)
}

func (w *witness) see(object *unstructured.Unstructured, deleted bool) {
	now, key := time.Now(), copyKey{w.target, lifeOf(object)}
	was, known := w.present[object.GetUID()]
	if was == key.life && !deleted {
		return
	}
	w.truth.record(func() {
		if known {
			stays := w.truth.stays[copyKey{w.target, was}]
			stays[len(stays)-1].to = now
			delete(w.present, object.GetUID())
		}
		if !deleted {
			w.truth.stays[key] = append(w.truth.stays[key], span{from: now})
			w.present[object.GetUID()] = key.life
		} else if known {
			w.truth.round.deletions = append(w.truth.round.deletions, deletion{key, now})
		}
	})
}
