// Package standalone is what `holdfast start` runs: a persistent hub, its
// operator, and demo targets, all from one data folder.
package standalone

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"sync"

	"github.com/go-logr/logr"
	"golang.org/x/sync/errgroup"

	"github.com/holdfast-dev/holdfast/internal/decide/support"
	"github.com/holdfast-dev/holdfast/internal/local/install"
	"github.com/holdfast-dev/holdfast/internal/local/localhub"
	"github.com/holdfast-dev/holdfast/internal/operator"
)

// Options describe a standalone hub.
type Options struct {
	Folder           Folder
	Assets           localhub.Assets
	DemoTargets      int
	ExternalHostname string
	ExternalEtcd     localhub.ExternalEtcd
	// EtcdQuota is that of each etcd in the folder.
	EtcdQuota Quota
	// HubPort is the API server's, unless it is 0.
	HubPort int
	// KubeletIP is where the operator serves logs and exec. Empty means loopback.
	KubeletIP string
	// Log, if set, takes every log in place of files in the folder.
	Log *os.File
	// Secrets are kept in the cluster whose pod this is.
	Secrets Secrets
	// Operator's webhooks get a port that the folder keeps, unless they have an address.
	Operator operator.Options
	// Given reports whether the user gave a flag. The folder supplies those that it keeps, and that were not.
	Given func(flag string) bool
	// NewLogger makes the operator's logger over its log file.
	NewLogger func(io.Writer) logr.Logger
	// OnStarting is called once the folder, programs and ports have been checked, with the flags that
	// the folder supplied. OnReady is called when everything runs, and OnStopping when ctx has ended.
	OnStarting func(inherited []string)
	OnReady    func(hub *localhub.Cluster, demoTargets []string)
	OnStopping func()
	// OnNotice is told when an etcd runs short of space, and when that is over.
	OnNotice func(message string)
}

// stack is everything that one Run starts.
type stack struct {
	Options
	hub     *localhub.Cluster
	targets []*demoTarget
	host    *hostCluster
	// inherited are the flags that the folder supplied, and toKeep those that it keeps if this start succeeds.
	inherited []string
	toKeep    keptFlags
	// etcdQuota is EtcdQuota in bytes.
	etcdQuota int64
	// newCredentials names the credentials that this start made because their Secret lacked them.
	newCredentials []string
	// operatorLog says where the operator's log goes.
	operatorLog string
	// fail ends the run with an error.
	fail context.CancelCauseFunc
	// background waits for the goroutines of the operator, keepEtcds, followSwitch and offerKubeconfig.
	background sync.WaitGroup
}

// Run runs until ctx ends or a part fails, and has stopped all parts when it returns.
func Run(ctx context.Context, options Options) error {
	// The folder is made absolute, since child processes are given paths in it and errors name them.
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
	if err := s.open(ctx); err != nil {
		if ctx.Err() != nil {
			return nil
		}
		return err
	}
	log := s.Log
	if log == nil {
		if log, err = localhub.OpenLog(s.Folder.operatorLog()); err != nil {
			return err
		}
		defer func() { _ = log.Close() }() // Nothing is buffered.
	}
	s.operatorLog = log.Name()

	s.OnStarting(s.inherited)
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

// open finds every program and claims every port before the hub starts.
func (s *stack) open(ctx context.Context) (err error) {
	if s.Secrets != (Secrets{}) {
		if s.host, err = findHost(); err != nil {
			return err
		}
	}
	kept, err := s.loadKept(ctx)
	if err != nil {
		return err
	}
	s.inherited, s.toKeep = s.inherit(kept)
	if s.etcdQuota, err = s.EtcdQuota.Bytes(); err != nil {
		return err
	}
	if s.Secrets.Credentials == "" {
		err = s.openHub()
	} else {
		s.newCredentials, err = s.host.shareCredentials(ctx, s.Secrets.Credentials, s.Folder.path("hub", "pki"), s.openHub)
	}
	if err != nil {
		return err
	}
	if err := s.addressOperator(); err != nil {
		return err
	}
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

func (s *stack) openHub() (err error) {
	s.hub, err = localhub.Open(localhub.Config{
		Name:             "hub",
		Dir:              s.Folder.path("hub"),
		Assets:           s.Assets,
		Role:             localhub.RoleHub,
		Controllers:      localhub.Housekeeping,
		ExternalHostname: s.ExternalHostname,
		Aliases:          s.aliases(),
		APIPort:          s.HubPort,
		KubeletIP:        s.KubeletIP,
		ExternalEtcd:     s.ExternalEtcd,
		EtcdQuota:        s.etcdQuota,
		LeaderElect:      s.Operator.LeaderElect && s.Secrets.Credentials != "",
		Log:              s.Log,
		OnExit:           s.fail,
	})
	return err
}

func (s *stack) start(ctx context.Context) error {
	if len(s.newCredentials) > 0 {
		logr.FromContextOrDiscard(ctx).Info("Filled in the hub's credentials. Unless the hub is new, restart the other replicas and take the kubeconfig again",
			"secret", s.Secrets.Credentials, "keys", s.newCredentials)
	}
	servers, serversCtx := errgroup.WithContext(ctx)
	servers.Go(func() error { return s.startHub(serversCtx) })
	for _, target := range s.targets {
		servers.Go(func() error { return target.start(serversCtx) })
	}
	// The operator comes last, so that a restart is not an outage of the targets.
	if err := servers.Wait(); err != nil {
		return err
	}
	s.keepEtcds(ctx)
	if err := s.offerKubeconfig(ctx); err != nil {
		return err
	}
	if err := s.startOperator(ctx); err != nil {
		return err
	}
	// An address on which the operator could not start must not be the next start's too.
	if err := s.Folder.writeKept(s.toKeep); err != nil {
		return err
	}
	var names []string
	for _, target := range s.targets {
		if err := target.join(ctx, install.AsOperator(s.hub.AdminConfig())); err != nil {
			return fmt.Errorf("joining %s to the hub: %w", target.name, err)
		}
		s.background.Go(func() { s.fail(target.followSwitch(ctx)) })
		names = append(names, target.name)
	}
	s.OnReady(s.hub, names)
	return nil
}

func (s *stack) startHub(ctx context.Context) error {
	if err := s.hub.StartAPI(ctx); err != nil {
		return err
	}
	if err := errors.Join(s.Folder.writeFormat(s.etcdKind()), s.hub.WriteAdminKubeconfig(s.Folder.AdminKubeconfig())); err != nil {
		return err
	}
	version, err := s.hub.Version(ctx)
	if err != nil {
		return err
	}
	if err := support.CheckHub(version); err != nil {
		return fmt.Errorf("%w: give --assets-dir a folder with a newer %s", err, localhub.APIServer)
	}
	// The garbage collector looks for new kinds only every 30 seconds, so the
	// CRDs come before it.
	if err := install.Apply(ctx, install.AsOperator(s.hub.AdminConfig())); err != nil {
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
	s.Operator.Reach = reachOf(s.hub.URL(), s.targets)
	if s.Operator.InCluster.Audience.Simulated, err = clusterIDs(ctx, s.targets); err != nil {
		return err
	}

	ready := make(chan struct{})
	s.Operator.OnReady = func() { close(ready) }
	s.background.Go(func() {
		err := operator.Run(ctx, config, s.Operator)
		if err == nil {
			err = errors.New("it gave no reason")
		}
		s.fail(fmt.Errorf("the operator stopped (%w): see %s", err, s.operatorLog))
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
