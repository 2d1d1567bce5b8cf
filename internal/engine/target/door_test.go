package target

import (
	"testing"

	. "github.com/onsi/gomega"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
	"github.com/holdfast-dev/holdfast/internal/decide/retention"
	"github.com/holdfast-dev/holdfast/internal/decide/translate"
)

var (
	testOwner  = translate.Owner{HubID: "hub", Workspace: "root", Target: "east"}
	otherOwner = translate.Owner{HubID: "another", Workspace: "root", Target: "east"}
)

// born returns an object in namespace shop that has no mark.
func born() *translate.Object {
	o := &translate.Object{}
	o.SetNamespace("shop")
	o.SetName("thing")
	o.SetUID("thing")
	return o
}

func copyBy(t *testing.T, owner translate.Owner) *translate.Object {
	want, err := translate.ConfigMaps.Down(born(), translate.Destination{Owner: owner, Namespace: "shop"})
	NewWithT(t).Expect(err).NotTo(HaveOccurred())
	return withUID(want.Manifest(translate.Origin{Name: "thing", UID: "original", Assignment: "assignment"}, nil))
}

func withUID(o *translate.Object) *translate.Object {
	o.SetUID("thing")
	return o
}

func TestWhatPassesTheDoor(t *testing.T) {
	facts := retention.Facts{UID: "thing", Hub: retention.HubNormal, Original: retention.OriginalDeleted}
	deleted := retention.Decide(facts)
	pruned := retention.Decide(retention.Facts{UID: "thing", Hub: retention.HubNormal, Copy: retention.CopyPruned})
	mirrorDeleted := retention.DecideMirrored(retention.MirrorFacts{UID: "thing", Hub: retention.HubNormal, Deleted: true})

	in := func(a *v1alpha1.Assignment, ours bool) Tenancy {
		return func(string) (*v1alpha1.Assignment, bool) { return a, ours }
	}
	placed, unassigned, foreign := in(&v1alpha1.Assignment{}, true), in(nil, true), in(nil, false)
	namespaceDeleted := in(&v1alpha1.Assignment{Spec: v1alpha1.AssignmentSpec{
		Tombstones: []v1alpha1.Tombstone{{GroupResource: v1alpha1.GroupResource{Resource: "namespaces"}}},
	}}, true)

	configMaps, claims, pods := translate.ConfigMaps.GroupVersionResource, translate.Claims.GroupVersionResource, translate.Pods.GroupVersionResource
	ours, theirs := copyBy(t, testOwner), copyBy(t, otherOwner)
	token := withUID(testOwner.TokenSecret("shop", translate.TokenMark{Name: translate.Grant{Account: "default"}.SecretName()}, translate.TokenFiles{}))
	namespaceBy := func(owner translate.Owner) *translate.Object {
		return withUID(translate.Namespace("shop", translate.Locator{Owner: owner, Namespace: "shop"}, nil))
	}
	const notOurs = "it is not Holdfast's"

	for name, test := range map[string]struct {
		verdict  retention.Verdict
		tenancy  Tenancy
		resource schema.GroupVersionResource
		object   *translate.Object
		refusal  string
	}{
		"a copy":                             {deleted, placed, configMaps, ours, ""},
		"an orphan without an Assignment":    {pruned, unassigned, configMaps, ours, ""},
		"a token":                            {deleted, placed, translate.Secrets.GroupVersionResource, token, ""},
		"a namespace":                        {deleted, foreign, Namespaces, namespaceBy(testOwner), ""},
		"a claim of a deleted namespace":     {deleted, namespaceDeleted, claims, born(), ""},
		"a Pod whose mirror was deleted":     {mirrorDeleted, placed, pods, born(), ""},
		"no verdict":                         {retention.Verdict{}, placed, configMaps, ours, "the verdict is"},
		"a verdict without evidence":         {retention.Decide(retention.Facts{UID: "thing", Original: retention.OriginalDeleted}), placed, configMaps, ours, "NoEvidence"},
		"a verdict on another object":        {retention.Decide(facts.About("other")), placed, configMaps, ours, "for another object"},
		"a forecast":                         {retention.Forecast(facts), placed, configMaps, ours, "for another object"},
		"another hub's copy":                 {deleted, placed, configMaps, theirs, notOurs},
		"another hub's namespace":            {deleted, placed, Namespaces, namespaceBy(otherOwner), notOurs},
		"a copy in someone else's namespace": {deleted, foreign, configMaps, ours, notOurs},
		"what was born in a deleted one":     {deleted, namespaceDeleted, configMaps, born(), notOurs},
		"a claim of a living namespace":      {deleted, placed, claims, born(), notOurs},
		"a claim, by a prune":                {pruned, namespaceDeleted, claims, born(), notOurs},
		"a claim whose mirror was deleted":   {mirrorDeleted, placed, claims, born(), ""},
		"a copy, by a mirror's deletion":     {mirrorDeleted, placed, claims, ours, notOurs},
		"another kind, by its mirror's":      {mirrorDeleted, placed, configMaps, born(), notOurs},
		"a claim without an Assignment":      {mirrorDeleted, unassigned, claims, born(), notOurs},
		"a Pod without an Assignment":        {mirrorDeleted, unassigned, pods, born(), notOurs},
	} {
		t.Run(name, func(t *testing.T) {
			err := checkDelete(testOwner, test.tenancy, test.verdict, test.resource, test.object)
			if test.refusal == "" {
				NewWithT(t).Expect(err).NotTo(HaveOccurred())
			} else {
				NewWithT(t).Expect(err).To(MatchError(ContainSubstring(test.refusal)))
			}
		})
	}
}
