package mirrors

import (
	"testing"
	"time"

	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/dynamic/fake"
	"k8s.io/client-go/tools/events"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
	"github.com/holdfast-dev/holdfast/internal/decide/mirror"
	"github.com/holdfast-dev/holdfast/internal/decide/translate"
	"github.com/holdfast-dev/holdfast/internal/decide/workspace"
	"github.com/holdfast-dev/holdfast/internal/hub/quotalift"
)

// deletedClaim returns the mirror of a claim that a user deleted some time ago.
func deletedClaim(ago time.Duration, change func(*mirror.Object)) *record {
	born := &mirror.Object{}
	born.SetName("data")
	born.SetUID("real")
	o := mirror.Claims.Up(born, mirror.Setting{Owner: translate.Owner{Workspace: "root", Target: "east"}, Namespace: "app"}).Manifest("data", false)
	o.SetUID("mirror")
	o.SetDeletionTimestamp(new(metav1.NewTime(time.Now().Add(-ago))))
	change(o)
	return recordOf(mirror.Claims, o)
}

func waiting(*mirror.Object) {}

func calledOff(o *mirror.Object) { o.SetFinalizers([]string{"kubernetes.io/pvc-protection"}) }

func passedOn(o *mirror.Object) {
	annotations := o.GetAnnotations()
	annotations[v1alpha1.GroupName+"/deletion-passed-on"] = "true"
	o.SetAnnotations(annotations)
}

func TestARequestToDeleteAClaimIsNotShed(t *testing.T) {
	for name, test := range map[string]struct {
		change               func(*mirror.Object)
		requested, sheddable bool
	}{
		"not deleted": {func(o *mirror.Object) { o.SetDeletionTimestamp(nil) }, false, true},
		"waiting":     {waiting, true, false},
		"passed on":   {passedOn, false, false},
		"called off":  {calledOff, false, true},
	} {
		r := deletedClaim(0, test.change)
		NewWithT(t).Expect([]bool{r.requested(), r.sheddable()}).To(Equal([]bool{test.requested, test.sheddable}), name)
	}
}

func TestSweepEndsARequestThatCannotBeCarriedOut(t *testing.T) {
	const long = 1000 * time.Hour
	for name, test := range map[string]struct {
		ago                        time.Duration
		change                     func(*mirror.Object)
		unassigned, wakes, refused bool
	}{
		"in time":                  {change: waiting, wakes: true},
		"lapsed":                   {ago: long, change: waiting, refused: true},
		"passed on":                {ago: long, change: passedOn},
		"called off":               {ago: long, change: calledOff},
		"its Assignment has ended": {change: waiting, unassigned: true, refused: true},
	} {
		t.Run(name, func(t *testing.T) {
			g, r, recorder := NewWithT(t), deletedClaim(test.ago, test.change), events.NewFakeRecorder(2)
			objects := fake.NewSimpleDynamicClient(runtime.NewScheme(), r.DeepCopy())
			quotas := quotalift.New(objects)
			go quotas.Run(t.Context())
			h, err := NewHub(Clients{Objects: objects, Events: recorder, Quotas: quotas}, workspace.ControlPlaneHub, Options{})
			g.Expect(err).NotTo(HaveOccurred())
			h.index.replace(nil, r)
			tenancy := Tenancy{Targets: map[v1alpha1.TargetReference]*v1alpha1.SyncTarget{}}
			if !test.unassigned {
				tenancy.Targets[r.mark.TargetRef()] = &v1alpha1.SyncTarget{}
			}
			wake, err := h.Sweep(t.Context(), "app", tenancy, func() (Tenancy, error) { return tenancy, nil })
			g.Expect(err).NotTo(HaveOccurred())
			g.Expect(wake.After(time.Now())).To(Equal(test.wakes))
			left, err := h.sweeper.stillDeleted(t.Context(), r)
			g.Expect(err).NotTo(HaveOccurred())
			g.Expect(left == nil).To(Equal(test.refused))
			if test.refused {
				g.Expect(recorder.Events).To(Receive(ContainSubstring("DeleteRefused")))
			}
			g.Expect(recorder.Events).To(BeEmpty())
		})
	}
}
