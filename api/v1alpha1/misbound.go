package v1alpha1

// ReasonNoSuchNode is the status.reason of a Pod that names a Node which a control-plane hub does not have.
const ReasonNoSuchNode = "NoSuchNode"
