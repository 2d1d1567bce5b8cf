package translate

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
	"github.com/holdfast-dev/holdfast/internal/kube/nested"
)

// DefaultAccount is the ServiceAccount of a pod that names none.
const DefaultAccount = "default"

// ErrNoAccount means that the hub lacks the ServiceAccount whose token a pod needs.
var ErrNoAccount = errors.New("does not exist on the hub")

// HubAddress is where pods reach the hub. The zero value means that they do not.
type HubAddress struct {
	Host string `json:"host,omitempty"`
	Port string `json:"port,omitempty"`
}

// InCluster is what decides a pod's in-cluster config. The zero value gives it none.
type InCluster struct {
	Address HubAddress
	// NamespaceChoice is the hub namespace's v1alpha1.APIServerAnnotation.
	NamespaceChoice string
	// Account returns a ServiceAccount of the hub namespace, or nil. It is needed with an Address.
	Account func(name string) *corev1.ServiceAccount
	// Waived is true if a pod whose ServiceAccount is missing goes without its usual token.
	Waived bool
	// Running is the existing copy of a run-once original. Its pods cannot change, so they keep what they were given.
	Running *Object
}

// podRecord is the content of v1alpha1.InClusterAnnotation. Without one, a pod has no in-cluster config.
type podRecord struct {
	APIServer v1alpha1.APIServer `json:"apiServer"`
	HubAddress
	// Mounted is true if the pod has its token where client-go looks for it.
	Mounted bool `json:"mounted,omitempty"`

	// The rest is what the original said.
	Account   string `json:"serviceAccountName,omitempty"`
	Automount *bool  `json:"automountServiceAccountToken,omitempty"`
	// Projections holds the sources of each volume that projects a token.
	Projections map[string][]corev1.VolumeProjection `json:"projections,omitempty"`
}

func recordOf(template fields) podRecord {
	var record podRecord
	if json.Unmarshal([]byte(nested.At[string](template, "metadata", "annotations", v1alpha1.InClusterAnnotation)), &record) != nil {
		return podRecord{}
	}
	return record
}

// Grants returns the hub tokens that the copy's pods are to have.
func (c *Copy) Grants() []Grant { return c.grants }

func inClusterDown(c *Copy, original *Object, to Destination) error {
	template, config := c.kind.template(c.object), to.InCluster
	spec := nested.At[fields](template, "spec")
	wanted, err := config.decide(spec, cmp.Or(
		nested.At[string](c.kind.template(original), "metadata", "annotations", v1alpha1.APIServerAnnotation),
		Annotation(original, v1alpha1.APIServerAnnotation), config.NamespaceChoice))
	record := wanted
	if config.Running != nil {
		given := recordOf(c.kind.template(config.Running))
		record = podRecord{APIServer: given.APIServer, HubAddress: given.HubAddress, Mounted: given.Mounted}
	} else if err != nil {
		return err
	}

	switch record.APIServer {
	case v1alpha1.APIServerTarget:
	case v1alpha1.APIServerHub:
		projected, err := addHubConfig(template, &record, original.GetNamespace(), to.Namespace)
		if err != nil {
			return err
		}
		// A running copy's record is read from the target, which is not trusted. Only what the hub would give a new pod earns a token.
		if wanted.APIServer == v1alpha1.APIServerHub && (!c.kind.RunOnce || !Finished(original)) {
			c.grants = projected
			if wanted.Mounted && record.Mounted {
				c.grants = append(c.grants, Grant{Account: cmp.Or(record.Account, DefaultAccount)})
			}
		}
	default:
		if i := slices.IndexFunc(nested.Items(spec, "volumes"), projectsToken); i >= 0 {
			return fmt.Errorf("volume %s projects a ServiceAccount token, and the operator issues none without --hub-url; "+
				"set that, or for the target's token, the annotation %s: %s", nested.Items(spec, "volumes")[i]["name"], v1alpha1.APIServerAnnotation, v1alpha1.APIServerTarget)
		}
		dropIdentity(spec)
		return nil
	}
	annotate(template, v1alpha1.InClusterAnnotation, string(nested.Encode(record)))
	return nil
}

// decide says which API server a new pod would get.
func (config InCluster) decide(spec fields, choice string) (podRecord, error) {
	switch choice := v1alpha1.APIServer(choice); {
	case choice == v1alpha1.APIServerTarget:
		return podRecord{APIServer: choice}, nil
	case choice != "" && choice != v1alpha1.APIServerHub:
		return podRecord{}, fmt.Errorf("annotation %s, of the pod template, the object or its namespace, must be %s or %s, not %q",
			v1alpha1.APIServerAnnotation, v1alpha1.APIServerHub, v1alpha1.APIServerTarget, choice)
	case config.Address == HubAddress{}:
		return podRecord{}, nil
	}
	record := podRecord{APIServer: v1alpha1.APIServerHub, HubAddress: config.Address}
	automount, said := spec["automountServiceAccountToken"].(bool)
	if said && !automount && !slices.ContainsFunc(nested.Items(spec, "volumes"), projectsToken) {
		return record, nil
	}
	name := cmp.Or(namedAccount(spec), DefaultAccount)
	account := config.Account(name)
	if account == nil && config.Waived && !slices.ContainsFunc(nested.Items(spec, "volumes"), projectsToken) {
		return record, nil
	} else if account == nil {
		return podRecord{}, fmt.Errorf("its ServiceAccount %s %w; create it, or set automountServiceAccountToken: false", name, ErrNoAccount)
	}
	record.Mounted = automount || (!said && (account.AutomountServiceAccountToken == nil || *account.AutomountServiceAccountToken))
	return record, nil
}

// dropIdentity leaves a pod without a ServiceAccount token on the target: the hub's account does not exist there, and the target's is not the user's.
func dropIdentity(spec fields) {
	delete(spec, "serviceAccountName")
	delete(spec, "serviceAccount")
	spec["automountServiceAccountToken"] = false
}

func annotate(template fields, key, value string) {
	for _, name := range []string{"metadata", "annotations"} {
		if nested.At[fields](template, name) == nil {
			template[name] = fields{}
		}
		template = nested.At[fields](template, name)
	}
	template[key] = value
}

// RunsWithoutConfig reports whether a copy has running pods that were given no in-cluster config,
// and that would be replaced if they were given it now.
func (k *Kind) RunsWithoutConfig(existing *Object) bool {
	return existing != nil && k.HasPodTemplate() && (k.Workload || k.scalable) && recordOf(k.template(existing)).APIServer == ""
}

// KeepsPods reports whether the existing copy already has all of this copy's pod template.
func (c *Copy) KeepsPods(existing *Object) bool {
	return within(c.kind.template(c.object), c.kind.template(existing))
}

// within reports whether whole has all that part has. The target's defaults and admission may have added more.
func within(part, whole any) bool {
	switch p := part.(type) {
	case fields:
		w, _ := whole.(fields)
		for name, child := range p {
			if !within(child, w[name]) {
				return false
			}
		}
		return true
	case []any:
		w, _ := whole.([]any)
		return !slices.ContainsFunc(p, func(item any) bool {
			return !slices.ContainsFunc(w, func(other any) bool { return within(item, other) })
		})
	}
	return part == nil || part == whole
}

// toFields converts a value of Kubernetes' API, which cannot fail.
func toFields[T any](value T) fields {
	converted, err := runtime.DefaultUnstructuredConverter.ToUnstructured(&value)
	if err != nil {
		panic(err)
	}
	return converted
}
