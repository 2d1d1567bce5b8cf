package translate

import (
	"testing"

	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/yaml"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
)

func TestAClusterHubsClaimIsDivertedAndSentAsWritten(t *testing.T) {
	const (
		classless = `managedFields: [{fieldsV1: {"f:spec": {"f:accessModes": {}}}}]`
		classed   = `managedFields: [{fieldsV1: {"f:spec": {"f:storageClassName": {}, "f:volumeName": {}}}}]`
	)
	fresh := InertName("new")
	for name, c := range map[string]struct{ claim, volume, class, sent string }{
		"no class":          {`{metadata: {` + classless + `}}`, fresh, v1alpha1.TargetDefaultClass, ""},
		"the hub's default": {`{metadata: {` + classless + `}, spec: {storageClassName: hubs}}`, fresh, v1alpha1.TargetDefaultClass, ""},
		"a chosen class":    {`{metadata: {` + classed + `}, spec: {storageClassName: fast}}`, fresh, "fast", "fast"},
		"a restored claim": {`{metadata: {annotations: {pv.kubernetes.io/bind-completed: "yes"}, ` + classed + `},
			spec: {storageClassName: holdfast-target-default, volumeName: holdfast-volume-old}}`, fresh, v1alpha1.TargetDefaultClass, ""},
		"a volume of the hub's": {`{metadata: {` + classed + `}, spec: {storageClassName: fast, volumeName: mine}}`, "mine", "fast", "fast"},
	} {
		t.Run(name, func(t *testing.T) {
			g, claim := NewWithT(t), corev1.PersistentVolumeClaim{}
			g.Expect(yaml.Unmarshal([]byte(c.claim), &claim)).To(Succeed())
			DivertClaim(&claim, "new")
			g.Expect(claim.Spec).To(And(HaveField("VolumeName", c.volume), HaveField("StorageClassName", HaveValue(Equal(c.class)))))
			g.Expect(claim.Annotations).To(BeEmpty())

			sent, err := Claims.Down(&Object{Object: toFields(claim)}, Destination{})
			g.Expect(err).NotTo(HaveOccurred())
			g.Expect(ClassOf(sent.object)).To(Equal(c.sent))
			g.Expect(VolumeOf(sent.object)).To(BeEmpty())
			warned := len(sent.Warnings) > 0
			g.Expect(warned).To(Equal(c.volume != fresh))
		})
	}
}

func TestOnlyAClaimThatOutlastsItsPodIsState(t *testing.T) {
	for owner, ephemeral := range map[string]bool{
		`{apiVersion: v1, kind: Pod, name: web, controller: true, blockOwnerDeletion: true}`:              true,
		`{apiVersion: v1, kind: Pod, name: web}`:                                                          false,
		`{apiVersion: apps/v1, kind: StatefulSet, name: web, controller: true, blockOwnerDeletion: true}`: false,
	} {
		g, claim := NewWithT(t), &Object{}
		g.Expect(yaml.Unmarshal([]byte(`metadata: {name: web-work, ownerReferences: [`+owner+`]}`), &claim.Object)).To(Succeed())
		g.Expect(Claims.Stateful(claim)).To(Equal(!ephemeral), owner)
		TrimBystander(claim)
		g.Expect(IsEphemeral(claim)).To(Equal(ephemeral), owner)
	}
}
