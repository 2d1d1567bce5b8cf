package mirrors

import (
	"testing"
	"time"

	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
	"github.com/holdfast-dev/holdfast/internal/decide/mirror"
	"github.com/holdfast-dev/holdfast/internal/decide/translate"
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
