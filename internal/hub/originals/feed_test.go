package originals

import (
	"context"
	"errors"
	"testing"
	"testing/synctest"

	"github.com/go-logr/logr"
	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/client-go/dynamic"

	"github.com/holdfast-dev/holdfast/internal/decide/translate"
	"github.com/holdfast-dev/holdfast/internal/decide/workspace"
)

// feed is the list and the watch of one kind, both of which the test fills.
type feed struct {
	dynamic.NamespaceableResourceInterface
	items []*translate.Object
	// err fails each list, and wait holds it up until it is closed.
	err     error
	wait    chan struct{}
	watcher *watch.RaceFreeFakeWatcher
}

func (f *feed) List(_ context.Context, options metav1.ListOptions) (*unstructured.UnstructuredList, error) {
	if f.wait != nil {
		<-f.wait
	}
	selector, err := labels.Parse(options.LabelSelector)
	if err != nil {
		return nil, err
	}
	list := &unstructured.UnstructuredList{}
	for _, o := range f.items {
		if selector.Matches(labels.Set(o.GetLabels())) {
			list.Items = append(list.Items, *o.DeepCopy())
		}
	}
	return list, f.err
}

func (f *feed) Watch(_ context.Context, options metav1.ListOptions) (watch.Interface, error) {
	if options.SendInitialEvents != nil {
		return nil, errors.New("lists are not streamed")
	}
	f.watcher = watch.NewRaceFreeFake()
	return f.watcher, nil
}

// send delivers an event, and waits until the store has dealt with it.
func (f *feed) send(event watch.EventType, o *translate.Object) {
	f.watcher.Action(event, o)
	synctest.Wait()
}

// feeds is a dynamic client that has a feed for each resource.
type feeds map[schema.GroupVersionResource]*feed

func (f feeds) Resource(resource schema.GroupVersionResource) dynamic.NamespaceableResourceInterface {
	if f[resource] == nil {
		f[resource] = &feed{}
	}
	return f[resource]
}

// hub is a store that watches nothing yet, and its feeds, in a synctest bubble.
type hub struct {
	Gomega
	feeds feeds
	store *Store
}

func onHub(t *testing.T, kind workspace.HubKind, test func(*hub)) {
	synctest.Test(t, func(t *testing.T) {
		h := &hub{Gomega: NewWithT(t), feeds: feeds{}}
		h.store = New(logr.NewContext(context.Background(), logr.Discard()), h.feeds, kind)
		// By then the test's context has ended, so Start stops every watch. One that is left fails the bubble.
		t.Cleanup(func() { h.Expect(h.store.Start(t.Context())).To(Succeed()) })
		test(h)
	})
}

func (h *hub) feed(kind *translate.Kind) *feed {
	return h.feeds.Resource(kind.GroupVersionResource).(*feed)
}

// setKinds is SetKinds, and waits until the store has read what it can.
func (h *hub) setKinds(extra ...*translate.Kind) bool {
	defer synctest.Wait()
	return h.store.SetKinds(extra)
}
