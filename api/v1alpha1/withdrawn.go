package v1alpha1

// WithdrawnAnnotation is on a hub namespace from the end of its last Assignment until none of its originals has a
// running copy's status. It lists the targets, if any, that were left without word of what still runs there.
const WithdrawnAnnotation = GroupName + "/withdrawn"
