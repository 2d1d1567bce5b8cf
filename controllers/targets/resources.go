package targets

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
	"github.com/holdfast-dev/holdfast/controllers/exports"
	"github.com/holdfast-dev/holdfast/internal/decide/apischema"
	"github.com/holdfast-dev/holdfast/internal/decide/translate"
	"github.com/holdfast-dev/holdfast/internal/decide/workspace"
	"github.com/holdfast-dev/holdfast/internal/engine/apis"
	"github.com/holdfast-dev/holdfast/internal/hub/lookup"
	"github.com/holdfast-dev/holdfast/internal/hub/originals"
)

// Resources works out which resources are exported to a target, and which of them it can take.
type Resources struct {
	Cache     client.Reader
	Mapper    meta.RESTMapper
	Policy    workspace.HubPolicy
	Originals *originals.Store
	Schemas   *exports.Library
}

// resolvedExports is what a target's supportedAPIExports come to.
type resolvedExports struct {
	resolved  []v1alpha1.APIExportReference
	resources []apis.Exported
	// listedBy holds the exports that list each resource.
	listedBy map[v1alpha1.GroupResource][]*v1alpha1.APIExport
	// missing holds those that do not exist, and coming is true if one of them is about to.
	missing []v1alpha1.APIExportReference
	coming  bool
}

func (r Resources) resolveExports(ctx context.Context, tree workspace.Tree, target *v1alpha1.SyncTarget) (resolvedExports, error) {
	found := resolvedExports{listedBy: map[v1alpha1.GroupResource][]*v1alpha1.APIExport{}}
	for _, ref := range target.Spec.SupportedAPIExports {
		w := tree.Resolve(target.Namespace, ref.Path)
		if w == nil {
			found.missing = append(found.missing, ref)
			continue
		}
		ref.Path = w.Spec.Path
		if slices.Contains(found.resolved, ref) {
			continue
		}
		found.resolved = append(found.resolved, ref)

		export := &v1alpha1.APIExport{}
		if err := r.Cache.Get(ctx, client.ObjectKey{Namespace: w.Spec.Namespace, Name: ref.Export}, export); apierrors.IsNotFound(err) {
			found.missing = append(found.missing, ref)
			found.coming = found.coming || ref.Export == v1alpha1.KubernetesExportName
		} else if err != nil {
			return found, fmt.Errorf("reading APIExport %s: %w", ref.Export, err)
		}
		for _, resource := range export.Spec.Resources {
			found.listedBy[resource.GroupResource] = append(found.listedBy[resource.GroupResource], export)
		}
	}
	for resource, listedBy := range found.listedBy {
		own := slices.ContainsFunc(listedBy, func(e *v1alpha1.APIExport) bool { return e.Namespace == target.Namespace })
		found.resources = append(found.resources, apis.Exported{GroupResource: resource, Own: own})
	}
	slices.SortFunc(found.resources, func(a, b apis.Exported) int { return cmp.Compare(a.String(), b.String()) })
	return found, nil
}

// kinds returns what is sent to a target. The default kinds do not wait for its
// discovery; any other goes by the status, which a failed discovery leaves as it is.
func (r Resources) kinds(target *v1alpha1.SyncTarget, exported resolvedExports) []*translate.Kind {
	kinds := slices.Clone(translate.Kinds)
	for _, resource := range exports.AcceptedResources(target) {
		kinds = append(kinds, r.Originals.Lookup(resource))
	}
	return slices.DeleteFunc(kinds, func(k *translate.Kind) bool {
		return k == nil || r.staysOnHub(k.Ref()) || (k.NeedsExport() && exported.listedBy[k.Ref()] == nil)
	})
}

// staysOnHub reports whether the hub's own controllers act on a resource, so that only their Pods are sent.
func (r Resources) staysOnHub(resource v1alpha1.GroupResource) bool {
	return r.Policy.RunsControllers && translate.StaysOnClusterHub(resource)
}

// judge returns the state of each exported resource. One of which the target has said nothing new keeps its state.
func (r Resources) judge(ctx context.Context, target *v1alpha1.SyncTarget, exported resolvedExports, reported apis.Report) ([]v1alpha1.SyncedResource, error) {
	known := map[v1alpha1.GroupResource]v1alpha1.SyncedResource{}
	for _, synced := range target.Status.SyncedResources {
		known[synced.GroupResource] = synced
	}
	var states []v1alpha1.SyncedResource
	for _, e := range exported.resources {
		state, had := known[e.GroupResource]
		if api, answered := reported.Resources[e.GroupResource]; answered {
			var err error
			if state, err = r.judgeResource(ctx, e, api, exported.listedBy[e.GroupResource]); err != nil {
				return nil, err
			}
			if e.Own && state.State == v1alpha1.ResourceAccepted && api.Schema == nil {
				state.Schema = known[e.GroupResource].Schema
			}
		} else if !had {
			state = v1alpha1.SyncedResource{GroupResource: e.GroupResource, State: v1alpha1.ResourcePending, Message: "The target has not answered yet."}
		}
		states = append(states, state)
	}
	return states, nil
}

