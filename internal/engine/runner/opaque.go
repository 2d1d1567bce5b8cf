package runner

import (
	"context"
	"encoding/json"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"

	"github.com/holdfast-dev/holdfast/internal/decide/translate"
	"github.com/holdfast-dev/holdfast/internal/kube/watchcache"
)

// opaque reports whether all that is ever read of a kind's copies is their
// metadata. The target is then asked for no more, which it sends as protobuf.
func opaque(kind *translate.Kind) bool {
	return kind == translate.ConfigMaps || kind == translate.Secrets
}

// copiesOf returns the client through which a lane watches its copies.
func (c *cluster) copiesOf(kind *translate.Kind) watchcache.Client {
	if !opaque(kind) {
		return c.dynamic.Resource(kind.GroupVersionResource)
	}
	return watchcache.MetadataAs(c.metadata.Resource(kind.GroupVersionResource), func(o *metav1.PartialObjectMetadata) *translate.Object {
		return withoutContent(kind, o)
	})
}

// applyCopy applies a manifest, and returns the copy as the lane's watch will bring it.
func (c *cluster) applyCopy(ctx context.Context, kind *translate.Kind, manifest *translate.Object) (*translate.Object, error) {
	if !opaque(kind) {
		return c.apply(ctx, kind.GroupVersionResource, manifest)
	}
	body, err := json.Marshal(manifest.Object)
	if err != nil {
		return nil, err
	}
	o, err := c.metadata.Resource(kind.GroupVersionResource).Namespace(manifest.GetNamespace()).
		Patch(ctx, manifest.GetName(), types.ApplyPatchType, body, metav1.PatchOptions{FieldManager: translate.FieldManager, Force: new(true)})
	if err != nil {
		return nil, err
	}
	return withoutContent(kind, o), nil
}

func withoutContent(kind *translate.Kind, o *metav1.PartialObjectMetadata) *translate.Object {
	o.SetGroupVersionKind(kind.GroupVersion().WithKind(kind.Name))
	fields, err := runtime.DefaultUnstructuredConverter.ToUnstructured(o)
	if err != nil {
		// Only managedFields can be malformed. Without them, the copy counts as drifted.
		o.ManagedFields = nil
		fields, _ = runtime.DefaultUnstructuredConverter.ToUnstructured(o)
	}
	return &translate.Object{Object: fields}
}
