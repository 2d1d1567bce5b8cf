package runner

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync/atomic"
	"time"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
	"github.com/holdfast-dev/holdfast/internal/decide/apischema"
	"github.com/holdfast-dev/holdfast/internal/decide/translate"
	"github.com/holdfast-dev/holdfast/internal/hub/lookup"
	"github.com/holdfast-dev/holdfast/internal/kube/watchcache"
)

// +kubebuilder:rbac:groups=workload.kcp.io,resources=apiresourceschemas,verbs=create

var definitionsResource = apiextensionsv1.SchemeGroupVersion.WithResource("customresourcedefinitions")

const (
	// importTimeout bounds one request of an import.
	importTimeout = 30 * time.Second
	// importPause gathers the changes of a bundle of CRDs that is being installed.
	importPause = 250 * time.Millisecond
)

// Exported is a resource of one of a target's exports.
type Exported struct {
	v1alpha1.GroupResource
	// Own is true for an export of the target's own workspace, for which its schema is stored.
	Own bool
}

// API is what a target has said of one resource.
type API struct {
	// Versions holds those in which the target takes new objects. It is empty if there is none.
	Versions      []string
	ClusterScoped bool
	// Schema is nil if there is none, or if Problem says why it could not be had.
	Schema *Schema
	// Stored is true once the hub has Schema as an APIResourceSchema.
	Stored  bool
	Problem string
}

// APIs is what a target has said of its exported resources.
type APIs struct {
	// Resources lacks those of which the target has said nothing to this runner.
	Resources map[v1alpha1.GroupResource]API
	// Failure says what could not be discovered at the last attempt, if anything.
	Failure string
	denied  string
}

// importer follows a target's APIs. It works apart from the lanes and the
// probes, so that neither waits for a large import.
type importer struct {
	*Runner
	// definitions only tells when a CRD has changed. Without it, changes are found a heartbeat timeout later.
	definitions *watchcache.Cache
	wanted      chan struct{}
	// tried is closed after the first attempt at the built-in resources.
	tried chan struct{}
	last  atomic.Pointer[APIs]

	// The rest belongs to run.
	fetched map[string]fetched
	access  accessCheck
	// unlisted holds when a resource was first found to have a CRD and no place in discovery.
	unlisted map[v1alpha1.GroupResource]time.Time
}

func (r *Runner) newImporter() *importer {
	i := &importer{
		Runner: r, wanted: make(chan struct{}, 1), tried: make(chan struct{}), fetched: map[string]fetched{},
		unlisted: map[v1alpha1.GroupResource]time.Time{},
	}
	i.last.Store(&APIs{})
	i.definitions = watchcache.New(watchcache.Metadata(r.cluster.metadata.Resource(definitionsResource)), watchcache.Options{
		Limit: fixedLimit,
		OnChange: func(c watchcache.Change) {
			if slices.ContainsFunc(r.settings.Load().Exported, func(e Exported) bool { return e.String() == c.Object().GetName() }) {
				i.wake()
			}
		},
	})
	return i
}

func (i *importer) wake() {
	select {
	case i.wanted <- struct{}{}:
	default:
	}
}

func (i *importer) report() APIs { return *i.last.Load() }

func (i *importer) hasTried() bool {
	select {
	case <-i.tried:
		return true
	default:
		return false
	}
}

// pruner returns what fits a built-in kind's objects to the target, or nil. A
// custom resource is never pruned: one that does not fit should fail, visibly.
func (i *importer) pruner(kind *translate.Kind) *apischema.Pruner {
	if schema := i.report().Resources[kind.Ref()].Schema; schema != nil && schema.pruners[kind.Version] != nil {
		return schema.pruners[kind.Version]()
	}
	return nil
}

func (i *importer) run(ctx context.Context) {
	for i.link.await(ctx) {
		next := i.Target().HeartbeatTimeout()
		if !i.refresh(ctx) {
			next = min(next, i.source.Timings.ImportRetry)
		}
		select {
		case <-ctx.Done():
			return
		case <-i.wanted:
		case <-time.After(next):
		}
		select {
		case <-ctx.Done():
		case <-time.After(importPause):
		}
	}
}

