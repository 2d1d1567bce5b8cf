package translate

import (
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	discoveryv1 "k8s.io/api/discovery/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
)

// systemNames holds, by kind, what service meshes and OpenShift make in every namespace.
var systemNames = map[string][]string{
	"ConfigMap":      {"istio-ca-root-cert", "istio-ca-crl", "openshift-service-ca.crt"},
	"ServiceAccount": {"builder", "deployer"},
	"RoleBinding":    {"system:deployers", "system:image-builders", "system:image-pullers"},
}

// accountAnnotations name the ServiceAccount for which a cluster has made a Secret.
var accountAnnotations = []string{corev1.ServiceAccountNameKey, "openshift.io/internal-registry-auth-token.service-account"}

// SystemMade reports whether an object of a built-in kind is one that some system makes in every namespace, for its own cluster.
// The other side has its own or needs none, so it is not sent, and it is no reason to keep a namespace.
func SystemMade(kind string, o metav1.Object) bool {
	switch name := o.GetName(); {
	case slices.Contains(systemNames[kind], name):
		return true
	case kind == "ConfigMap":
		// A revision of Istio can give its CA's ConfigMap any name that ends alike.
		return strings.HasSuffix(name, "-ca-root-cert") && o.GetLabels()["istio.io/config"] == "true"
	case kind == "Secret" && (strings.Contains(name, "-dockercfg-") || strings.Contains(name, "-token-")):
		annotations := o.GetAnnotations()
		return slices.ContainsFunc(accountAnnotations, func(key string) bool {
			account := annotations[key]
			return account != "" && (isGeneratedPullSecret(account, name) || strings.HasPrefix(name, account+"-token-"))
		})
	}
	return false
}

// What a cluster's controllers put on the Endpoints and EndpointSlices that they make for a Service.
const (
	endpointsManagedBy  = "endpoints.kubernetes.io/managed-by"
	endpointsController = "endpoint-controller"
)

var sliceControllers = []string{"endpointslice-controller.k8s.io", "endpointslicemirroring-controller.k8s.io", v1alpha1.RouteManager}

// HandWritten returns the label selector that leaves out the objects of a kind that a cluster makes for its Services, or "".
func (k *Kind) HandWritten() string {
	switch k {
	case Endpoints:
		return endpointsManagedBy + "!=" + endpointsController
	case EndpointSlices:
		return discoveryv1.LabelManagedBy + " notin (" + strings.Join(sliceControllers, ",") + ")"
	}
	return ""
}

func madeForService(o *Object) bool {
	labels := o.GetLabels()
	return labels[endpointsManagedBy] == endpointsController || slices.Contains(sliceControllers, labels[discoveryv1.LabelManagedBy])
}
