package target

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/holdfast-dev/holdfast/internal/decide/translate"
	"github.com/holdfast-dev/holdfast/internal/kube/watchcache"
)

// opaque reports whether all that is ever read of a kind's copies is their
// metadata. The target is then asked for no more, which it sends as protobuf.
func opaque(kind *translate.Kind) bool {
	return kind == translate.ConfigMaps || kind == translate.Secrets
}

// CopiesOf returns the client through which a kind's copies are watched.
func (t *Target) CopiesOf(kind *translate.Kind) watchcache.Client {
	if !opaque(kind) {
		return t.Objects().Resource(kind.GroupVersionResource)
	}
	return watchcache.MetadataAs(t.Metadata().Resource(kind.GroupVersionResource), func(o *metav1.PartialObjectMetadata) *translate.Object {
		return withoutContent(kind, o)
	})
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
