package localhub

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"sync/atomic"
	"time"

	"github.com/holdfast-dev/holdfast/internal/local/child"
)

const (
	// startTimeout allows for several clusters starting at once on a busy laptop.
	startTimeout = 3 * time.Minute
	stopGrace    = 10 * time.Second
	pollInterval = 100 * time.Millisecond
	probeTimeout = 5 * time.Second
)

// program is one running child of a cluster.
type program struct {
	*child.Process
	title, log string
	grace      time.Duration
	stopping   atomic.Bool
}

// run starts a program and adds it to group.
func (c *Cluster) run(group *[]*program, name string, args ...string) error {
	path, err := c.config.Assets.Find(name)
	if err != nil {
		return err
	}
	p := &program{title: name + " of " + c.config.Name, grace: stopGrace}
	if c.config.Durability == Disposable && name != Etcd {
		p.grace = 0
	}
	log := c.config.Log
	if log == nil {
		if log, err = OpenLog(c.path("logs/" + name + ".log")); err != nil {
			return err
		}
		defer func() { _ = log.Close() }() // The child has its own descriptor.
	}
	p.log = log.Name()

	cmd := exec.Command(path, args...)
	cmd.Stdout, cmd.Stderr = log, log
	// The user's own ETCD_* variables and ~/.kwok must not configure a child.
	cmd.Env = []string{"HOME=" + c.config.Dir, "PATH=" + os.Getenv("PATH"), "GOGC=" + os.Getenv("GOGC")}
	if p.Process, err = child.Start(cmd); err != nil {
		return err
	}
	*group = append(*group, p)
	go func() {
		<-p.Done()
		if !p.stopping.Load() && c.config.OnExit != nil {
			c.config.OnExit(p.exitError())
		}
	}()
	return nil
}

// Logs says where the programs' output goes.
func (c *Cluster) Logs() string {
	if c.config.Log != nil {
		return c.config.Log.Name()
	}
	return c.path("logs")
}

func (p *program) stop() {
	p.stopping.Store(true)
	p.Stop(p.grace)
}

func (p *program) exitError() error {
	return fmt.Errorf("%s stopped (%s): see %s", p.title, p.State(), p.log)
}

// await polls until probe succeeds, and gives up as soon as a program has ended.
func (c *Cluster) await(ctx context.Context, what string, probe func(context.Context) error) error {
	ctx, cancel := context.WithTimeout(ctx, startTimeout)
	defer cancel()
	for {
		probeCtx, cancelProbe := context.WithTimeout(ctx, probeTimeout)
		err := probe(probeCtx)
		cancelProbe()
		if err == nil {
			return nil
		}
		for _, p := range slices.Concat(c.servers, c.controllers) {
			select {
			case <-p.Done():
				return p.exitError()
			default:
			}
		}
		select {
		case <-ctx.Done():
			return fmt.Errorf("waiting for %s of %s, whose logs are in %s: %w", what, c.config.Name, c.Logs(), err)
		case <-time.After(pollInterval):
		}
	}
}
