package mirrors

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/spf13/pflag"

	"github.com/holdfast-dev/holdfast/internal/decide/mirror"
	"github.com/holdfast-dev/holdfast/internal/decide/workspace"
)

// The defaults of Options.
const (
	DefaultMaxObjects      = 50000
	DefaultWritesPerSecond = 100
)

// Options limit the mirrors that the hub takes. A zero number means its default.
type Options struct {
	// Allow names the resources, beyond the default ones, that a SyncTarget may ask for.
	Allow []string
	// MaxObjects and WritesPerSecond are for all targets together.
	MaxObjects, WritesPerSecond int
}

// AddFlags binds the options to flags.
func (o *Options) AddFlags(flags *pflag.FlagSet) {
	flags.StringSliceVar(&o.Allow, "upsync-allow", nil, "Resources beyond the default ones that a SyncTarget may mirror, such as leases.coordination.k8s.io")
	flags.IntVar(&o.MaxObjects, "upsync-max-objects", DefaultMaxObjects, "Most mirrors that the hub holds, of all targets together")
	flags.IntVar(&o.WritesPerSecond, "upsync-writes-per-second", DefaultWritesPerSecond, "Most writes of mirrors in a second, of all targets together")
}

// Validate checks what AddFlags has bound, as far as that does not depend on the kind of hub.
func (o Options) Validate() error {
	switch {
	case o.MaxObjects < 1:
		return errors.New("--upsync-max-objects must be at least 1; to mirror nothing, give the SyncTargets an empty spec.upsync.resources")
	case o.WritesPerSecond < 1:
		return errors.New("--upsync-writes-per-second must be at least 1")
	}
	_, err := o.policy(workspace.ControlPlaneHub.Policy())
	return err
}

func (o Options) policy(hub workspace.HubPolicy) (mirror.Policy, error) {
	policy, err := mirror.NewPolicy(hub, o.Allow)
	if err != nil {
		return policy, fmt.Errorf("--upsync-allow: %w", err)
	}
	return policy, nil
}

func (o Options) withDefaults() Options {
	o.MaxObjects, o.WritesPerSecond = cmp.Or(o.MaxObjects, DefaultMaxObjects), cmp.Or(o.WritesPerSecond, DefaultWritesPerSecond)
	return o
}
