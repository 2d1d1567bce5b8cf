package overrides

import (
	"context"
	"fmt"
	"maps"
	"time"

	corev1 "k8s.io/api/core/v1"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/wait"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// Deleting a CRD or a namespace deletes the Overrides in it, and each of those deletions looks like a user's.
// Following one would restart pods with other images, and send what was omitted.

// askAgain is the wait before the hub is asked again about a removal.
const askAgain = time.Second

// awaitWholeList closes filled once the first list is known not to be what a CRD's deletion has left so far.
func (s *Store) awaitWholeList(ctx context.Context) {
	select {
	case <-s.cache.Filled():
	case <-ctx.Done():
		return
	}
	crds := s.objects.Resource(apiextensionsv1.SchemeGroupVersion.WithResource("customresourcedefinitions"))
	if wait.PollUntilContextCancel(ctx, askAgain, true, func(ctx context.Context) (bool, error) {
		crd, err := crds.Get(ctx, Resource.GroupResource().String(), metav1.GetOptions{})
		return err == nil && crd.GetDeletionTimestamp() == nil && s.cache.LastErr() == nil, nil
	}) == nil {
		close(s.filled)
	}
}

func (s *Store) noteDeparture(key types.NamespacedName, uid types.UID) {
	s.mu.Lock()
	s.departed[key] = uid
	s.mu.Unlock()
	select {
	case s.wake <- struct{}{}:
	default:
	}
}

// judgeDepartures drops each Override that has gone, as soon as the hub shows that no removal is behind that. It runs until ctx ends.
func (s *Store) judgeDepartures(ctx context.Context) {
	var again <-chan time.Time
	for {
		select {
		case <-ctx.Done():
			return
		case <-s.wake:
		case <-again:
		}
		s.mu.RLock()
		departed := maps.Clone(s.departed)
		s.mu.RUnlock()
		if again = nil; len(departed) == 0 {
			continue
		}
		again = time.After(askAgain)
		if err := s.dropDeleted(ctx, departed); err != nil && ctx.Err() == nil {
			s.log.Error(err, "Cannot tell why Overrides have gone, so they stay in force")
		}
	}
}

// dropDeleted drops those of the departed that nothing speaks for.
func (s *Store) dropDeleted(ctx context.Context, departed map[types.NamespacedName]types.UID) error {
	if underWay, err := s.detector.UnderWay(ctx); underWay || err != nil {
		return err
	}
	for key, uid := range departed {
		if stays, err := s.stays(ctx, key); err != nil {
			return err
		} else if stays {
			continue
		}
		s.update(key.Namespace, func(old *Snapshot) *Snapshot {
			if s.departed[key] != uid {
				return old // It has come back meanwhile.
			}
			delete(s.departed, key)
			return old.without(key.Name)
		})
	}
	return nil
}

// stays reports whether an Override's namespace is being deleted, or the hub has one of its name that the watch has yet to bring.
func (s *Store) stays(ctx context.Context, key types.NamespacedName) (bool, error) {
	namespace, err := s.objects.Resource(corev1.SchemeGroupVersion.WithResource("namespaces")).Get(ctx, key.Namespace, metav1.GetOptions{})
	switch {
	case apierrors.IsNotFound(err):
		return false, nil
	case err != nil:
		return false, fmt.Errorf("reading namespace %s: %w", key.Namespace, err)
	case namespace.GetDeletionTimestamp() != nil:
		return true, nil
	}
	_, err = s.objects.Resource(Resource).Namespace(key.Namespace).Get(ctx, key.Name, metav1.GetOptions{})
	if client.IgnoreNotFound(err) != nil {
		return false, fmt.Errorf("reading Override %s: %w", key, err)
	}
	return err == nil, nil
}
