package desired

import (
	"testing"

	. "github.com/onsi/gomega"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
	"github.com/holdfast-dev/holdfast/internal/decide/translate"
	"github.com/holdfast-dev/holdfast/internal/kube/nested"
)

var hub = translate.HubAddress{Host: "hub.example", Port: "6443"}

func inputs(t *testing.T, group, resource, manifest string) Inputs {
	original := &translate.Object{}
	NewWithT(t).Expect(original.UnmarshalJSON([]byte(manifest))).To(Succeed())
	home := metav1.ObjectMeta{Namespace: "home"}
	return Inputs{
		Kind: translate.Lookup(v1alpha1.GroupResource{Group: group, Resource: resource}), Original: original,
		Assignment: &v1alpha1.Assignment{ObjectMeta: home}, Target: &v1alpha1.SyncTarget{ObjectMeta: home},
		Owner: translate.Owner{HubID: "hub", Workspace: "root", Target: "east"}, TargetNamespace: "shop-1",
	}
}

func deployment(t *testing.T, image string) Inputs {
	return inputs(t, "apps", "deployments", `{"apiVersion": "apps/v1", "kind": "Deployment", "metadata": {"name": "web", "namespace": "shop"},
		"spec": {"template": {"spec": {"containers": [{"name": "web", "image": "`+image+`"}]}}}}`)
}

func manifest(t *testing.T, d Desired) *translate.Object {
	want, err := d.Copy()
	NewWithT(t).Expect(err).NotTo(HaveOccurred())
	return want.Manifest(translate.Origin{Name: "web", UID: "original", Assignment: "assignment", Hash: want.Hash}, nil)
}

func anyAccount(name string) *corev1.ServiceAccount {
	return &corev1.ServiceAccount{ObjectMeta: metav1.ObjectMeta{Name: name}}
}

func TestACopyGoesToTheTargetsNamespaceAndLeavesItsOriginalAlone(t *testing.T) {
	g, in := NewWithT(t), deployment(t, "web:1")
	before := in.Original.DeepCopy()
	g.Expect(manifest(t, For(in).WithHub(hub, anyAccount)).GetNamespace()).To(Equal("shop-1"))
	g.Expect(in.Original).To(Equal(before))
}

func TestOnlyTheNewSideOfAMoveSuspendsACronJob(t *testing.T) {
	for spec, suspended := range map[struct{ standby, primary bool }]bool{{true, false}: true, {true, true}: false, {false, false}: false} {
		in := inputs(t, "batch", "cronjobs", `{"apiVersion": "batch/v1", "kind": "CronJob", "metadata": {"name": "web"},
			"spec": {"jobTemplate": {"spec": {"template": {"spec": {"containers": [{"name": "web"}]}}}}}}`)
		in.Assignment.Spec.Standby, in.Assignment.Spec.Primary = spec.standby, spec.primary
		NewWithT(t).Expect(nested.At[bool](manifest(t, For(in)).Object, "spec", "suspend")).To(Equal(suspended), "%+v", spec)
	}
}

func TestAnotherWorkspacesOriginalIsAGuest(t *testing.T) {
	g := NewWithT(t)
	in := inputs(t, "", "services", `{"apiVersion": "v1", "kind": "Service", "metadata": {"name": "web"}, "spec": {"externalIPs": ["192.0.2.1"]}}`)
	g.Expect(For(in).Copy()).Error().NotTo(HaveOccurred())
	in.Assignment.Namespace = "elsewhere"
	g.Expect(For(in).Copy()).Error().To(MatchError(ContainSubstring("externalIPs")))
}

func TestAMissingAccountFailsUnlessItsTokenIsWaived(t *testing.T) {
	g := NewWithT(t)
	d := For(deployment(t, "web:1")).WithHub(hub, func(string) *corev1.ServiceAccount { return nil })
	g.Expect(d.WaivingToken().Copy()).Error().NotTo(HaveOccurred())
	g.Expect(d.Copy()).Error().To(MatchError(translate.ErrNoAccount))
}

func TestPodsWithoutAWayToTheHubAreSparedUntilTheirNextRollout(t *testing.T) {
	without := manifest(t, For(deployment(t, "web:1")))
	with := manifest(t, For(deployment(t, "web:1")).WithHub(hub, anyAccount))
	for name, test := range map[string]struct {
		image    string
		existing *translate.Object
		spared   bool
	}{
		"unchanged":           {"web:1", without, true},
		"a new image":         {"web:2", without, false},
		"no copy yet":         {"web:1", nil, false},
		"they have their way": {"web:1", with, false},
	} {
		t.Run(name, func(t *testing.T) {
			in := deployment(t, test.image)
			in.Existing = test.existing
			NewWithT(t).Expect(For(in).SparingPods() != nil).To(Equal(test.spared))
		})
	}
}
