// Package standalone is what `holdfast start` runs: a persistent hub, its
// operator, and demo targets, all from one data folder.
package standalone

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"sync"

	"github.com/go-logr/logr"
	"golang.org/x/sync/errgroup"

	"github.com/holdfast-dev/holdfast/internal/install"
	"github.com/holdfast-dev/holdfast/internal/localhub"
	"github.com/holdfast-dev/holdfast/internal/operator"
)

// Options describe a standalone hub.
type Options struct {
	Folder           Folder
	Assets           localhub.Assets
	DemoTargets      int
	ExternalHostname string
	ExternalEtcd     localhub.ExternalEtcd
	// Operator's webhooks get a port that the folder keeps, unless they have an address.
	Operator operator.Options
	// NewLogger makes the operator's logger over its log file.
	NewLogger func(io.Writer) logr.Logger
	// OnStarting is called once nothing is known to stand in the way, OnReady
	// when all runs, and OnStopping when ctx has ended.
	OnStarting, OnStopping func()
	OnReady                func(hubURL string, demoTargets []string)
}

// stack is everything that one Run starts.
type stack struct {
	Options
	hub     *localhub.Cluster
	targets []*demoTarget
	// fail ends the run with an error.
	fail context.CancelCauseFunc
	// background holds the operator and the links' switches.
	background sync.WaitGroup
}

// Run runs until ctx ends or a part fails, and has stopped all parts when it returns.
func Run(ctx context.Context, options Options) error {
	// Children get these paths, and a log's path must mean something in an error.
	dir, err := filepath.Abs(string(options.Folder))
	if err != nil {
		return fmt.Errorf("finding the data folder: %w", err)
	}
	options.Folder = Folder(dir)
	lock, err := options.Folder.acquire(options.etcdKind())
	if err != nil {
		return err
	}
	defer func() { _ = lock.Close() }() // The process's end releases it too.

	running, fail := context.WithCancelCause(ctx)
	defer fail(nil)
	s := &stack{Options: options, fail: fail}
	if err := s.open(); err != nil {
		return err
	}
	log, err := localhub.OpenLog(s.Folder.operatorLog())
	if err != nil {
		return err
	}
	defer func() { _ = log.Close() }() // Nothing is buffered.

	s.OnStarting()
	if err := s.start(logr.NewContext(running, s.NewLogger(log))); err != nil {
		fail(err)
	}
	<-running.Done()
	if err = context.Cause(running); ctx.Err() != nil {
		err = nil
		s.OnStopping()
	}
	s.stop()
	return err
}

func (o Options) etcdKind() etcdKind {
	if len(o.ExternalEtcd.Servers) > 0 {
		return etcdExternal
	}
	return etcdOwn
}

// open finds every program and claims every port before anything starts.
func (s *stack) open() (err error) {
	if s.hub, err = localhub.Open(localhub.Config{
		Name:             "hub",
		Dir:              s.Folder.path("hub"),
		Assets:           s.Assets,
		Role:             localhub.RoleHub,
		Controllers:      localhub.Housekeeping,
		ExternalHostname: s.ExternalHostname,
		ExternalEtcd:     s.ExternalEtcd,
		OnExit:           s.fail,
	}); err != nil {
		return err
	}
	if s.Operator.Webhooks.BindAddress == "" {
		if s.Operator.Webhooks.BindAddress, err = s.hub.ClaimAddress("webhooks"); err != nil {
			return err
		}
	}
	kubeletAddress, err := s.hub.ClaimAddress("kubelet")
	if err != nil {
		return err
	}
	s.Operator.Kubelet = s.hub.KubeletOptions(kubeletAddress)
	if err := s.addressAgents(); err != nil {
		return err
	}
	for i := range s.DemoTargets {
		target, err := s.openDemoTarget(demoTargetName(i))
		if err != nil {
			return err
		}
		s.targets = append(s.targets, target)
	}
	return nil
}

func (s *stack) start(ctx context.Context) error {
	servers, serversCtx := errgroup.WithContext(ctx)
	servers.Go(func() error { return s.startHub(serversCtx) })
	for _, target := range s.targets {
		servers.Go(func() error { return target.start(serversCtx) })
	}
	// The operator comes last, so that a restart is not an outage of the targets.
	if err := servers.Wait(); err != nil {
		return err
	}
	if err := s.startOperator(ctx); err != nil {
		return err
	}
	var names []string
	for _, target := range s.targets {
		if err := target.join(ctx, s.hub.AdminConfig()); err != nil {
			return fmt.Errorf("joining %s to the hub: %w", target.name, err)
		}
		s.background.Go(func() { s.fail(target.followSwitch(ctx)) })
		names = append(names, target.name)
	}
	s.OnReady(s.hub.URL(), names)
	return nil
}

func (s *stack) startHub(ctx context.Context) error {
	if err := s.hub.StartAPI(ctx); err != nil {
		return err
	}
	if err := errors.Join(s.Folder.writeFormat(s.etcdKind()), s.hub.WriteAdminKubeconfig(s.Folder.AdminKubeconfig())); err != nil {
		return err
	}
	// The garbage collector looks for new kinds only every 30 seconds, so the
	// CRDs come before it.
	if err := install.Apply(ctx, s.hub.AdminConfig()); err != nil {
		return err
	}
	return s.hub.StartControllers(ctx)
}

// startOperator runs the operator under its own ServiceAccount, and waits until it is ready.
func (s *stack) startOperator(ctx context.Context) error {
	config := s.hub.AdminConfig()
	token, err := install.OperatorToken(ctx, config)
	if err != nil {
		return err
	}
	config.BearerToken = token

	s.Operator.InCluster.HubURL = cmp.Or(s.Operator.InCluster.HubURL, s.hub.URL())
	ready := make(chan struct{})
	s.Operator.OnReady = func() { close(ready) }
	s.background.Go(func() {
		err := operator.Run(ctx, config, s.Operator)
		if err == nil {
			err = errors.New("it gave no reason")
		}
		s.fail(fmt.Errorf("the operator stopped (%w): see %s", err, s.Folder.operatorLog()))
	})
	select {
	case <-ready:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

// stop lets the operator finish while it still has its hub and targets.
func (s *stack) stop() {
	s.background.Wait()
	var stopping sync.WaitGroup
	stopping.Go(s.hub.Stop)
	for _, target := range s.targets {
		stopping.Go(target.stop)
	}
	stopping.Wait()
}