func (r Resources) judgeResource(ctx context.Context, e apis.Exported, api apis.API, listedBy []*v1alpha1.APIExport) (v1alpha1.SyncedResource, error) {
	state := v1alpha1.SyncedResource{GroupResource: e.GroupResource, State: v1alpha1.ResourceIncompatible}
	if api.Stored {
		state.Schema = api.Schema.Name
	}
	var version string
	var err error
	switch {
	case len(api.Versions) == 0:
		state.Message = "The target does not serve it."
	case api.ClusterScoped:
		state.Message = "It is cluster-scoped, and is never sent."
	case apis.IsBuiltIn(e.Group):
		version, state.Message = r.builtInVersion(e.GroupResource, api)
	case api.Problem != "" || api.Schema == nil:
		state.Message = "It is not sent, because " + api.Problem + "."
	default:
		version, err = r.customVersion(ctx, &state, api.Schema, listedBy)
	}
	if version == "" {
		return state, err
	}

	state.State = v1alpha1.ResourceAccepted
	switch resource := schema.GroupResource(e.GroupResource).WithVersion(version); {
	case r.staysOnHub(e.GroupResource):
		state.Message = "It is not sent: the hub's own controllers act on it, and their Pods are sent."
	case api.Problem != "":
		state.Message = "It is sent, although " + api.Problem + "."
	case r.Originals.Lookup(resource) == nil:
		state.Reason = v1alpha1.ResourceAwaitsVersion
		state.Message = fmt.Sprintf("It is sent once the hub serves it in %s. See the APIExport's status.", resource.GroupVersion())
	}
	state.Versions = []string{version}
	return state, nil
}

// builtInVersion returns a version that both the hub and the target serve, or why there is none.
func (r Resources) builtInVersion(resource v1alpha1.GroupResource, api apis.API) (version, message string) {
	var hubs []string
	if kind := translate.Lookup(resource); kind != nil {
		hubs = []string{kind.Version}
	} else if served, err := r.Mapper.ResourcesFor(schema.GroupResource(resource).WithVersion("")); err == nil {
		for _, s := range served {
			if s.Group == resource.Group {
				hubs = append(hubs, s.Version)
			}
		}
	}
	if i := slices.IndexFunc(hubs, func(v string) bool { return slices.Contains(api.Versions, v) }); i >= 0 {
		return hubs[i], ""
	}
	return "", fmt.Sprintf("The target serves it in %.200s, and the hub sends it in %s.",
		strings.Join(api.Versions, ", "), cmp.Or(strings.Join(hubs, ", "), "no version"))
}

// customVersion returns the version in which the target takes what each of the exports allows. If there is none, it says why in state.
func (r Resources) customVersion(ctx context.Context, state *v1alpha1.SyncedResource, target *apis.Schema, listedBy []*v1alpha1.APIExport) (string, error) {
	var served []string
	crd := lookup.CRDMetadata()
	err := r.Cache.Get(ctx, client.ObjectKey{Name: state.String()}, crd)
	if err == nil {
		served, err = r.Schemas.ServedVersions(ctx, crd)
	}
	if apierrors.IsNotFound(err) {
		served = nil
	} else if err != nil {
		return "", err
	}

	var version string
	for _, export := range listedBy {
		name := exports.SchemaFor(export, state.GroupResource)
		if name == "" {
			continue
		}
		result, err := r.Schemas.Compare(ctx, export.Namespace, name, target, served)
		if apierrors.IsNotFound(err) {
			continue
		} else if err != nil {
			return "", err
		}
		switch result.Verdict {
		case apischema.Compatible:
			version = cmp.Or(version, result.Version)
		case apischema.Undecided:
			state.Message = fmt.Sprintf("Whether the target takes all that export %s allows cannot be decided: %.700s", export.Name, result.Message)
			return "", nil
		default:
			state.Message = fmt.Sprintf("The target does not take all that export %s allows: %.700s", export.Name, result.Message)
			return "", nil
		}
	}
	if version == "" {
		state.State, state.Message = v1alpha1.ResourcePending, "Its export has no schema for it yet. That comes from a target of the export's own workspace, or from a pin."
	}
	return version, nil
}
