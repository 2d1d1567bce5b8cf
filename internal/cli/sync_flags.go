package cli

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/spf13/pflag"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
	"github.com/holdfast-dev/holdfast/internal/kubeconfig"
)

var errNoAgent = errors.New("this version of Holdfast has no agent, and writes no manifest for one: " +
	"give --target-kubeconfig, without -o and --syncer-image, and the operator connects to the target itself")

// syncFlags are the flags of `workload sync`.
type syncFlags struct {
	kubeconfig, context, evictionPolicy string
	resources, apiExports, labels       []string
	timeout                             time.Duration
}

func (f *syncFlags) add(flags *pflag.FlagSet) {
	flags.StringVar(&f.kubeconfig, "target-kubeconfig", "", "Kubeconfig by which the operator reaches the target (required)")
	flags.StringVar(&f.context, "target-context", "", "Context of the target's kubeconfig (default: its current one)")
	flags.StringArrayVar(&f.resources, "resources", nil, "Resources to add to the workspace's kubernetes export, named as for kubectl get")
	flags.StringArrayVar(&f.apiExports, "apiexports", nil, "Further exports that the target supports, each as NAME or PATH:NAME")
	flags.StringArrayVar(&f.labels, "labels", nil, "Labels to set on the SyncTarget, each as KEY=VALUE")
	flags.StringVar(&f.evictionPolicy, "eviction-policy", "", "AfterGracePeriod, as a new target has, or Never")
	flags.DurationVar(&f.timeout, "timeout", 15*time.Second, "How long to wait for the target to be ready; 0 does not wait")

	// kcp's users type these, and "unknown flag" would not tell them what to do.
	flags.StringP("output-file", "o", "", "Refused: this version has no agent")
	flags.String("syncer-image", "", "Refused: this version has no agent")
	flags.Lookup("output-file").Hidden = true
	flags.Lookup("syncer-image").Hidden = true
}

// syncRequest is what the flags ask for. What is zero was not asked for.
type syncRequest struct {
	name           string
	kubeconfig     kubeconfig.Flat
	resources      []string
	exports        []v1alpha1.APIExportReference
	labels         map[string]string
	evictionPolicy v1alpha1.EvictionPolicy
}

func (f *syncFlags) parse(flags *pflag.FlagSet, name string) (request syncRequest, err error) {
	if f.kubeconfig == "" || flags.Changed("output-file") || flags.Changed("syncer-image") {
		return request, errNoAgent
	}
	if f.timeout < 0 {
		return request, errors.New("--timeout must not be negative")
	}
	if faults := validation.IsDNS1123Subdomain(name); len(faults) > 0 {
		return request, fmt.Errorf("%q cannot be a target's name: %s", name, faults[0])
	}
	request = syncRequest{name: name, resources: listItems(f.resources)}
	if request.exports, err = parseExports(listItems(f.apiExports)); err != nil {
		return request, err
	}
	if request.labels, err = parseLabels(listItems(f.labels)); err != nil {
		return request, err
	}
	if flags.Changed("eviction-policy") {
		if request.evictionPolicy, err = parseEvictionPolicy(f.evictionPolicy); err != nil {
			return request, err
		}
	}
	request.kubeconfig, err = kubeconfig.Flatten(f.kubeconfig, f.context)
	if unclear, ok := errors.AsType[*kubeconfig.ContextError](err); ok {
		err = fmt.Errorf("%w; give --target-context one of %s", err, abridge(unclear.Contexts))
	}
	if err != nil {
		return request, fmt.Errorf("--target-kubeconfig %s: %w", f.kubeconfig, err)
	}
	return request, nil
}

func parseLabels(items []string) (map[string]string, error) {
	labels := map[string]string{}
	for _, item := range items {
		key, value, ok := strings.Cut(item, "=")
		if !ok {
			return nil, fmt.Errorf("--labels has %q: each must be KEY=VALUE", item)
		}
		if faults := append(validation.IsQualifiedName(key), validation.IsValidLabelValue(value)...); len(faults) > 0 {
			return nil, fmt.Errorf("--labels has %q: %s", item, faults[0])
		}
		if earlier, twice := labels[key]; twice {
			return nil, fmt.Errorf("--labels gives %s both %q and %q", key, earlier, value)
		}
		labels[key] = value
	}
	return labels, nil
}

func parseEvictionPolicy(text string) (v1alpha1.EvictionPolicy, error) {
	for _, policy := range []v1alpha1.EvictionPolicy{v1alpha1.EvictAfterGracePeriod, v1alpha1.EvictNever} {
		if strings.EqualFold(strings.ReplaceAll(text, "-", ""), string(policy)) {
			return policy, nil
		}
	}
	return "", fmt.Errorf("--eviction-policy is %q: it must be AfterGracePeriod or Never", text)
}

// applyTo changes what was asked for in a target of the workspace at path.
func (r syncRequest) applyTo(target *v1alpha1.SyncTarget, path string) {
	for key, value := range r.labels {
		metav1.SetMetaDataLabel(&target.ObjectMeta, key, value)
	}
	if r.evictionPolicy != "" {
		target.Spec.EvictionPolicy = r.evictionPolicy
	}
	wanted := r.exports
	// Someone who took the own export off a target does not get it back with a new kubeconfig.
	if target.UID == "" || len(r.resources) > 0 {
		wanted = append([]v1alpha1.APIExportReference{{Export: v1alpha1.KubernetesExportName}}, wanted...)
	}
	relative := func(ref v1alpha1.APIExportReference) v1alpha1.APIExportReference {
		if ref.Path == path {
			ref.Path = ""
		}
		return ref
	}
	for _, ref := range wanted {
		if !slices.ContainsFunc(target.Spec.SupportedAPIExports, func(has v1alpha1.APIExportReference) bool { return relative(has) == relative(ref) }) {
			target.Spec.SupportedAPIExports = append(target.Spec.SupportedAPIExports, relative(ref))
		}
	}
}
