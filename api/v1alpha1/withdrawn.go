package v1alpha1

// WithdrawnAnnotation is on a hub namespace from the end of its last Assignment until none of its originals has a
// running copy's status. It lists the targets, if any, that were left without word of what still runs there,
// and those that hold its orphans, each as target=UID of its SyncTarget.
const WithdrawnAnnotation = GroupName + "/withdrawn"
