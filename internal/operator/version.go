package operator

import (
	"context"
	"encoding/json"
	"fmt"

	"k8s.io/apimachinery/pkg/version"

	"github.com/holdfast-dev/holdfast/internal/decide/support"
)

// checkVersion refuses a hub that is too old. Such a hub would take the CRDs, and then connect no target.
func (o *operator) checkVersion(ctx context.Context) error {
	var info version.Info
	body, err := o.clientset.Discovery().RESTClient().Get().AbsPath("/version").Do(ctx).Raw()
	if err == nil {
		err = json.Unmarshal(body, &info)
	}
	if err != nil {
		return fmt.Errorf("reading the hub's version: %w", err)
	}
	if err := support.CheckHub(info.GitVersion); err != nil {
		return refusal{fmt.Errorf("%w: upgrade it, or use another cluster as the hub", err)}
	}
	return nil
}
