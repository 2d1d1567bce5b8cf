package translate

import (
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
	"github.com/holdfast-dev/holdfast/internal/kube/nested"
)

// hubControlled are the resources that a cluster's own controllers act on, by making or scaling Pods.
var hubControlled = []v1alpha1.GroupResource{
	{Group: "apps", Resource: "deployments"},
	{Group: "apps", Resource: "replicasets"},
	{Group: "apps", Resource: "statefulsets"},
	{Group: "apps", Resource: "daemonsets"},
	{Group: "batch", Resource: "jobs"},
	{Group: "batch", Resource: "cronjobs"},
	{Resource: "replicationcontrollers"},
	{Group: "autoscaling", Resource: "horizontalpodautoscalers"},
}

// StaysOnClusterHub reports whether a cluster hub keeps a resource, which would otherwise act on both sides.
func StaysOnClusterHub(resource v1alpha1.GroupResource) bool {
	return slices.Contains(hubControlled, resource)
}

// restoreLoadBalancerClass gives a Service's copy the class that the user wrote, in place of the one that keeps the hub's providers away.
func restoreLoadBalancerClass(spec fields, original *Object) {
	if spec["loadBalancerClass"] != v1alpha1.LoadBalancerClass {
		return
	}
	delete(spec, "loadBalancerClass")
	if class := Annotation(original, v1alpha1.LoadBalancerClassAnnotation); class != "" {
		spec["loadBalancerClass"] = class
	}
}

// Unroute marks the load balancer addresses in a Service's status as a proxy's, so that a cluster hub's kube-proxy does
// not capture traffic to them. A target could name any address there, and the hub has no endpoints for it.
func (k *Kind) Unroute(status Status) {
	if k.Name != "Service" || k.Definition != "" {
		return
	}
	for _, ingress := range nested.Items(status, "loadBalancer", "ingress") {
		if nested.At[string](ingress, "ip") != "" {
			ingress["ipMode"] = string(corev1.LoadBalancerIPModeProxy)
		}
	}
}
