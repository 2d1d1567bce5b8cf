package translate

import appsv1 "k8s.io/api/apps/v1"

func claimDown(c *Copy, original *Object, _ Destination) error {
	if chosen(original, "f:spec", "f:volumeName") && c.spec()["volumeName"] != nil {
		c.Warning = "spec.volumeName names a volume of the hub and is not sent: the target binds the claim to one of its own"
	}
	delete(c.spec(), "volumeName")
	if !chosen(original, "f:spec", "f:storageClassName") {
		delete(c.spec(), "storageClassName")
	}
	c.object.SetAnnotations(without(c.object.GetAnnotations(),
		"pv.kubernetes.io/", "volume.kubernetes.io/", "volume.beta.kubernetes.io/storage-provisioner"))
	return nil
}

func hasClaimTemplates(statefulSet *Object) bool {
	return len(items(statefulSet.Object, "spec", "volumeClaimTemplates")) > 0
}

// statefulSetDown keeps the target from deleting claims along with the copy, or
// with replicas that a restored hub takes back: they go only with their hub namespace.
func statefulSetDown(c *Copy, _ *Object, _ Destination) error {
	policy := at[fields](c.spec(), "persistentVolumeClaimRetentionPolicy")
	for when, action := range policy {
		if action == string(appsv1.DeletePersistentVolumeClaimRetentionPolicyType) {
			policy[when] = string(appsv1.RetainPersistentVolumeClaimRetentionPolicyType)
			c.Warning = "whenDeleted and whenScaled of persistentVolumeClaimRetentionPolicy are sent as Retain: claims on the target go only with the hub namespace"
		}
	}
	return nil
}
