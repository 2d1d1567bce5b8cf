package envtest

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/go-logr/logr"
	"k8s.io/client-go/rest"

	"github.com/holdfast-dev/holdfast/internal/connect/agent"
	"github.com/holdfast-dev/holdfast/internal/connect/enrol"
	"github.com/holdfast-dev/holdfast/internal/local/link"
	"github.com/holdfast-dev/holdfast/internal/local/localhub"
)

// Tunnel is the network between an agent and the operator. It has Cut, Hang,
// Restore, DropConnections, SetDelay and SetBackends.
type Tunnel = link.Relay

// Agent is an agent in this process. Its requests to its cluster pass through a
// Link, as its manifest's ServiceAccount.
type Agent struct {
	// Tunnel fails apart from the Link, whose own Cut, Hang, Restore and DropConnections include it.
	Tunnel *Tunnel
	// Dir holds the files server, ca.crt and token.
	Dir string

	*installation
	log *agentLog

	mu sync.Mutex
	// stop is nil unless it runs.
	stop func()
}

// newAgent prepares an agent with a tunnel and files of its own.
func (i *installation) newAgent() (*Agent, error) {
	address, err := localhub.FreeAddress()
	if err != nil {
		return nil, err
	}
	a := &Agent{installation: i, log: &agentLog{also: i.hub.env.log}}
	if a.Dir, err = os.MkdirTemp(i.hub.env.dir, "agent-"); err != nil {
		return nil, err
	}
	if a.Tunnel, err = link.StartRelay(address, strings.TrimPrefix(i.manifest.Server, "https://")); err != nil {
		return nil, err
	}
	i.link.attach(a)
	return a, errors.Join(
		localhub.WriteFile(filepath.Join(a.Dir, enrol.ServerKey), []byte("https://"+address)),
		localhub.WriteFile(filepath.Join(a.Dir, enrol.CAKey), i.manifest.CA),
		a.SetToken(i.manifest.Token),
	)
}

// Token returns the token of the agent's manifest.
func (a *Agent) Token() string { return a.manifest.Token }

// SetToken replaces the agent's token file, and leaves the hub as it is.
func (a *Agent) SetToken(token string) error {
	return localhub.WriteFile(filepath.Join(a.Dir, enrol.TokenKey), []byte(token))
}

// Twin prepares another replica of the agent, with a Tunnel of its own. It does not start it.
func (a *Agent) Twin() (*Agent, error) { return a.newAgent() }

// AgentAddress is where the replica itself takes agents, for a Tunnel's SetBackends.
func (r *Replica) AgentAddress() string { return r.agentAddress }

// Log returns all that the agent has logged.
func (a *Agent) Log() string { return a.log.String() }

// Start starts the agent, unless it runs. It does not wait for a tunnel.
func (a *Agent) Start() {
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.stop != nil {
		return
	}
	options := agent.Options{Cluster: rest.AnonymousClientConfig(a.link.Config()), Enrolment: agent.Enrolment{
		ServerFile: filepath.Join(a.Dir, enrol.ServerKey),
		CAFile:     filepath.Join(a.Dir, enrol.CAKey),
		TokenFile:  filepath.Join(a.Dir, enrol.TokenKey),
	}}
	options.Cluster.BearerToken = a.accountToken
	logger := logr.FromSlogHandler(slog.NewTextHandler(a.log, nil)).WithValues("agent", a.manifest.Owner.Workspace+"/"+a.manifest.Owner.Target)
	ctx, cancel := context.WithCancel(logr.NewContext(context.Background(), logger))
	done := make(chan struct{})
	a.stop = func() { cancel(); <-done }
	go func() {
		defer close(done)
		if err := agent.Run(ctx, options); err != nil {
			a.hub.env.reportCrash(fmt.Errorf("the agent in %s failed: %w", a.Dir, err))
		}
	}()
}

// Stop stops the agent, if it runs, and waits. The environment's Stop does so too.
func (a *Agent) Stop() {
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.stop != nil {
		a.stop()
		a.stop = nil
	}
}

type agentLog struct {
	also io.Writer
	mu   sync.Mutex
	text strings.Builder
}

func (l *agentLog) Write(p []byte) (int, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.text.Write(p)
	return l.also.Write(p)
}

func (l *agentLog) String() string {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.text.String()
}

func (l *Link) attach(a *Agent) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.agents = append(l.agents, a)
}

// Agents returns the agents whose requests pass through the link.
func (l *Link) Agents() []*Agent {
	l.mu.Lock()
	defer l.mu.Unlock()
	return slices.Clone(l.agents)
}

// StopAgents stops the link's agents.
func (l *Link) StopAgents() {
	for _, a := range l.Agents() {
		a.Stop()
	}
}

// Cut drops every connection and refuses new ones, until Restore. Agents lose
// their tunnels first, so that the operator meets what it would without them.
func (l *Link) Cut() {
	for _, a := range l.Agents() {
		a.Tunnel.Cut()
	}
	l.proxy.Cut()
}

// Hang makes open and new connections, and agents' tunnels, lose every byte until Restore.
func (l *Link) Hang() {
	for _, a := range l.Agents() {
		a.Tunnel.Hang()
	}
	l.proxy.Hang()
}

// DropConnections breaks the open connections, and agents' tunnels.
func (l *Link) DropConnections() {
	for _, a := range l.Agents() {
		a.Tunnel.DropConnections()
	}
	l.proxy.DropConnections()
}

// Restore undoes Cut and Hang. Rules stay.
func (l *Link) Restore() error {
	errs := []error{l.proxy.Restore()}
	for _, a := range l.Agents() {
		errs = append(errs, a.Tunnel.Restore())
	}
	return errors.Join(errs...)
}
