package translate

import "github.com/holdfast-dev/holdfast/internal/kube/nested"

// QuotaLifted reports whether a ResourceQuota on the hub is lifted for a moment, so that a mirror can pass: see package quotalift.
// Its status then shows what is used, and no limits. Whoever wrote that status now would have the mirror refused again.
func QuotaLifted(quota *Object) bool {
	has := func(path ...string) bool { return len(nested.At[fields](quota.Object, path...)) > 0 }
	return has("spec", "hard") && has("status", "used") && !has("status", "hard")
}
