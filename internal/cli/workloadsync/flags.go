package workloadsync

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
	"github.com/holdfast-dev/holdfast/internal/cli/display"
	"github.com/holdfast-dev/holdfast/internal/cli/flaglist"
	"github.com/holdfast-dev/holdfast/internal/cli/session"
	"github.com/holdfast-dev/holdfast/internal/kube/kubeconfig"
)

// syncFlags are the flags of `workload sync`.
type syncFlags struct {
	kubeconfig, context, evictionPolicy string
	resources, apiExports, labels       []string
	timeout                             time.Duration
	switchConnection, allowOtherCluster bool
	agent                               agentFlags
}

func (f *syncFlags) add(flags *pflag.FlagSet) {
	flags.StringVar(&f.kubeconfig, "target-kubeconfig", "", "Kubeconfig by which the operator reaches the target, in place of an agent")
	flags.StringVar(&f.context, "target-context", "", "Context of the target's kubeconfig (default: its current one)")
	flags.BoolVar(&f.allowOtherCluster, "allow-other-cluster", false, "Store a kubeconfig that leads to another cluster than the target is tied to")
	flags.BoolVar(&f.switchConnection, "switch-connection", false, "Let an agent take the place of the target's kubeconfig, or the reverse")
	flags.StringArrayVar(&f.resources, "resources", nil, "Resources to add to the workspace's kubernetes export, named as for kubectl get")
	flags.StringArrayVar(&f.apiExports, "apiexports", nil, "Further exports that the target supports, each as NAME or PATH:NAME")
	flags.StringArrayVar(&f.labels, "labels", nil, "Labels to set on the SyncTarget, each as KEY=VALUE")
	flags.StringVar(&f.evictionPolicy, "eviction-policy", "", "AfterGracePeriod, as a new target has, or Never")
	flags.DurationVar(&f.timeout, "timeout", 15*time.Second, "How long to wait for the target to be ready; 0 does not wait, and is the default with -o")
	f.agent.add(flags)
	addKCPFlags(flags)
}

// syncRequest is what the flags ask for. What is zero was not asked for.
type syncRequest struct {
	name string
	// Either agent or kubeconfig is set.
	agent          *agentRequest
	kubeconfig     kubeconfig.Flat
	resources      []string
	exports        []v1alpha1.APIExportReference
	labels         map[string]string
	evictionPolicy v1alpha1.EvictionPolicy
	timeout        time.Duration

	switchConnection, allowOtherCluster bool
}

// checkConnectionFlags makes sure that the flags are all for an agent, or all for a kubeconfig.
func (f *syncFlags) checkConnectionFlags(flags *pflag.FlagSet) error {
	chosen, foreign := "-o", []string{"target-kubeconfig", "target-context", "allow-other-cluster"}
	switch {
	case f.kubeconfig != "":
		chosen, foreign = "--target-kubeconfig", []string{"output-file", "syncer-image", "agent-namespace", "replicas", "rotate-token"}
	case f.agent.output == "":
		return errors.New("give -o FILE for the manifest of an agent that dials the hub, or --target-kubeconfig FILE for the operator to dial the cluster")
	}
	if i := slices.IndexFunc(foreign, flags.Changed); i >= 0 {
		return fmt.Errorf("--%s cannot be given with %s: a target has either an agent or a kubeconfig", foreign[i], chosen)
	}
	return nil
}

func (f *syncFlags) parse(flags *pflag.FlagSet, name string) (request syncRequest, err error) {
	if err := f.checkConnectionFlags(flags); err != nil {
		return request, err
	}
	if f.timeout < 0 {
		return request, session.ErrNegativeTimeout
	}
	if faults := validation.IsDNS1123Subdomain(name); len(faults) > 0 {
		return request, fmt.Errorf("%q cannot be a target's name: %s", name, faults[0])
	}
	request = syncRequest{
		name: name, resources: flaglist.Items(f.resources), timeout: f.timeout,
		switchConnection: f.switchConnection, allowOtherCluster: f.allowOtherCluster,
	}
	if request.exports, err = flaglist.Exports(flaglist.Items(f.apiExports)); err != nil {
		return request, err
	}
	if request.labels, err = parseLabels(flaglist.Items(f.labels)); err != nil {
		return request, err
	}
	if flags.Changed("eviction-policy") {
		if request.evictionPolicy, err = parseEvictionPolicy(f.evictionPolicy); err != nil {
			return request, err
		}
	}
	if f.kubeconfig == "" {
		// An agent cannot connect before the user has applied its manifest.
		if !flags.Changed("timeout") {
			request.timeout = 0
		} else if f.timeout > 0 && isStream(f.agent.output) {
			return request, fmt.Errorf("--timeout cannot be given with -o %s: whatever reads the manifest would wait as well", f.agent.output)
		}
		request.agent, err = f.agent.parse(flags)
		return request, err
	}
	request.kubeconfig, err = kubeconfig.Flatten(f.kubeconfig, f.context)
	if unclear, ok := errors.AsType[*kubeconfig.ContextError](err); ok {
		err = fmt.Errorf("%w; give --target-context one of %s", err, display.Sorted(unclear.Contexts))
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
	// The workspace's own export is added only to a new target, or with --resources. A user
	// may have removed it, and a rerun that only changes the kubeconfig must not undo that.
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
