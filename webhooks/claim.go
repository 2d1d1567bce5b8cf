package webhooks

// +kubebuilder:webhook:name=claim.cluster.workload.kcp.io,path=/mutate--v1-persistentvolumeclaim,mutating=true,failurePolicy=fail,sideEffects=None,admissionReviewVersions=v1,groups="",versions=v1,resources=persistentvolumeclaims,verbs=create

import (
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/uuid"

	"github.com/holdfast-dev/holdfast/internal/translate"
)

// defaultClaim makes the volume's name up, since a claim has no UID yet when it is admitted.
func defaultClaim(_, claim *corev1.PersistentVolumeClaim) {
	translate.DivertClaim(claim, uuid.NewUUID())
}
