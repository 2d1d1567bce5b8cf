package envtest

import (
	"bufio"
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"sync/atomic"
	"time"

	"github.com/go-logr/logr"

	"github.com/holdfast-dev/holdfast/internal/connect/gateway"
	"github.com/holdfast-dev/holdfast/internal/engine/mirrors"
	"github.com/holdfast-dev/holdfast/internal/hub/hubtoken"
	"github.com/holdfast-dev/holdfast/internal/kube/timing"
	"github.com/holdfast-dev/holdfast/internal/local/child"
	"github.com/holdfast-dev/holdfast/internal/local/install"
	"github.com/holdfast-dev/holdfast/internal/local/localhub"
	"github.com/holdfast-dev/holdfast/internal/operator"
	"github.com/holdfast-dev/holdfast/internal/serve/admission"
)

const (
	operatorStartTimeout = 2 * time.Minute
	operatorStopTimeout  = 45 * time.Second
)

// Timings are the operator's waits that no flag sets.
type Timings = timing.Timings

// DefaultTimings returns the timings that users get, for a test to shorten.
func DefaultTimings() Timings { return timing.Default() }

// OperatorOptions configure the operator.
type OperatorOptions struct {
	// WithdrawDelay is how long copies stay after their Placement lets go of them.
	WithdrawDelay time.Duration
	// HubKind is the operator's --hub-kind. By default it finds out for itself.
	HubKind HubKind
	// HubID gives a rebuilt hub its old id.
	HubID string
	// HubURL is where pods reach the hub. Without it they get no in-cluster config.
	HubURL string
	// HubTokenRenewal is the age at which a pod's hub token is replaced. Zero means the default.
	HubTokenRenewal time.Duration
	// UpsyncAllow lists, with commas, the resources beyond the default ones that may be mirrored.
	UpsyncAllow string
	// UpsyncMaxObjects and UpsyncWritesPerSecond are the hub's budget of mirrors. Zero means the default.
	UpsyncMaxObjects, UpsyncWritesPerSecond int
	// Verbosity is the highest level that is logged.
	Verbosity int
	// Binary, if set, is a holdfast program to run as a child, which KillOperator
	// can kill. By default the operator runs in this process.
	Binary string
	// NoAgents starts it without --agent-url.
	NoAgents bool
	// Timings replace the default ones, unless they are zero or the operator runs as a child.
	Timings Timings
}

// runningOperator is one run of the operator, in this process or as a child.
type runningOperator struct {
	ready, done chan struct{}
	// stop asks it to end. kill is nil unless it is a child.
	stop, kill func()
	stopping   atomic.Bool
	// err is set before done is closed.
	err error
}

// StartOperator starts the operator, unless it runs, and waits until it is ready.
func (e *Environment) StartOperator(ctx context.Context) error {
	if err := e.LaunchOperator(ctx); err != nil {
		return err
	}
	return e.running.await(ctx, e.StopOperator)
}

// await waits until the operator is ready. If it ends first, ended says why.
func (run *runningOperator) await(ctx context.Context, ended func() error) error {
	ctx, cancel := context.WithTimeout(ctx, operatorStartTimeout)
	defer cancel()
	select {
	case <-run.ready:
		return nil
	case <-run.done:
		return ended()
	case <-ctx.Done():
		return fmt.Errorf("waiting for the operator: %w", ctx.Err())
	}
}

// LaunchOperator is StartOperator without the wait, for a test whose faults
// keep the operator from getting ready.
func (e *Environment) LaunchOperator(ctx context.Context) error {
	if e.running != nil {
		return nil
	}
	token, err := install.OperatorToken(ctx, e.Hub.Config)
	if err != nil {
		return err
	}
	run := &runningOperator{ready: make(chan struct{}), done: make(chan struct{})}
	if e.Operator.Binary == "" {
		e.runInProcess(run, token)
	} else if _, err := e.runAsChild(run, e.OperatorLink, token); err != nil {
		return err
	}
	e.running = run
	return nil
}

// StopOperator stops the operator, if it runs, and waits. It fails if the
// operator had ended by itself, or does not end cleanly.
func (e *Environment) StopOperator() error {
	run := e.running
	if run == nil {
		return nil
	}
	e.running = nil
	return run.end()
}

func (run *runningOperator) end() error {
	run.stopping.Store(true)
	run.stop()
	select {
	case <-run.done:
		return run.err
	case <-time.After(operatorStopTimeout):
		return fmt.Errorf("the operator did not stop within %s", operatorStopTimeout)
	}
}

// KillOperator ends the operator with SIGKILL. It needs OperatorOptions.Binary.
func (e *Environment) KillOperator() error {
	if e.running == nil || e.running.kill == nil {
		return errors.New("no operator is running as a child: set OperatorOptions.Binary")
	}
	e.running.stop = e.running.kill
	return e.StopOperator()
}

