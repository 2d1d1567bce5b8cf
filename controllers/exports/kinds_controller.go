package exports

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"sync/atomic"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apiextensions-apiserver/pkg/apihelpers"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
	"github.com/holdfast-dev/holdfast/controllers/internal/requeue"
	"github.com/holdfast-dev/holdfast/controllers/trigger"
	"github.com/holdfast-dev/holdfast/internal/decide/translate"
	"github.com/holdfast-dev/holdfast/internal/engine/apis"
	"github.com/holdfast-dev/holdfast/internal/hub/lookup"
	"github.com/holdfast-dev/holdfast/internal/hub/originals"
	"github.com/holdfast-dev/holdfast/internal/kube/watchcache"
)

// +kubebuilder:rbac:groups="",resources=configmaps,resourceNames=holdfast-kinds,verbs=update,namespace=holdfast-system

const (
	// kindsRecord, in the operator's namespace, maps each watched resource beyond
	// the default ones to a version. Without it, a resource that left the exports
	// while the operator was down would keep its finalizers for ever.
	kindsRecord = "holdfast-kinds"
	// kindLinger is how long a kind stays watched after it stopped being sent. It outlasts
	// the work that a runner had under way, which could still add a finalizer.
	kindLinger = time.Minute
)

// KindsReconciler decides which kinds are watched on the hub: those that a
// target has accepted, and those whose originals still have our finalizer.
type KindsReconciler struct {
	Client            client.Client
	Live              client.Reader
	Originals         *originals.Store
	OperatorNamespace string
	// KindsChanged is called for each SyncTarget when the watched kinds have changed. It must not block.
	KindsChanged func(target client.ObjectKey)

	// rewritten is set when the record changes on the hub, and has it read again. Every replica writes it.
	rewritten atomic.Bool

	// The queue has only one key, so reconciles never overlap and the rest needs no lock.
	recorded    *corev1.ConfigMap
	wantedAt    map[string]time.Time
	definitions map[string]*apiextensionsv1.CustomResourceDefinition
}

// SetupWithManager adds the reconciler to a manager.
func (r *KindsReconciler) SetupWithManager(mgr manager.Manager) error {
	r.wantedAt, r.definitions = map[string]time.Time{}, map[string]*apiextensionsv1.CustomResourceDefinition{}
	only := trigger.Request("", kindsRecord)
	always := handler.EnqueueRequestsFromMapFunc(func(context.Context, client.Object) []reconcile.Request { return []reconcile.Request{only} })
	return builder.ControllerManagedBy(mgr).Named("kinds").WithOptions(trigger.OnEveryReplica(1)).
		Watches(&v1alpha1.SyncTarget{}, trigger.Batched(always)).
		WatchesMetadata(&apiextensionsv1.CustomResourceDefinition{}, always).
		WatchesRawSource(trigger.Originals(r.Originals, func(_ context.Context, kind *translate.Kind, c watchcache.Change) []reconcile.Request {
			if o := c.Object(); kind.Resource != "configmaps" || o.GetName() != kindsRecord || o.GetNamespace() != r.OperatorNamespace {
				return nil
			}
			r.rewritten.Store(true)
			return []reconcile.Request{only}
		})).
		WatchesRawSource(trigger.AtStart(only)).
		Complete(r)
}

// Reconcile implements reconcile.Reconciler.
func (r *KindsReconciler) Reconcile(ctx context.Context, _ reconcile.Request) (reconcile.Result, error) {
	if err := r.readRecord(ctx); err != nil {
		return requeue.OnError(err)
	}
	kinds, wake, err := r.toWatch(ctx)
	if err != nil {
		return requeue.OnError(err)
	}
	record := map[string]string{}
	for _, kind := range kinds {
		record[kind.Ref().String()] = kind.Version
	}
	maps.DeleteFunc(r.wantedAt, func(name string, _ time.Time) bool { return record[name] == "" })
	maps.DeleteFunc(r.definitions, func(name string, _ *apiextensionsv1.CustomResourceDefinition) bool { return record[name] == "" })

	if err := r.writeRecord(ctx, record); err != nil {
		return requeue.OnError(err)
	}
	if r.Originals.SetKinds(kinds) {
		for _, request := range trigger.Every(ctx, r.Client, &v1alpha1.SyncTargetList{}) {
			r.KindsChanged(request.NamespacedName)
		}
	}
	return requeue.At(wake, nil)
}

// toWatch returns the accepted kinds, and the recorded ones that must still be watched. If there are any of those, it says when to look again.
func (r *KindsReconciler) toWatch(ctx context.Context) (kinds []*translate.Kind, wake time.Time, err error) {
	if kinds, err = r.accepted(ctx); err != nil {
		return nil, wake, err
	}
	accepted := map[string]bool{}
	for _, kind := range kinds {
		accepted[kind.Ref().String()], r.wantedAt[kind.Ref().String()] = true, time.Now()
	}
	for _, name := range slices.Sorted(maps.Keys(r.recorded.Data)) {
		if accepted[name] || translate.Lookup(v1alpha1.GroupResource(schema.ParseGroupResource(name))) != nil {
			continue
		}
		kind, err := r.lingering(ctx, schema.ParseGroupResource(name).WithVersion(r.recorded.Data[name]))
		if err != nil {
			return nil, wake, err
		}
		if kind != nil {
			kinds, wake = append(kinds, kind), time.Now().Add(kindLinger)
		}
	}
	return kinds, wake, nil
}

