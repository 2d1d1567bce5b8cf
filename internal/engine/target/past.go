package target

import (
	"context"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/watch"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
	"github.com/holdfast-dev/holdfast/internal/decide/translate"
	"github.com/holdfast-dev/holdfast/internal/kube/queue"
	"github.com/holdfast-dev/holdfast/internal/kube/watchcache"
)

// Past is what a target's history says of a name.
type Past int

// The answers of a history.
const (
	// PastUntold means that the target has not shown all of its history. It may if it is asked again.
	PastUntold Past = iota
	// PastMayHaveExisted means that an object has had the name, or that the history no longer goes back far enough.
	PastMayHaveExisted
	// PastNeverExisted means that the history is complete, and has no object of the name.
	PastNeverExisted
)

// historySeconds is how long a watch of the history lasts. An API server sends a bookmark two seconds before the end.
const historySeconds = 4

func named(name string) metav1.ListOptions {
	return metav1.ListOptions{FieldSelector: fields.OneTermEqualSelector(metav1.ObjectNameField, name).String()}
}

// GetAt is Get, and also returns the target's resource version at the time of the read.
func (t *Target) GetAt(ctx context.Context, resource schema.GroupVersionResource, namespace, name string) (*translate.Object, string, error) {
	list, err := t.Objects().Resource(resource).Namespace(namespace).List(ctx, named(name))
	switch {
	case err != nil:
		return nil, "", err
	case len(list.Items) == 0:
		return nil, list.GetResourceVersion(), nil
	}
	return &list.Items[0], list.GetResourceVersion(), nil
}

// PastOf says whether an object has had a name since a resource version. A watch that ends without an event proves
// nothing, since the link may have broken. Only a bookmark shows that the watch has come as far as the present.
func (t *Target) PastOf(ctx context.Context, resource schema.GroupVersionResource, namespace, name, since string) (Past, error) {
	found, now, err := t.GetAt(ctx, resource, namespace, name)
	switch {
	case err != nil:
		return PastUntold, err
	case found != nil || !watchcache.AtLeast(now, since):
		return PastMayHaveExisted, nil
	case now == since:
		return PastNeverExisted, nil
	}
	options := named(name)
	options.ResourceVersion, options.AllowWatchBookmarks, options.TimeoutSeconds = since, true, new(int64(historySeconds))
	history, err := t.Metadata().Resource(resource).Namespace(namespace).Watch(ctx, options)
	if expired(err) {
		return PastMayHaveExisted, nil
	} else if err != nil {
		return PastUntold, err
	}
	defer history.Stop()
	for event := range history.ResultChan() {
		switch o, _ := event.Object.(metav1.Object); {
		case event.Type == watch.Error && !expired(apierrors.FromObject(event.Object)):
			return PastUntold, queue.ErrAgain
		case event.Type != watch.Bookmark:
			return PastMayHaveExisted, nil
		case o != nil && watchcache.AtLeast(o.GetResourceVersion(), now):
			return PastNeverExisted, nil
		}
	}
	return PastUntold, nil
}

func expired(err error) bool { return apierrors.IsResourceExpired(err) || apierrors.IsGone(err) }

// TakeTurn comes before a create that must not be repeated. On a link that has just failed, it lets
// one caller through at a time, so that the next failure leaves only one create in doubt.
func (t *Target) TakeTurn(ctx context.Context) (end func(), err error) {
	if failed := t.State().failedAt; time.Since(failed) > max(t.Timeout(), v1alpha1.DefaultHeartbeatTimeout) {
		return func() {}, nil
	}
	select {
	case t.turn <- struct{}{}:
		return func() { <-t.turn }, nil
	case <-ctx.Done():
		return nil, queue.ErrAgain
	}
}
