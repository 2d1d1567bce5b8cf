package watchcache

import (
	"fmt"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/json"
)

// kept is an object in a cache, either decoded or, with Options.Pack, as JSON. It is never changed.
type kept struct {
	version string
	object  *unstructured.Unstructured
	packed  []byte
}

func (s *store) keep(o *unstructured.Unstructured) *kept {
	if s.opts.Pack {
		if packed, err := json.Marshal(o.Object); err == nil {
			return &kept{version: o.GetResourceVersion(), packed: packed}
		}
	}
	return &kept{version: o.GetResourceVersion(), object: o}
}

// open returns the object, or nil if k is.
func (k *kept) open() *unstructured.Unstructured {
	switch {
	case k == nil:
		return nil
	case k.object != nil:
		return k.object
	}
	o := &unstructured.Unstructured{}
	if err := json.Unmarshal(k.packed, &o.Object); err != nil {
		panic(fmt.Errorf("an object that was decoded once cannot be decoded again: %w", err))
	}
	return o
}