// refresh reads the target's APIs once, and reports whether that left nothing to try again.
func (i *importer) refresh(ctx context.Context) bool {
	settings := i.settings.Load()
	builtIn, custom := []Exported{{GroupResource: translate.ConfigMaps.Ref()}, {GroupResource: translate.Secrets.Ref()}}, []Exported(nil)
	apis, before := APIs{Resources: map[v1alpha1.GroupResource]API{}}, i.report()
	for _, e := range settings.Exported {
		if IsBuiltIn(e.Group) {
			builtIn = append(builtIn, e)
		} else {
			custom = append(custom, e)
		}
	}
	for _, e := range slices.Concat(builtIn, custom) {
		if known, ok := before.Resources[e.GroupResource]; ok {
			apis.Resources[e.GroupResource] = known
		}
	}
	found, err := i.discover(ctx)
	if err != nil {
		apis.Failure = describe(err)
	}
	apis.denied = i.checkAccess(ctx, needs(settings.Kinds, len(custom) > 0))

	// The lanes wait for the built-in resources, so these share one deadline.
	limited, cancel := context.WithTimeout(ctx, i.patience())
	defer cancel()
	for _, e := range builtIn {
		i.importInto(limited, &apis, found, e)
	}
	// A failure of the custom resources stays reported while they are tried again.
	i.publish(ctx, APIs{Resources: apis.Resources, Failure: cmp.Or(apis.Failure, before.Failure), denied: apis.denied})

	behind := false
	for _, e := range custom {
		if i.discoveryIsBehind(found, e) {
			behind = true
			continue
		}
		limited, cancel := context.WithTimeout(ctx, importTimeout)
		i.importInto(limited, &apis, found, e)
		cancel()
	}
	i.publish(ctx, apis)
	found.forgetUnused(i.fetched)
	return apis.Failure == "" && !behind
}

// patience is how long the lanes can be kept waiting for one step of an import.
func (i *importer) patience() time.Duration {
	return max(importTimeout/2, min(importTimeout, i.Target().HeartbeatTimeout()))
}

func (i *importer) discoveryIsBehind(found *discovered, e Exported) bool {
	if !found.knows(e.Group) || len(found.api(e.GroupResource).Versions) > 0 || i.definitions.Get("", e.String()) == nil {
		delete(i.unlisted, e.GroupResource)
		return false
	}
	if i.unlisted[e.GroupResource].IsZero() {
		i.unlisted[e.GroupResource] = time.Now()
	}
	return time.Since(i.unlisted[e.GroupResource]) < i.source.Timings.DiscoveryLag
}

// importInto records what the target says of a resource. A request that fails leaves it as it was.
func (i *importer) importInto(ctx context.Context, apis *APIs, found *discovered, e Exported) {
	if !found.knows(e.Group) {
		return
	}
	api, err := i.importResource(ctx, found, e)
	if _, failed := errors.AsType[unreadable](err); failed {
		apis.Failure = cmp.Or(apis.Failure, describe(err))
		// A built-in resource is accepted on discovery's word alone.
		if _, known := apis.Resources[e.GroupResource]; known || !IsBuiltIn(e.Group) {
			return
		}
	} else if err != nil {
		api.Problem = describe(err)
	}
	apis.Resources[e.GroupResource] = api
}

func (i *importer) publish(ctx context.Context, apis APIs) {
	if ctx.Err() != nil {
		return
	}
	apis.Resources = maps.Clone(apis.Resources)
	before := i.last.Swap(&apis)
	if !i.hasTried() {
		close(i.tried)
	} else if slices.ContainsFunc(i.allLanes(), func(l *lane) bool {
		return l.kind.Definition == "" && before.Resources[l.kind.Ref()].Schema.name() != apis.Resources[l.kind.Ref()].Schema.name()
	}) {
		// The target has been upgraded, and may know fields that were dropped.
		i.revisit()
	}
	i.healthChanged()
}

func (i *importer) importResource(ctx context.Context, found *discovered, e Exported) (API, error) {
	api := found.api(e.GroupResource)
	if len(api.Versions) == 0 || api.ClusterScoped {
		return api, nil
	}
	var err error
	if api.Schema, err = i.schemaOf(ctx, found, e.GroupResource, api.Versions); err != nil || !e.Own {
		return api, err
	}
	err = i.store(ctx, api.Schema)
	api.Stored = err == nil
	return api, err
}

// store makes sure that the target's workspace has a schema. Equal targets share one.
func (i *importer) store(ctx context.Context, schema *Schema) error {
	key := client.ObjectKey{Namespace: i.Target().Namespace, Name: schema.Name}
	if err := i.source.Cache.Get(ctx, key, lookup.SchemaMetadata()); err == nil {
		return nil
	}
	if !i.budget.schemas.AllowN(time.Now(), schema.size()) {
		return unreadable{fmt.Errorf("the target changes its schemas faster than they are stored, and %s has to wait", schema.Name)}
	}
	stored := &v1alpha1.APIResourceSchema{ObjectMeta: metav1.ObjectMeta{Namespace: key.Namespace, Name: key.Name}, Spec: *schema.Spec.DeepCopy()}
	switch err := client.IgnoreAlreadyExists(i.source.Cache.Create(ctx, stored)); {
	case apierrors.IsInvalid(err) || apierrors.IsRequestEntityTooLargeError(err):
		return fmt.Errorf("its schema cannot be stored on the hub: %w", err)
	case err != nil:
		return unreadable{fmt.Errorf("storing %s on the hub: %w", schema.Name, err)}
	}
	return nil
}
