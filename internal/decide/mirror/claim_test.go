package mirror

import (
	"testing"

	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
	"github.com/holdfast-dev/holdfast/internal/decide/translate"
)

const bornClaim = `
kind: PersistentVolumeClaim
metadata:
  name: web-scratch
  uid: real
  ownerReferences: [{apiVersion: v1, kind: Pod, name: web, uid: pod, controller: true, blockOwnerDeletion: true}]
  annotations: {note: kept, argocd.argoproj.io/sync-options: Prune=true, volume.kubernetes.io/storage-provisioner: disks, volume.beta.kubernetes.io/storage-provisioner: disks}
spec: {storageClassName: fast}`

func TestAClaimsMirrorIsNeitherSentNorProvisionedNorCollected(t *testing.T) {
	g, born := NewWithT(t), parse(t, bornClaim)
	Claims.TrimReal(born, east)
	g.Expect(OmissionOf(born)).To(BeEmpty())
	g.Expect(Claims.References(born)).To(BeEmpty())

	shown := Claims.Up(born, Setting{Owner: east}).Manifest(born.GetName(), false)
	g.Expect(shown.GetAnnotations()).To(And(HaveLen(4), HaveKey("note"), HaveKey(v1alpha1.MirrorAnnotation),
		HaveKeyWithValue("argocd.argoproj.io/sync-options", "Prune=false,Delete=false"),
		HaveKeyWithValue("argocd.argoproj.io/compare-options", "IgnoreExtraneous")))
	g.Expect(shown.GetOwnerReferences()).To(BeEmpty())
	g.Expect(translate.Claims.NeverSent(shown)).To(BeTrue())
	g.Expect(translate.Claims.Stateful(shown)).To(BeFalse())
}

func TestAClaimsMirrorIsHeldUntilTheClaimIsDeleted(t *testing.T) {
	const ours, others = v1alpha1.SyncFinalizer, "example.com/keep"
	for name, test := range map[string]struct {
		deleted    *metav1.Time
		finalizers []string
		want       OmegaMatcher
	}{
		"held":                   {nil, []string{others, ours}, BeEmpty()},
		"let go by someone":      {nil, []string{others}, ContainSubstring(`"/metadata/finalizers","value":["` + others + `","` + ours + `"]`)},
		"deleted on the target":  {new(metav1.Now()), []string{ours}, ContainSubstring(`"/metadata/finalizers","value":[]`)},
		"deleted, and then left": {new(metav1.Now()), []string{others}, BeEmpty()},
	} {
		t.Run(name, func(t *testing.T) {
			born := parse(t, bornClaim)
			born.SetDeletionTimestamp(test.deleted)
			want := Claims.Up(born, Setting{Owner: east})
			existing := want.Manifest(born.GetName(), false)
			existing.SetFinalizers(test.finalizers)
			mark, _ := translate.MirrorOf(existing)
			NewWithT(t).Expect(string(want.Patch(existing, mark))).To(test.want)
		})
	}
}
