package cli

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"
	"time"

	"k8s.io/client-go/discovery"
	clientgoscheme "k8s.io/client-go/kubernetes/scheme"
	"k8s.io/client-go/rest"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
	"github.com/holdfast-dev/holdfast/internal/cli/resourcename"
	"github.com/holdfast-dev/holdfast/internal/decide/translate"
)

// discoveryTimeout is how long a target that drops packets holds the command up.
const discoveryTimeout = 10 * time.Second

// discover fails only if the server lists nothing. One broken aggregated API is commonplace.
func discover(ctx context.Context, config *rest.Config) (*resourcename.Discovery, error) {
	config = rest.CopyConfig(config)
	config.QPS, config.WarningHandler = -1, rest.NoWarnings{}
	server, err := discovery.NewDiscoveryClientForConfig(config)
	if err != nil {
		return nil, err
	}
	_, lists, err := discovery.ServerGroupsAndResourcesWithContext(ctx, server)
	failed, partly := discovery.GroupDiscoveryFailedErrorGroups(err)
	if err != nil && !partly {
		return nil, err
	}
	if len(lists) == 0 {
		return nil, errors.New("it lists no APIs")
	}
	found := &resourcename.Discovery{Lists: lists}
	for groupVersion := range failed {
		found.FailedGroups = appendMissing(found.FailedGroups, groupVersion.Group)
	}
	slices.Sort(found.FailedGroups)
	return found, nil
}

// resolveResources returns what --resources adds to the export, or all that is wrong with it.
func resolveResources(ctx context.Context, request syncRequest, onHub resourcename.Discovery, warnings io.Writer) ([]v1alpha1.GroupResource, error) {
	// Only its agent reaches a target that has no kubeconfig.
	var onTarget *resourcename.Discovery
	if request.kubeconfig.Config != nil {
		bounded, cancel := context.WithTimeout(ctx, discoveryTimeout)
		defer cancel()
		var err error
		if onTarget, err = discover(bounded, request.kubeconfig.Config); ctx.Err() != nil {
			return nil, ctx.Err()
		} else if err != nil {
			fmt.Fprintf(warnings, "Warning: the target's APIs cannot be read, so --resources is checked against the hub's: %v\n", err)
		}
	}
	catalog := resourcename.NewCatalog(onTarget, onHub)

	var resources []v1alpha1.GroupResource
	var errs []error
	for _, typed := range request.resources {
		match, err := catalog.Resolve(typed)
		if err != nil {
			errs = append(errs, fmt.Errorf("--resources has %q: %w", typed, err))
			continue
		}
		if kind := translate.Lookup(match.GroupResource); kind != nil && !kind.NeedsExport() {
			fmt.Fprintf(warnings, "Warning: %s go to every target and need no export, so they are not added.\n", match)
			continue
		}
		if match.Assumed {
			fmt.Fprintf(warnings, "Warning: %s could not be checked, and is taken as the plural %q in the group %q.\n", typed, match.Resource, match.Group)
		}
		resources = appendMissing(resources, match.GroupResource)
	}
	return resources, errors.Join(errs...)
}

// publishAdvice gives the command that lets the hub have the CRDs which it lacks
// and which the workspace may not install, or "" if there are none.
func publishAdvice(w *v1alpha1.Workspace, resources []v1alpha1.GroupResource, onHub resourcename.Discovery, kubectl string) string {
	var names, groups []string
	for _, r := range resources {
		if !clientgoscheme.Scheme.IsGroupRegistered(r.Group) && !w.Publishes(r.Group) && !onHub.Serves(r) {
			names, groups = append(names, r.String()), appendMissing(groups, r.Group)
		}
	}
	if len(groups) == 0 {
		return ""
	}
	// A list of strings always encodes.
	list, _ := json.Marshal(slices.Concat(w.Spec.PublishAPIGroups, groups))
	return fmt.Sprintf("The hub has no CRD for %s, and workspace %s may not install one. To allow that, run:\n"+
		"  %s patch workspaces.%s %s --type=merge -p %s\n",
		abridge(names), w.Spec.Path, kubectl, v1alpha1.GroupName, w.Name, shellWord(fmt.Sprintf(`{"spec":{"publishAPIGroups":%s}}`, list)))
}

// kubectl returns the start of a command that reaches the same hub. It repeats no credentials.
func (c connection) kubectl() string {
	command := "kubectl"
	for _, flag := range [][2]string{
		{"kubeconfig", *c.flags.KubeConfig}, {"context", *c.flags.Context}, {"cluster", *c.flags.ClusterName},
		{"server", *c.flags.APIServer}, {"user", *c.flags.AuthInfoName},
	} {
		if name, value := flag[0], flag[1]; value != "" {
			command += " --" + name + "=" + shellWord(value)
		}
	}
	return command
}

var plainWord = regexp.MustCompile(`^[-\w./:@]+$`)

func shellWord(text string) string {
	if plainWord.MatchString(text) {
		return text
	}
	return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'"
}
