// Chaos runs Holdfast on real API servers under constant edits and seeded
// faults, and fails on any wrongful delete, broken promise, lost update or stuck object.
//
// It judges by what it did itself and by what it sees on the clusters, past every
// link. The run is cut into rounds, each of which must settle before the next:
// otherwise a later edit would hide a lost update, and an old drain would excuse
// any delete.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"time"

	"github.com/go-logr/logr"
	"k8s.io/klog/v2"
	"sigs.k8s.io/controller-runtime/pkg/log"
	"sigs.k8s.io/controller-runtime/pkg/manager/signals"

	"github.com/holdfast-dev/holdfast/test/envtest"
)

// options are the command's flags.
type options struct {
	seed                    uint64
	objects, faults, rounds int
	settle                  time.Duration
	binary, hub             string
	replicas                int
}

func main() {
	var o options
	flag.Uint64Var(&o.seed, "seed", 0, "Seed of the faults and the edits; 0 picks one")
	flag.IntVar(&o.objects, "objects", 600, "Number of originals")
	flag.IntVar(&o.faults, "faults", 210, "Number of faults, over all rounds")
	flag.IntVar(&o.rounds, "rounds", 6, "Number of rounds")
	flag.DurationVar(&o.settle, "settle", 2*time.Minute, "How long a round may take to settle once its faults have stopped")
	flag.StringVar(&o.binary, "binary", "bin/holdfast", "The holdfast program")
	flag.StringVar(&o.hub, "hub", string(envtest.ControlPlaneHub), "Kind of hub: control-plane or cluster")
	flag.IntVar(&o.replicas, "replicas", 1, "Number of the operator's replicas")
	flag.Parse()

	log.SetLogger(logr.Discard())
	klog.SetLogger(logr.Discard())
	if err := chaos(signals.SetupSignalHandler(), o); err != nil {
		fmt.Fprintln(os.Stderr, "chaos:", err)
		os.Exit(1)
	}
}

func (o options) validate() error {
	switch least := len(applications) * len(kindCycle); {
	case flag.NArg() > 0:
		return fmt.Errorf("unexpected argument %q", flag.Arg(0))
	case o.rounds < 1 || o.settle <= 0 || o.replicas < 1:
		return errors.New("-rounds, -replicas and -settle must be more than 0")
	case !envtest.HubKind(o.hub).Known():
		return fmt.Errorf("-hub is %q: it must be %s or %s", o.hub, envtest.ControlPlaneHub, envtest.ClusterHub)
	case o.objects < least:
		return fmt.Errorf("-objects must be at least %d, for every namespace to have every kind", least)
	case o.faults < o.rounds*maxSetPieces:
		return fmt.Errorf("-faults must be at least %d for each round", maxSetPieces)
	}
	return nil
}

func chaos(ctx context.Context, o options) error {
	if err := o.validate(); err != nil {
		return err
	}
	for o.seed == 0 {
		o.seed = uint64(rand.Uint32())
	}
	dir, err := os.MkdirTemp("", "holdfast-chaos-")
	if err != nil {
		return err
	}
	fmt.Printf("seed %d: a %s hub, %d replica(s), %d targets, %d objects, %d faults in %d rounds\n", o.seed, o.hub, o.replicas, len(targetNames), o.objects, o.faults, o.rounds)

	r := &run{options: o, truth: newTruth(), report: newReport()}
	err = r.execute(ctx, dir)
	r.report.print(os.Stdout, o.seed)
	if err = errors.Join(err, r.report.failure()); err != nil {
		return fmt.Errorf("%w\nThe logs are in %s", err, dir)
	}
	return os.RemoveAll(dir)
}
