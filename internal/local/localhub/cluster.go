// Package localhub runs a hub, or a target with simulated nodes, as child
// processes that keep their data, ports and certificates in one folder.
package localhub

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
)

// Role is what a cluster is for. It decides the API server's admission plugins.
type Role int

// The roles.
const (
	RoleTarget Role = iota
	RoleHub
)

// Controllers is what runs beside a cluster's API server.
type Controllers int

// The sets of controllers.
const (
	// NoControllers leaves the API server bare: a deleted namespace never goes.
	NoControllers Controllers = iota
	// Housekeeping finishes deletions, collects garbage and makes default
	// ServiceAccounts. It makes no ReplicaSets or Pods.
	Housekeeping
	// Workloads runs the workload controllers too, and the scheduler, over
	// simulated nodes and volumes.
	Workloads
	// Impatient is Workloads plus the node lifecycle controller, set to evict the pods of a silent Node within seconds.
	Impatient
)

// Durability is whether a cluster's data must survive a crash of the machine.
type Durability int

// The levels of durability.
const (
	Durable Durability = iota
	// Disposable skips etcd's fsync, and stops stateless programs by killing them.
	Disposable
)

// Config describes a cluster.
type Config struct {
	// Name appears in kubeconfigs, node names and errors.
	Name string
	// Dir holds all that the cluster keeps.
	Dir         string
	Assets      Assets
	Role        Role
	Controllers Controllers
	Durability  Durability
	// ExternalHostname is the name by which other machines reach the API server,
	// which then listens on every interface.
	ExternalHostname string
	// Aliases are further names and addresses for the API server's certificate.
	Aliases []string
	// APIPort replaces the port that the folder keeps for the API server, unless it is 0.
	APIPort int
	// KubeletIP is where a hub's operator serves logs and exec. Empty means loopback.
	KubeletIP string
	// LeaderElect has the controllers of all clusters that share an etcd elect one to run.
	LeaderElect bool
	// Log, if set, takes the programs' output in place of files in the folder.
	Log *os.File
	// ExternalEtcd, if it has servers, is used in place of an etcd child.
	ExternalEtcd ExternalEtcd
	// EtcdQuota is the size in bytes past which an etcd child takes no writes. Zero means 2 GiB.
	EtcdQuota int64
	// AdminToken is the token that a new cluster's administrator gets. Empty means a random one.
	AdminToken string
	// OnExit, if set, is told of a program that ended without being asked to.
	OnExit func(error)
}

// Cluster is a control plane of child processes. One goroutine at a time may
// start and stop it.
type Cluster struct {
	config Config
	credentials

	ports                       *portFile
	apiPort, etcdPort, peerPort int
	// kubeletPort is the operator's, on a hub.
	kubeletPort int
	// egress is set while a hub's API server runs.
	egress *egress

	// etcdSpace is as the last start of etcd left it.
	etcdSpace etcdSpace

	// servers and controllers are the running programs, in the order of their start.
	servers, controllers []*program
}

// Open prepares a cluster's folder, and fails if a program is missing or a port
// is busy. It starts nothing.
func Open(config Config) (*Cluster, error) {
	for _, name := range config.programs() {
		if _, err := config.Assets.Find(name); err != nil {
			return nil, err
		}
	}
	c := &Cluster{config: config}
	if err := c.claimPorts(); err != nil {
		return nil, err
	}
	if err := c.loadCredentials(); err != nil {
		return nil, err
	}
	return c, nil
}

func (c Config) programs() []string {
	names := []string{APIServer}
	if c.ownsEtcd() {
		names = append(names, Etcd)
	}
	switch c.Controllers {
	case Housekeeping:
		names = append(names, ControllerManager)
	case Workloads, Impatient:
		names = append(names, ControllerManager, Scheduler, Kwok)
	}
	return names
}

func (c *Cluster) claimPorts() (err error) {
	if c.ports, err = readPorts(c.config.Dir); err != nil {
		return err
	}
	if c.config.APIPort != 0 {
		if err := c.ports.move("apiserver", c.config.bindAddress(), c.config.APIPort); err != nil {
			return err
		}
	}
	if c.config.Role == RoleHub {
		if c.kubeletPort, err = c.ports.claim("kubelet", loopback); err != nil {
			return err
		}
	}
	if c.apiPort, err = c.ports.claim("apiserver", c.config.bindAddress()); err != nil || !c.config.ownsEtcd() {
		return err
	}
	if c.etcdPort, err = c.ports.claim("etcd", loopback); err != nil {
		return err
	}
	c.peerPort, err = c.ports.claim("etcd-peer", loopback)
	return err
}

// ClaimAddress returns a free loopback address that is the same, for that
// purpose, each time the cluster's folder is opened.
func (c *Cluster) ClaimAddress(purpose string) (string, error) {
	port, err := c.ports.claim(purpose, loopback)
	return address(loopback, port), err
}

// KeptAddress returns what ClaimAddress gave the cluster in dir, which another
// process may be running.
func KeptAddress(dir, purpose string) (string, error) {
	f, err := readPorts(dir)
	if err != nil {
		return "", err
	}
	port, ok := f.ports[purpose]
	if !ok {
		return "", fmt.Errorf("%s has no port for %s", f.path, purpose)
	}
	return address(loopback, port), nil
}

// Start starts what is not running, and waits until it works. Whatever it
// returns, the caller must call Stop.
func (c *Cluster) Start(ctx context.Context) error {
	if err := c.StartAPI(ctx); err != nil {
		return err
	}
	return c.StartControllers(ctx)
}

// Stop stops all of the cluster's programs. It can be started again.
func (c *Cluster) Stop() {
	c.StopControllers()
	stopAll(&c.servers)
	c.stopEgress()
}

// StopControllers leaves only etcd and the API server running.
func (c *Cluster) StopControllers() { stopAll(&c.controllers) }

func stopAll(programs *[]*program) {
	for _, p := range slices.Backward(*programs) {
		p.stop()
	}
	*programs = nil
}

func (c *Cluster) path(name string) string { return filepath.Join(c.config.Dir, name) }
