package envtest

import (
	"context"
	"errors"
	"syscall"

	"github.com/holdfast-dev/holdfast/internal/local/child"
	"github.com/holdfast-dev/holdfast/internal/local/install"
	"github.com/holdfast-dev/holdfast/internal/local/localhub"
)

// Replica is one of several operator processes.
type Replica struct {
	// Link carries the replica's requests to the hub, and no others.
	Link *Link

	run     *runningOperator
	process *child.Process
	// addresses holds where the replica listens, by the balancer in front of that.
	addresses    map[*balancer]string
	agentAddress string
}

// replicaSet is an environment's replicas, and the balancers that have the sole operator's addresses meanwhile.
type replicaSet struct {
	all []*Replica
	// balancers are keyed by the flag that says where a replica listens.
	balancers map[string]*balancer
}

// StartReplica starts one more operator process, and waits until it is ready.
// It needs OperatorOptions.Binary, and the sole operator stopped.
func (e *Environment) StartReplica(ctx context.Context) (*Replica, error) {
	if e.running != nil || e.Operator.Binary == "" {
		return nil, errors.New("replicas need OperatorOptions.Binary, and the sole operator stopped")
	}
	token, err := install.OperatorToken(ctx, e.Hub.Config)
	if err != nil {
		return nil, err
	}
	r := &Replica{run: &runningOperator{ready: make(chan struct{}), done: make(chan struct{})}, addresses: map[*balancer]string{}}
	if r.Link, err = e.Hub.NewLink(); err != nil {
		return nil, err
	}
	flags := []string{"--leader-elect", "--webhook-url=https://" + e.webhookAddress}
	for flag, front := range map[string]string{
		"--webhook-bind-address": e.webhookAddress, "--agent-bind-address": e.agentAddress, "--kubelet-bind-address": e.kubeletAddress,
	} {
		b, err := e.replicas.balancer(flag, front)
		if err != nil {
			return nil, err
		}
		if r.addresses[b], err = localhub.FreeAddress(); err != nil {
			return nil, err
		}
		flags = append(flags, flag+"="+r.addresses[b])
	}
	r.agentAddress = r.addresses[e.replicas.balancers["--agent-bind-address"]]
	if r.process, err = e.runAsChild(r.run, r.Link, token, flags...); err != nil {
		return nil, err
	}
	e.replicas.all = append(e.replicas.all, r)
	r.serve()
	return r, r.run.await(ctx, r.run.end)
}

func (s *replicaSet) balancer(flag, front string) (*balancer, error) {
	if s.balancers == nil {
		s.balancers = map[string]*balancer{}
	}
	if b := s.balancers[flag]; b != nil {
		return b, nil
	}
	b, err := startBalancer(front)
	if err == nil {
		s.balancers[flag] = b
	}
	return b, err
}

// StopReplicas stops every replica, after which the sole operator can be started again.
func (e *Environment) StopReplicas() error {
	var errs []error
	for _, r := range e.replicas.all {
		errs = append(errs, r.Stop())
	}
	for _, b := range e.replicas.balancers {
		b.stop()
	}
	e.replicas = replicaSet{}
	return errors.Join(errs...)
}

func (r *Replica) serve() {
	for b, address := range r.addresses {
		b.add(address)
	}
}

func (r *Replica) withdraw() {
	for b, address := range r.addresses {
		b.remove(address)
	}
}

// Stop ends the replica with SIGTERM, and waits. It fails if the replica had ended by itself.
func (r *Replica) Stop() error {
	r.withdraw()
	_ = r.process.Signal(syscall.SIGCONT) // Fails only if it has ended already.
	return r.run.end()
}

// Kill ends the replica with SIGKILL, and waits.
func (r *Replica) Kill() error {
	r.run.stop = r.run.kill
	return r.Stop()
}

// Freeze stops the process with SIGSTOP. Its connections stay open, but like a
// Pod that fails its probes, it is sent no new ones.
func (r *Replica) Freeze() error {
	r.withdraw()
	return r.process.Signal(syscall.SIGSTOP)
}

// Resume undoes Freeze.
func (r *Replica) Resume() error {
	r.serve()
	return r.process.Signal(syscall.SIGCONT)
}
