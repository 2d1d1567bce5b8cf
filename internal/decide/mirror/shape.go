package mirror

import (
	"strings"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
	"github.com/holdfast-dev/holdfast/internal/decide/translate"
	"github.com/holdfast-dev/holdfast/internal/kube/nested"
)

// Reference is an object on the target that a real object names.
type Reference struct {
	schema.GroupKind
	Name string
	UID  types.UID
}

// References returns an event's subject, or any other object's owners. A claim's are left out,
// so that the hub's garbage collector never has a reason to delete its mirror.
func (k *Kind) References(o *Object) []Reference {
	if k == Claims {
		return nil
	}
	named := nested.Items(o.Object, "metadata", "ownerReferences")
	if k == Events {
		named = []fields{nested.At[fields](o.Object, "involvedObject")}
	}
	references := make([]Reference, len(named))
	for i, ref := range named {
		kind := schema.FromAPIVersionAndKind(nested.At[string](ref, "apiVersion"), nested.At[string](ref, "kind"))
		references[i] = Reference{kind.GroupKind(), nested.At[string](ref, "name"), types.UID(nested.At[string](ref, "uid"))}
	}
	return references
}

// Counterpart is the hub's object for one on the target.
type Counterpart struct {
	*Object
	// Original is true if the target's is a copy.
	Original bool
}

// Setting is what a mirror depends on besides its real object.
type Setting struct {
	Owner     translate.Owner
	Namespace string
	// Primary is true on the target that gives the namespace's originals their status.
	Primary bool
	// Several is true if the namespace has other targets too.
	Several bool
	// Counterparts holds, by the UID of each Reference, those that the hub has. An owner without one is left out.
	Counterparts map[types.UID]Counterpart
}

// Mirror is what the hub should hold of a real object, but for its name and status.
type Mirror struct {
	kind   *Kind
	object *Object
	mark   translate.MirrorMark
}

// Up returns the mirror of a real object. It has none of the real one's finalizers, since nobody on the hub would remove them.
func (k *Kind) Up(realObj *Object, in Setting) *Mirror {
	o := &Object{Object: fields{}}
	for _, name := range k.content(realObj) {
		o.Object[name] = runtime.DeepCopyJSONValue(realObj.Object[name])
	}
	o.SetGroupVersionKind(k.GroupVersion().WithKind(k.Name))
	o.SetNamespace(in.Namespace)
	o.SetAnnotations(realObj.GetAnnotations())
	if k == Pods {
		translate.RestoreTemplate(o.Object)
	}
	labels, annotations := withoutOurs(realObj.GetLabels()), withoutOurs(o.GetAnnotations())
	labels[v1alpha1.MirrorLabel] = in.Owner.Label()

	var owners []metav1.OwnerReference
	for _, owner := range realObj.GetOwnerReferences() {
		onHub, found := in.Counterparts[owner.UID]
		if !found || k == Events {
			continue
		}
		switch {
		case onHub.Original && k == Pods:
			followJob(labels, owner.UID, onHub.GetUID())
		case onHub.Original && k.IsHistoryOf(onHub.GetKind()):
			k.revisionUp(o, annotations, onHub.Object)
			// kubectl takes the revisions that a workload controls for its history, and each target numbers its own.
			if !in.Primary {
				owner.Controller = nil
			}
		}
		owner.APIVersion, owner.Kind, owner.Name, owner.UID = onHub.GetAPIVersion(), onHub.GetKind(), onHub.GetName(), onHub.GetUID()
		owners = append(owners, owner)
	}
	// This annotation marks a kubelet's static Pod, and the hub refuses such a Pod if it names a ServiceAccount.
	delete(annotations, corev1.MirrorPodAnnotationKey)
	o.SetLabels(labels)
	o.SetAnnotations(annotations)
	o.SetOwnerReferences(owners)
	k.contentUp(o, realObj, in)

	return &Mirror{k, o, translate.MirrorMark{
		Workspace: in.Owner.Workspace, Target: in.Owner.Target, Name: realObj.GetName(), UID: realObj.GetUID(),
		Hash: Digest(o.Object), AwaitsGates: k == Pods && len(relayedGates(realObj)) > 0,
	}}
}

// followJob makes a Pod's labels match the selector of its Job's original, which has the original's UID and not the copy's.
func followJob(labels map[string]string, onTarget, onHub types.UID) {
	for _, key := range []string{batchv1.ControllerUidLabel, "controller-uid"} {
		if labels[key] == string(onTarget) {
			labels[key] = string(onHub)
		}
	}
}

func (k *Kind) contentUp(o, realObj *Object, in Setting) {
	switch spec := nested.At[fields](o.Object, "spec"); {
	case k == Pods && spec != nil:
		translate.UnmergeLabelKeys(spec, o.GetLabels())
		podSpecUp(spec, in.Owner.TargetRef())
	case k == Claims:
		claimUp(o, realObj)
	case k == Jobs && spec != nil:
		// The selector has the real Job's UID, as the labels of its Pods do, so the hub must not generate
		// one. managedBy keeps a Job controller on the hub from running the mirror.
		spec["manualSelector"], spec["managedBy"] = true, v1alpha1.MirrorLabel
		delete(spec, "ttlSecondsAfterFinished")
	case k == Events:
		subject := nested.At[fields](o.Object, "involvedObject")
		if onHub, found := in.Counterparts[types.UID(nested.At[string](subject, "uid"))]; found {
			o.Object["involvedObject"] = fields{
				"apiVersion": onHub.GetAPIVersion(), "kind": onHub.GetKind(), "namespace": in.Namespace,
				"name": onHub.GetName(), "uid": string(onHub.GetUID()), "fieldPath": nested.At[string](subject, "fieldPath"),
			}
		}
		delete(o.Object, "related")
		if in.Several {
			nameTarget(o, in.Owner.Target)
		}
	}
}

// maxNoteBytes is the longest message that an API server takes in an event that has an eventTime.
const maxNoteBytes = 1024

// nameTarget tells an event from those of other targets, which have the same subject.
func nameTarget(event *Object, target string) {
	message := "Target " + target + ": " + nested.At[string](event.Object, "message")
	if event.Object["eventTime"] != nil && len(message) > maxNoteBytes {
		message = strings.ToValidUTF8(message[:maxNoteBytes], "")
	}
	event.Object["message"] = message
}

// Manifest returns what to create. displaced says that something other than a mirror has the real object's name.
func (m *Mirror) Manifest(name string, displaced bool) *Object {
	o, mark := m.object.DeepCopy(), m.mark
	mark.Displaced = displaced
	annotations := o.GetAnnotations()
	annotations[v1alpha1.MirrorAnnotation] = mark.String()
	o.SetAnnotations(annotations)
	o.SetName(name)
	return o
}
