package watchcache

import (
	"context"
	"errors"
	"strconv"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/watch"
)

const (
	testLimit = 10
	endless   = 1 << 40
	patience  = 30 * time.Second
)

// inventor is a cluster that makes up its objects as it is asked for them, which no real server can do without end.
type inventor struct {
	// objects is how many a list has, and attempts how many lists have begun.
	objects, attempts atomic.Int64
	// later carries what a watch sends after its list.
	later chan watch.Event
}

func invented(i int64) *unstructured.Unstructured {
	o := &unstructured.Unstructured{}
	o.SetName(strconv.FormatInt(i, 10))
	o.SetResourceVersion("1")
	return o
}

// List has one object on each page.
func (c *inventor) List(_ context.Context, opts metav1.ListOptions) (*unstructured.UnstructuredList, error) {
	i, err := strconv.ParseInt("0"+opts.Continue, 10, 64)
	list := &unstructured.UnstructuredList{Items: []unstructured.Unstructured{*invented(i)}}
	list.SetResourceVersion("1")
	if i+1 < c.objects.Load() {
		list.SetContinue(strconv.FormatInt(i+1, 10))
	}
	return list, err
}

func (c *inventor) Watch(_ context.Context, opts metav1.ListOptions) (watch.Interface, error) {
	events := make(chan watch.Event)
	w := watch.NewProxyWatcher(events)
	send := func(event watch.Event) bool {
		select {
		case events <- event:
			return true
		case <-w.StopChan():
			return false
		}
	}
	go func() {
		if opts.SendInitialEvents != nil {
			c.attempts.Add(1)
			for i := range c.objects.Load() {
				if !send(watch.Event{Type: watch.Added, Object: invented(i)}) {
					return
				}
			}
			end := invented(0)
			end.SetAnnotations(map[string]string{metav1.InitialEventsAnnotationKey: "true"})
			send(watch.Event{Type: watch.Bookmark, Object: end})
		}
		for {
			select {
			case event := <-c.later:
				send(event)
			case <-w.StopChan():
				return
			}
		}
	}()
	return w, nil
}

// olderInventor cannot stream a list.
type olderInventor struct{ *inventor }

func (c olderInventor) Watch(ctx context.Context, opts metav1.ListOptions) (watch.Interface, error) {
	if opts.SendInitialEvents != nil {
		c.attempts.Add(1)
		return nil, errors.New("sendInitialEvents is forbidden")
	}
	return c.inventor.Watch(ctx, opts)
}

func TestACacheStopsAtItsLimitAndLosesNothing(t *testing.T) {
	for name, clientOf := range map[string]func(*inventor) Client{
		"streamed lists": func(c *inventor) Client { return c },
		"paged lists":    func(c *inventor) Client { return olderInventor{c} },
	} {
		t.Run(name, func(t *testing.T) {
			g := NewWithT(t)
			cluster := &inventor{later: make(chan watch.Event)}
			cluster.objects.Store(endless)
			var gone, changed atomic.Int64
			c := New(clientOf(cluster), Options{
				Limit: func() int { return testLimit },
				OnChange: func(change Change) {
					if change.New == nil {
						gone.Add(1)
					} else if change.Old != nil {
						changed.Add(1)
					}
				},
			})
			c.retry = time.Millisecond
			var running sync.WaitGroup
			t.Cleanup(running.Wait)
			running.Go(func() { c.Run(t.Context()) })
			health := func() error { return c.Err(patience) }

			t.Log("a list without end fills nothing")
			g.Eventually(health, patience).Should(MatchError(ErrTooMany))
			g.Expect(c.Synced()).To(BeFalse())
			g.Expect(c.Len()).To(BeZero())

			t.Log("a list that just fits ends the failure, and its objects can change, go and come")
			cluster.objects.Store(testLimit)
			g.Eventually(c.Started, patience).Should(BeTrue())
			attempts := cluster.attempts.Load()
			cluster.later <- watch.Event{Type: watch.Deleted, Object: invented(1)}
			cluster.later <- watch.Event{Type: watch.Added, Object: invented(1)}
			cluster.later <- watch.Event{Type: watch.Modified, Object: invented(0)}
			g.Eventually(changed.Load, patience).Should(BeEquivalentTo(1))
			g.Expect(health()).To(Succeed())
			g.Expect(cluster.attempts.Load()).To(Equal(attempts))

			t.Log("one more stops the cache as it is, through further attempts")
			cluster.objects.Store(testLimit + 1)
			cluster.later <- watch.Event{Type: watch.Added, Object: invented(testLimit)}
			g.Eventually(cluster.attempts.Load, patience).Should(BeNumerically(">", attempts+20))
			g.Expect(health()).To(MatchError(ErrTooMany))
			g.Expect(c.LastErr()).To(MatchError(ErrTooMany))
			g.Expect(c.List("")).To(HaveLen(testLimit))
			g.Expect(gone.Load()).To(BeEquivalentTo(1))

			t.Log("only a whole list says what has gone")
			cluster.objects.Store(testLimit - 2)
			g.Eventually(gone.Load, patience).Should(BeEquivalentTo(3))
			g.Expect(health()).To(Succeed())
			g.Expect(c.Len()).To(Equal(testLimit - 2))
		})
	}
}
