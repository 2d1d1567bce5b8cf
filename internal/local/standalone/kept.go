package standalone

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"slices"

	"github.com/holdfast-dev/holdfast/internal/local/localhub"
)

const keptFile = "flags.json"

// The flags that a data folder keeps. Pods, agents and kubeconfigs hold the addresses, so one
// that fell back to its default would cut them off, and roll out every workload. The data may have outgrown the default quota.
const (
	hostnameFlag  = "external-hostname"
	hubURLFlag    = "hub-url"
	agentURLFlag  = "agent-url"
	agentBindFlag = "agent-bind-address"
	quotaFlag     = "etcd-quota"
)

// keptFlags has the values of kept flags, by name. It holds what the user gave and never
// a default, so that a default goes on following the flags from which it is derived.
type keptFlags map[string]string

// keptFields returns, by its flag, each option that the folder keeps.
func (o *Options) keptFields() map[string]*string {
	return map[string]*string{
		hostnameFlag:  &o.ExternalHostname,
		hubURLFlag:    &o.Operator.InCluster.HubURL,
		agentURLFlag:  &o.Operator.Agents.URL,
		agentBindFlag: &o.Operator.Agents.BindAddress,
		quotaFlag:     (*string)(&o.EtcdQuota),
	}
}

// inherit fills in the flags that were not given. It returns those that it
// filled in, as a user would type them, and all that is to be kept from now on.
func (o *Options) inherit(kept keptFlags) (inherited []string, next keptFlags) {
	next = keptFlags{}
	fields := o.keptFields()
	for _, flag := range slices.Sorted(maps.Keys(fields)) {
		field := fields[flag]
		if !o.Given(flag) && kept[flag] != "" {
			*field = kept[flag]
			inherited = append(inherited, "--"+flag+"="+*field)
		}
		if *field != "" {
			next[flag] = *field
		}
	}
	return inherited, next
}

// loadKept returns the flags that the folder keeps. A folder that lacks their file gets it now,
// because this start overwrites the traces from which they are recovered, even if it then fails.
func (s *stack) loadKept(ctx context.Context) (kept keptFlags, err error) {
	path := s.Folder.path(keptFile)
	content, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		if kept, err = s.recoverKept(ctx); err != nil {
			return nil, fmt.Errorf("finding the addresses that the hub had: %w", err)
		}
		return kept, s.Folder.writeKept(kept)
	}
	if err == nil {
		err = json.Unmarshal(content, &kept)
	}
	if err != nil {
		return nil, fmt.Errorf("reading %s: %w", path, err)
	}
	return kept, nil
}

func (f Folder) writeKept(kept keptFlags) error {
	content, err := json.MarshalIndent(kept, "", "  ")
	if err != nil {
		return err
	}
	return localhub.WriteFile(f.path(keptFile), append(content, '\n'))
}
