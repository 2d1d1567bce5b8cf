package webhooks

// These are registered only on a cluster hub. They apply to every namespace with the
// workspace label, placed or not, since what they set cannot be added to an object later.

// +kubebuilder:webhook:name=pod.cluster.workload.kcp.io,path=/mutate--v1-pod,mutating=true,failurePolicy=fail,reinvocationPolicy=IfNeeded,sideEffects=None,admissionReviewVersions=v1,groups="",versions=v1,resources=pods,verbs=create
// +kubebuilder:webhook:name=claim.cluster.workload.kcp.io,path=/mutate--v1-persistentvolumeclaim,mutating=true,failurePolicy=fail,sideEffects=None,admissionReviewVersions=v1,groups="",versions=v1,resources=persistentvolumeclaims,verbs=create
// +kubebuilder:webhook:name=service.cluster.workload.kcp.io,path=/mutate--v1-service,mutating=true,failurePolicy=fail,reinvocationPolicy=IfNeeded,sideEffects=None,admissionReviewVersions=v1,groups="",versions=v1,resources=services,verbs=create;update,patch=`{"matchConditions":[{"name":"needs-our-class","expression":"object.spec.type == 'LoadBalancer' && object.spec.?loadBalancerClass.orValue('') != 'workload.kcp.io/target' && (oldObject == null || oldObject.spec.type != 'LoadBalancer' || oldObject.spec.?loadBalancerClass.orValue('') == 'workload.kcp.io/target')"}]}`

// An Ingress that has no record of its class may be serving Pods on the hub, so an edit leaves it alone. See package ingresses.
// +kubebuilder:webhook:name=ingress.cluster.workload.kcp.io,path=/mutate-networking-k8s-io-v1-ingress,mutating=true,failurePolicy=fail,reinvocationPolicy=IfNeeded,sideEffects=None,admissionReviewVersions=v1,groups=networking.k8s.io,versions=v1,resources=ingresses,verbs=create;update,patch=`{"matchConditions":[{"name":"not-a-mirror","expression":"!('workload.kcp.io/mirror' in object.metadata.?labels.orValue({}))"},{"name":"new-or-recorded","expression":"oldObject == null || [object, oldObject].exists(o, 'workload.kcp.io/ingress-class' in o.metadata.?annotations.orValue({}))"},{"name":"class-may-change","expression":"oldObject == null || object.spec.?ingressClassName.orValue('') != 'target.workload.kcp.io' || object.metadata.?annotations != oldObject.metadata.?annotations"}]}`

import (
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/uuid"
	"k8s.io/utils/ptr"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
	"github.com/holdfast-dev/holdfast/internal/decide/translate"
)

// ClusterHubSuffix ends the name of each webhook that only a cluster hub calls, and only for workspace namespaces.
const ClusterHubSuffix = ".cluster." + v1alpha1.GroupName

// RegisterClusterHub serves the webhooks that keep a cluster's own scheduler and providers from a workspace's objects.
func RegisterClusterHub(server Server) {
	server.Register("/mutate--v1-pod", defaulting(func(_, pod *corev1.Pod) { translate.Divert(pod) }))
	server.Register("/mutate--v1-persistentvolumeclaim", defaulting(defaultClaim))
	server.Register("/mutate--v1-service", defaulting(defaultService))
	server.Register("/mutate-networking-k8s-io-v1-ingress", defaulting(translate.DivertIngress))
}

// defaultService gives a LoadBalancer Service Holdfast's class, so that no provider on the hub acts on it.
// A class that the user chose moves to an annotation.
func defaultService(old, service *corev1.Service) {
	class := ptr.Deref(service.Spec.LoadBalancerClass, "")
	if old != nil && old.Spec.Type == corev1.ServiceTypeLoadBalancer && class != old.Annotations[v1alpha1.LoadBalancerClassAnnotation] {
		return // The user is changing the class. It is immutable, so the hub's own validation refuses that.
	}
	service.Spec.LoadBalancerClass = new(v1alpha1.LoadBalancerClass)
	if delete(service.Annotations, v1alpha1.LoadBalancerClassAnnotation); class != "" {
		metav1.SetMetaDataAnnotation(&service.ObjectMeta, v1alpha1.LoadBalancerClassAnnotation, class)
	}
}

// defaultClaim points a claim at an inert volume. The volume's name is random, since a claim has no UID yet when it is admitted.
func defaultClaim(_, claim *corev1.PersistentVolumeClaim) {
	translate.DivertClaim(claim, uuid.NewUUID())
}
