package originals

import (
	"testing"

	. "github.com/onsi/gomega"

	"github.com/holdfast-dev/holdfast/internal/decide/translate"
)

func TestAPodThatIsGoneNeedsNoNode(t *testing.T) {
	store, _ := scripted(t, notFound)
	NewWithT(t).Expect(store.Bind(t.Context(), object(), "east")).To(Succeed())
}

func TestTheStepsOfRemovingAPod(t *testing.T) {
	const setStatus, release, remove = "PATCH pods/web/status", "PATCH pods/web", "DELETE pods/web"
	for name, test := range map[string]struct {
		pod     *translate.Object
		answers []answer
		want    []string
		fails   bool
	}{
		"in its grace period":        {object(deleted(30)), []answer{found()}, []string{remove}, false},
		"held":                       {object(deleted(30), held), []answer{found(), found()}, []string{release, remove}, false},
		"held, and deleted by force": {object(deleted(0), held), []answer{found()}, []string{release}, false},
		"a controller waits for its outcome": {
			object(deleted(30), held, heldByOther, inPhase("Running")),
			[]answer{found(deleted(30), held, heldByOther), found(), found()}, []string{setStatus, release, remove}, false,
		},
		"its outcome is known": {
			object(deleted(30), held, heldByOther, inPhase("Succeeded")), []answer{found(), found()}, []string{release, remove}, false,
		},
		"its outcome cannot be written": {object(deleted(30), held, heldByOther), []answer{conflict}, []string{setStatus}, true},
		"it cannot be released":         {object(deleted(30), held), []answer{conflict}, []string{release}, true},
		"it is gone":                    {object(deleted(30), held), []answer{notFound}, []string{release}, false},
		"it goes once it is released":   {object(deleted(30), held), []answer{found(), notFound}, []string{release, remove}, false},
		"a new Pod has its name":        {object(deleted(30)), []answer{conflict}, []string{remove}, true},
	} {
		t.Run(name, func(t *testing.T) {
			g := NewWithT(t)
			store, hub := scripted(t, test.answers...)
			err := store.RemovePod(t.Context(), test.pod)
			g.Expect(err != nil).To(Equal(test.fails), "error: %v", err)
			g.Expect(hub.requests).To(Equal(test.want))
		})
	}
}

func TestEachStepOfRemovingAPodNamesThatVeryPod(t *testing.T) {
	g, newVersion := NewWithT(t), func(o *translate.Object) { o.SetResourceVersion("8") }
	store, hub := scripted(t, found(deleted(30), held, heldByOther, newVersion), found(), found())
	g.Expect(store.RemovePod(t.Context(), object(deleted(30), held, heldByOther, inPhase("Running")))).To(Succeed())
	g.Expect(hub.bodies).To(HaveExactElements(
		And(ContainSubstring(`"/metadata/resourceVersion","value":"7"`), ContainSubstring(`"phase":"Failed"`)),
		MatchJSON(setAtVersion("8", "/metadata/finalizers", `["example.com/other"]`)),
		MatchJSON(`{"apiVersion": "v1", "kind": "DeleteOptions", "gracePeriodSeconds": 0, "preconditions": {"uid": "uid"}}`),
	))
}
