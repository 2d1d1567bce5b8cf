package originals

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
	"github.com/holdfast-dev/holdfast/internal/decide/translate"
)

// widgets returns a kind outside translate.Kinds, under a new pointer at each call.
func widgets() *translate.Kind {
	return translate.BuiltIn(schema.GroupVersionResource{Group: "example.com", Version: "v1", Resource: "widgets"}, "Widget")
}

type trait func(*translate.Object)

// object returns shop/web, at version 7, with some traits.
func object(traits ...trait) *translate.Object {
	o := &translate.Object{}
	o.SetNamespace("shop")
	o.SetName("web")
	o.SetUID("uid")
	o.SetResourceVersion("7")
	for _, apply := range traits {
		apply(o)
	}
	return o
}

func held(o *translate.Object) { o.SetFinalizers(append(o.GetFinalizers(), v1alpha1.SyncFinalizer)) }

func heldByOther(o *translate.Object) {
	o.SetFinalizers(append(o.GetFinalizers(), "example.com/other"))
}

func detached(o *translate.Object) {
	o.SetAnnotations(map[string]string{v1alpha1.SendAnnotation: "false"})
}

func stateful(value string) trait {
	return func(o *translate.Object) { o.SetAnnotations(map[string]string{v1alpha1.StatefulAnnotation: value}) }
}

func deleted(grace int64) trait {
	return func(o *translate.Object) {
		o.SetDeletionTimestamp(new(metav1.Now()))
		o.SetDeletionGracePeriodSeconds(&grace)
	}
}

func onNode(name string) trait {
	return func(o *translate.Object) {
		o.Object["spec"] = map[string]any{"nodeName": name, "restartPolicy": "Never"}
	}
}

func named(name string) trait { return func(o *translate.Object) { o.SetName(name) } }

// inPhase makes an object a Pod in that phase.
func inPhase(phase string) trait {
	return func(o *translate.Object) {
		o.SetKind(translate.Pods.Name)
		o.Object["status"] = map[string]any{"phase": phase}
	}
}

func mirrored(o *translate.Object) { o.SetLabels(map[string]string{v1alpha1.MirrorLabel: "east"}) }
