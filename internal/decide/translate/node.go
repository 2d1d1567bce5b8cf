package translate

import (
	"strings"

	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
)

// NodeName returns the name of a target's virtual Node. It is a DNS label, so
// that it also fits kubernetes.io/hostname. The hash tells workspaces apart.
func NodeName(target v1alpha1.TargetReference) string {
	suffix := "-" + digest(target.String())[:10]
	stem := "holdfast-" + strings.ReplaceAll(target.Name, ".", "-")
	return stem[:min(len(stem), validation.DNS1123LabelMaxLength-len(suffix))] + suffix
}