func (e *Environment) agentURL() string {
	if e.Operator.NoAgents {
		return ""
	}
	return "https://" + e.agentAddress
}

func (e *Environment) runInProcess(run *runningOperator, token string) {
	config := e.OperatorLink.Config()
	config.BearerToken = token
	handler := slog.NewTextHandler(e.log, &slog.HandlerOptions{Level: slog.Level(-e.Operator.Verbosity)})
	ctx, cancel := context.WithCancel(logr.NewContext(context.Background(), logr.FromSlogHandler(handler)))
	run.stop = cancel
	options := operator.Options{
		Namespace:     install.Namespace,
		HubKind:       e.Operator.HubKind,
		HubID:         e.Operator.HubID,
		WithdrawDelay: e.Operator.WithdrawDelay,
		Timings:       e.Operator.Timings,
		InCluster:     hubtoken.Options{HubURL: e.Operator.HubURL, Renewal: e.Operator.HubTokenRenewal},
		Upsync: mirrors.Options{
			Allow:      strings.FieldsFunc(e.Operator.UpsyncAllow, func(r rune) bool { return r == ',' }),
			MaxObjects: e.Operator.UpsyncMaxObjects, WritesPerSecond: e.Operator.UpsyncWritesPerSecond,
		},
		Webhooks: admission.Options{BindAddress: e.webhookAddress},
		Kubelet:  e.Hub.local.KubeletOptions(e.kubeletAddress),
		Agents:   gateway.Options{URL: e.agentURL()},
		OnReady:  func() { close(run.ready) },
	}
	go func() {
		defer close(run.done)
		if err := operator.Run(ctx, config, options); err != nil {
			run.err = fmt.Errorf("the operator failed: %w", err)
			_, _ = fmt.Fprintln(e.log, "envtest:", run.err)
		} else if !run.stopping.Load() {
			run.err = errors.New("the operator ended by itself")
		}
	}()
}

// runAsChild starts the sole operator, unless overrides has flags that say otherwise.
func (e *Environment) runAsChild(run *runningOperator, hub *Link, token string, overrides ...string) (*child.Process, error) {
	kubeconfig, err := hub.Kubeconfig(token)
	if err != nil {
		return nil, err
	}
	path := filepath.Join(e.dir, "operator-"+rand.Text()+".kubeconfig")
	if err := localhub.WriteFile(path, kubeconfig); err != nil {
		return nil, err
	}
	output, input, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	defer func() { _ = input.Close() }() // The child has its own descriptor.

	cmd := exec.Command(e.Operator.Binary, "operator",
		"--kubeconfig="+path,
		"--hub-kind="+string(e.Operator.HubKind),
		"--hub-id="+e.Operator.HubID,
		"--hub-url="+e.Operator.HubURL,
		"--hub-token-renewal="+cmp.Or(e.Operator.HubTokenRenewal, hubtoken.DefaultRenewal).String(),
		"--upsync-allow="+e.Operator.UpsyncAllow,
		"--upsync-max-objects="+strconv.Itoa(cmp.Or(e.Operator.UpsyncMaxObjects, mirrors.DefaultMaxObjects)),
		"--upsync-writes-per-second="+strconv.Itoa(cmp.Or(e.Operator.UpsyncWritesPerSecond, mirrors.DefaultWritesPerSecond)),
		"--withdraw-delay="+e.Operator.WithdrawDelay.String(),
		"--leader-elect=false",
		"--webhook-bind-address="+e.webhookAddress,
		"--agent-url="+e.agentURL(),
		"-v="+strconv.Itoa(e.Operator.Verbosity),
	)
	cmd.Args = append(cmd.Args, e.Hub.kubeletFlags(e.kubeletAddress)...)
	cmd.Args = append(cmd.Args, overrides...)
	cmd.Stdout, cmd.Stderr = input, input
	process, err := child.Start(cmd)
	if err != nil {
		return nil, errors.Join(err, output.Close())
	}
	run.stop, run.kill = func() { process.Stop(operatorStopTimeout) }, process.Kill
	go func() {
		defer close(run.done)
		e.relayLog(output, run.ready)
		if state := process.State(); !run.stopping.Load() {
			run.err = fmt.Errorf("the operator ended by itself (%s)", state)
		}
	}()
	return process, nil
}

// relayLog copies a child's output to the log until it ends, and closes ready
// at the line that says so.
func (e *Environment) relayLog(output *os.File, ready chan<- struct{}) {
	defer func() { _ = output.Close() }()
	for reader := bufio.NewReader(output); ; {
		line, err := reader.ReadString('\n')
		_, _ = fmt.Fprint(e.log, line)
		if ready != nil && strings.Contains(line, "operator is ready") {
			close(ready)
			ready = nil
		}
		if err != nil {
			return
		}
	}
}
