package fence

import (
	"context"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// slowHub has one object of each kind, which is named after it.
type slowHub struct{ client.Reader }

func (slowHub) List(_ context.Context, into client.ObjectList, _ ...client.ListOption) error {
	time.Sleep(time.Second)
	list := into.(*metav1.PartialObjectMetadataList)
	list.Items = []metav1.PartialObjectMetadata{{ObjectMeta: metav1.ObjectMeta{Name: strings.TrimSuffix(list.Kind, "List")}}}
	return nil
}

func TestReadsOfDifferentKindsAreNotShared(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		g, reader := NewWithT(t), NewReader(slowHub{})
		kinds := []string{"LimitRange", "NetworkPolicy"}
		found := make([]Versions, len(kinds))
		var reads sync.WaitGroup
		for i, kind := range kinds {
			reads.Go(func() {
				found[i], _ = reader.Read(t.Context(), Query{schema.GroupVersionKind{Kind: kind}, client.ObjectKey{Namespace: "shop"}}, "1")
			})
		}
		reads.Wait()
		g.Expect(found).To(HaveExactElements(HaveKey(kinds[0]), HaveKey(kinds[1])))
	})
}
