package watchcache

import "k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

// VersionOf returns the resource version of what a Cache has returned, or "" for nil.
func VersionOf(o *unstructured.Unstructured) string {
	if o == nil {
		return ""
	}
	return o.GetResourceVersion()
}
