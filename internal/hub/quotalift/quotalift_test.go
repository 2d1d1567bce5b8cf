package quotalift

import (
	"context"
	"errors"
	"testing"
	"testing/synctest"
	"time"

	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/dynamic/fake"
	"k8s.io/client-go/kubernetes/scheme"
	clienttesting "k8s.io/client-go/testing"

	"github.com/holdfast-dev/holdfast/internal/decide/translate"
	"github.com/holdfast-dev/holdfast/internal/kube/nested"
)

func TestAQuotaIsLiftedOnlyForItsOwnRefusalAndAlwaysRestored(t *testing.T) {
	const exceeded = "exceeded quota: budget, requested: pods=1, used: pods=2, limited: pods=2"
	for name, test := range map[string]struct {
		refusal string
		// stubborn is true if the write is refused even while the quota is lifted, and stops if the operator is then told to stop.
		stubborn, stops bool
		lifts, succeeds bool
		// outage is how long the hub cannot be read after the write.
		outage time.Duration
	}{
		"a full quota":              {refusal: exceeded, lifts: true, succeeds: true},
		"a demand for limits":       {refusal: "failed quota: budget: must specify limits.cpu for: main", lifts: true, succeeds: true},
		"a quota without a count":   {refusal: "status unknown for quota: budget, resources: pods", lifts: true, succeeds: true},
		"a hub that keeps refusing": {refusal: exceeded, stubborn: true, lifts: true},
		"an operator that stops":    {refusal: exceeded, stubborn: true, stops: true, lifts: true},
		"a hub that goes away":      {refusal: exceeded, lifts: true, outage: 10 * time.Minute},
		"another plugin":            {refusal: "violates PodSecurity"},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				g, two := NewWithT(t), corev1.ResourceList{corev1.ResourcePods: resource.MustParse("2")}
				hub := fake.NewSimpleDynamicClient(scheme.Scheme, &corev1.ResourceQuota{
					ObjectMeta: metav1.ObjectMeta{Namespace: "shop", Name: "budget"},
					Spec:       corev1.ResourceQuotaSpec{Hard: two}, Status: corev1.ResourceQuotaStatus{Hard: two, Used: two},
				})
				var back time.Time
				hub.PrependReactor("get", "*", func(clienttesting.Action) (bool, runtime.Object, error) {
					return time.Now().Before(back), nil, errors.New("the hub is away")
				})
				l := New(hub)
				go l.Run(t.Context())
				read := func() *translate.Object {
					quota, err := l.quotas.Namespace("shop").Get(t.Context(), "budget", metav1.GetOptions{})
					g.Expect(err).NotTo(HaveOccurred())
					return quota
				}
				ctx, stop := context.WithCancel(t.Context())
				defer stop()
				before, lifted := read(), false
				err := l.Write(ctx, "shop", func() error {
					if lifted = len(nested.At[map[string]any](read().Object, "status", "hard")) == 0; lifted && !test.stubborn {
						back = time.Now().Add(test.outage)
						return nil
					} else if lifted && test.stops {
						stop()
					}
					return apierrors.NewForbidden(corev1.Resource("pods"), "web", errors.New(test.refusal))
				})
				g.Expect(err == nil).To(Equal(test.succeeds), "%v", err)
				g.Expect(lifted).To(Equal(test.lifts))
				if test.outage > 0 {
					time.Sleep(test.outage + 2*lastRetry)
				}
				g.Expect(translate.StatusOf(read())).To(Equal(translate.StatusOf(before)))
			})
		})
	}
}
