package operator

import (
	"cmp"
	"context"
	"fmt"

	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/util/uuid"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
)

// settleHubID sets o.hubID to the id that the root Workspace records, or else to the one that it is to get.
func (o *operator) settleHubID(ctx context.Context, live client.Reader) error {
	var root v1alpha1.Workspace
	err := live.Get(ctx, client.ObjectKey{Name: v1alpha1.RootWorkspaceName}, &root)
	if meta.IsNoMatchError(err) {
		return fmt.Errorf("the hub does not have Holdfast's CRDs; apply config/crd, as `make install` does: %w", err)
	} else if client.IgnoreNotFound(err) != nil {
		return fmt.Errorf("reading the root Workspace: %w", err)
	}
	recorded := root.Annotations[v1alpha1.HubIDAnnotation]
	if recorded != "" && o.HubID != "" && recorded != o.HubID {
		return refusal{fmt.Errorf("this hub's id is %s, not %s: --hub-id is only for a hub that has none yet", recorded, o.HubID)}
	}
	o.hubID = cmp.Or(recorded, o.hubID, string(uuid.NewUUID()))
	return nil
}
