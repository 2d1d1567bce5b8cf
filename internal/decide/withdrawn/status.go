package withdrawn

import (
	"maps"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
	"github.com/holdfast-dev/holdfast/internal/decide/translate"
	"github.com/holdfast-dev/holdfast/internal/decide/workspace"
	"github.com/holdfast-dev/holdfast/internal/kube/nested"
)

var (
	// history is what stays true of a built-in kind when nothing runs. The hub refuses
	// a lower collision count, and a CronJob that is placed again must not repeat a run.
	history = []string{"collisionCount", "lastScheduleTime", "lastSuccessfulTime"}
	// runningPods is all that a Job may lose: the hub lets nothing else in its status be taken back.
	runningPods = []string{"active", "ready", "terminating"}
)

// Status returns the status of an original whose copies have all gone, or false if it keeps its own.
func Status(kind *translate.Kind, original *translate.Object, hub workspace.HubPolicy, now time.Time) (translate.Status, bool) {
	old := translate.StatusOf(original)
	switch {
	case kind.Definition != "":
		// An empty status would lack the fields that its schema may require.
		return nil, len(old) > 0
	case (kind.RunOnce && translate.Finished(original)) || hubWorksOut(kind, hub):
		return nil, false
	case kind == translate.Pods:
		const message = "Its namespace has left its target, and its copy has gone. A Pod does not move."
		return translate.PodFailure(original, v1alpha1.ReasonWithdrawn, message, now), translate.Annotation(original, v1alpha1.RunOnAnnotation) != ""
	case kind == translate.Claims:
		return translate.Status{"phase": string(corev1.ClaimPending)}, old["phase"] != string(corev1.ClaimPending)
	case kind.RunOnce:
		return without(old, func(name string) bool { return slices.Contains(runningPods, name) })
	}
	return without(old, func(name string) bool { return !slices.Contains(history, name) })
}

// hubWorksOut reports whether a controller of the hub keeps a kind's status, and would put it back.
func hubWorksOut(kind *translate.Kind, hub workspace.HubPolicy) bool {
	return kind.Name == "ResourceQuota" || (kind == translate.Claims && hub.BindsClaims) ||
		(hub.RunsControllers && (kind == translate.Budgets || translate.StaysOnClusterHub(kind.Ref())))
}

// without drops fields, and reports whether one of them said anything. The hub puts some back, as zeros.
func without(old translate.Status, dropped func(name string) bool) (translate.Status, bool) {
	status, changed := maps.Clone(old), false
	for name, value := range old {
		if dropped(name) {
			delete(status, name)
			changed = changed || !zero(value)
		}
	}
	return status, changed
}

func zero(value any) bool {
	object, isObject := value.(map[string]any)
	return value == nil || value == int64(0) || (isObject && len(object) == 0)
}

// FromCopy reports whether Holdfast wrote an original's status. The original must have its managedFields, which the cache drops.
func FromCopy(original *translate.Object) bool {
	return slices.ContainsFunc(nested.Items(original.Object, "metadata", "managedFields"), func(entry map[string]any) bool {
		return entry["manager"] == translate.FieldManager && nested.At[map[string]any](entry, "fieldsV1", "f:status") != nil
	})
}
