package syncer

import (
	"slices"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
)

// Credentials is what a runner is told of whatever it acts as on its target, of
// which it otherwise knows nothing.
type Credentials struct {
	// Renew, Grant and Redirect are sentences that say what to do if the target does not
	// accept the credentials, refuses them a verb, or is not the cluster that was meant.
	Renew, Grant, Redirect string
	// Withheld holds resources that the credentials are not meant to list. A
	// refusal to list one of them does not keep an otherwise vacant namespace.
	Withheld []v1alpha1.GroupResource
}

func (r *Runner) credentials() Credentials { return r.settings.Load().Credentials }

// expects reports whether an error is the refusal to list a withheld resource.
func (c Credentials) expects(resource schema.GroupVersionResource, err error) bool {
	return unauthorized(err) && slices.Contains(c.Withheld, v1alpha1.GroupResource(resource.GroupResource()))
}
