package translate

import (
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
	"github.com/holdfast-dev/holdfast/internal/kube/nested"
)

func claimDown(c *Copy, original *Object, _ Destination) error {
	if volume := nested.At[string](c.spec(), "volumeName"); volume != "" && !IsInertName(volume) && setByUser(original, "f:spec", "f:volumeName") {
		c.Warning = "spec.volumeName names a volume of the hub and is not sent: the target binds the claim to one of its own"
	}
	delete(c.spec(), "volumeName")
	if !setByUser(original, "f:spec", "f:storageClassName") || c.spec()["storageClassName"] == v1alpha1.TargetDefaultClass {
		delete(c.spec(), "storageClassName")
	}
	c.object.SetAnnotations(without(c.object.GetAnnotations(),
		"pv.kubernetes.io/", "volume.kubernetes.io/", "volume.beta.kubernetes.io/storage-provisioner"))
	return nil
}

// IsEphemeral reports whether a cluster made a claim for a Pod's ephemeral volume, whose data ends with the Pod.
// The hub's is not sent: the target makes its own, and would not start the Pod if a copy had taken the name.
func IsEphemeral(claim metav1.Object) bool {
	owner := metav1.GetControllerOf(claim)
	return owner != nil && owner.APIVersion == "v1" && owner.Kind == "Pod" && strings.HasPrefix(claim.GetName(), owner.Name+"-") &&
		owner.BlockOwnerDeletion != nil && *owner.BlockOwnerDeletion
}

func outlastsPods(claim *Object) bool { return !IsEphemeral(claim) }

func hasClaimTemplates(statefulSet *Object) bool {
	return len(nested.Items(statefulSet.Object, "spec", "volumeClaimTemplates")) > 0
}

// statefulSetDown keeps the target from deleting claims when the copy is deleted or scaled down, as a hub
// that is restored from a backup might do by accident. Claims go only with their mirror or their hub namespace.
func statefulSetDown(c *Copy, _ *Object, _ Destination) error {
	policy := nested.At[fields](c.spec(), "persistentVolumeClaimRetentionPolicy")
	for when, action := range policy {
		if action == string(appsv1.DeletePersistentVolumeClaimRetentionPolicyType) {
			policy[when] = string(appsv1.RetainPersistentVolumeClaimRetentionPolicyType)
			c.Warning = "whenDeleted and whenScaled of persistentVolumeClaimRetentionPolicy are sent as Retain: claims on the target go only when you delete them or the hub namespace"
		}
	}
	return nil
}