// accepted returns the kinds, beyond translate.Kinds, that a target has accepted and the hub serves.
func (r *KindsReconciler) accepted(ctx context.Context) ([]*translate.Kind, error) {
	var targets v1alpha1.SyncTargetList
	if err := r.Client.List(ctx, &targets, client.UnsafeDisableDeepCopy); err != nil {
		return nil, fmt.Errorf("listing SyncTargets: %w", err)
	}
	resources := map[string]schema.GroupVersionResource{}
	for i := range targets.Items {
		for _, resource := range AcceptedResources(&targets.Items[i]) {
			resources[resource.String()] = resource
		}
	}
	var kinds []*translate.Kind
	for _, name := range slices.Sorted(maps.Keys(resources)) {
		if kind, err := r.resolve(ctx, resources[name]); err != nil {
			return nil, err
		} else if kind != nil {
			kinds = append(kinds, kind)
		}
	}
	return kinds, nil
}

// AcceptedResources returns what a target's status accepts beyond translate.Kinds.
func AcceptedResources(target *v1alpha1.SyncTarget) []schema.GroupVersionResource {
	var resources []schema.GroupVersionResource
	for _, synced := range target.Status.SyncedResources {
		if synced.State == v1alpha1.ResourceAccepted && len(synced.Versions) > 0 && translate.Lookup(synced.GroupResource) == nil &&
			translate.WhyNeverExported(synced.GroupResource) == "" {
			resources = append(resources, schema.GroupResource(synced.GroupResource).WithVersion(synced.Versions[0]))
		}
	}
	return resources
}

// lingering returns the kind under which to go on watching a resource that is no longer sent, or nil.
func (r *KindsReconciler) lingering(ctx context.Context, resource schema.GroupVersionResource) (*translate.Kind, error) {
	name := resource.GroupResource().String()
	if r.wantedAt[name].IsZero() {
		r.wantedAt[name] = time.Now() // Another replica may have sent it until just now.
	}
	if watched := r.Originals.Lookup(resource); watched != nil && r.Originals.HoldsNone(watched) && time.Since(r.wantedAt[name]) > kindLinger {
		return nil, nil
	}
	kind, err := r.resolve(ctx, resource)
	if crd := r.definitions[name]; kind == nil && crd != nil {
		for _, version := range crd.Spec.Versions {
			kind = cmp.Or(kind, translate.Custom(crd, version.Name))
		}
	}
	return kind, err
}

// resolve returns nil for a resource that the hub does not serve.
func (r *KindsReconciler) resolve(ctx context.Context, resource schema.GroupVersionResource) (*translate.Kind, error) {
	if apis.IsBuiltIn(resource.Group) {
		kind, err := r.Client.RESTMapper().KindFor(resource)
		if meta.IsNoMatchError(err) {
			return nil, nil
		}
		return translate.BuiltIn(resource, kind.Kind), err
	}

	key, cached := client.ObjectKey{Name: resource.GroupResource().String()}, lookup.CRDMetadata()
	if err := r.Client.Get(ctx, key, cached); err != nil {
		delete(r.definitions, key.Name)
		return nil, client.IgnoreNotFound(err)
	}
	crd := r.definitions[key.Name]
	if crd == nil || crd.ResourceVersion != cached.ResourceVersion {
		crd = &apiextensionsv1.CustomResourceDefinition{}
		if err := r.Live.Get(ctx, key, crd); err != nil {
			return nil, client.IgnoreNotFound(err)
		}
		for i := range crd.Spec.Versions {
			crd.Spec.Versions[i].Schema = nil
		}
		r.definitions[key.Name] = crd
	}
	if !apihelpers.IsCRDConditionTrue(crd, apiextensionsv1.Established) {
		return nil, nil
	}
	return translate.Custom(crd, resource.Version), nil
}

func (r *KindsReconciler) readRecord(ctx context.Context) error {
	if !r.rewritten.Swap(false) && r.recorded != nil {
		return nil
	}
	r.recorded = nil
	record := &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Namespace: r.OperatorNamespace, Name: kindsRecord}}
	if err := r.Live.Get(ctx, client.ObjectKeyFromObject(record), record); err != nil && !apierrors.IsNotFound(err) {
		return fmt.Errorf("reading ConfigMap %s: %w", kindsRecord, err)
	}
	r.recorded = record
	return nil
}

func (r *KindsReconciler) writeRecord(ctx context.Context, data map[string]string) error {
	record := r.recorded
	if maps.Equal(record.Data, data) {
		return nil
	}
	record.Data, r.recorded = data, nil
	var err error
	if record.ResourceVersion == "" {
		err = r.Client.Create(ctx, record)
	} else {
		err = r.Client.Update(ctx, record)
	}
	if err != nil {
		return fmt.Errorf("writing ConfigMap %s: %w", kindsRecord, err)
	}
	r.recorded = record
	return nil
}
