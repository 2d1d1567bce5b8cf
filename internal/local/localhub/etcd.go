package localhub

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strconv"
)

// ExternalEtcd is an etcd that someone else runs.
type ExternalEtcd struct {
	Servers []string
	// CAFile verifies the servers; CertFile and KeyFile are the client's. All are optional.
	CAFile, CertFile, KeyFile string
}

func (c Config) ownsEtcd() bool { return len(c.ExternalEtcd.Servers) == 0 }

func (c *Cluster) etcdURL() string { return "https://" + address(loopback, c.etcdPort) }
func (c *Cluster) peerURL() string { return "https://" + address(loopback, c.peerPort) }

// memberArgs are the flags on which etcd and a restore of its snapshot must agree.
func (c *Cluster) memberArgs(dataDir string) []string {
	return []string{
		"--name=default",
		"--data-dir=" + dataDir,
		"--initial-advertise-peer-urls=" + c.peerURL(),
		"--initial-cluster=default=" + c.peerURL(),
	}
}

// startEtcd starts etcd, and sees to it that it takes writes, however full it was left.
func (c *Cluster) startEtcd(ctx context.Context) error {
	upkeep := &etcdUpkeep{cluster: c, space: etcdSpace{quota: cmp.Or(c.config.EtcdQuota, defaultEtcdQuota)}}
	if err := c.runEtcd(ctx, upkeep.space.quota); err != nil {
		return err
	}
	// A hub can serve without this round, on the larger quota. KeepEtcd tries again, and reports a failure.
	_ = upkeep.round(ctx)
	if quota := upkeep.space.quotaToStart(upkeep.status); quota > upkeep.space.quota {
		upkeep.space.quota = quota
		stopAll(&c.servers)
		if err := c.runEtcd(ctx, quota); err != nil {
			return err
		}
	}
	c.etcdSpace = upkeep.space
	if !upkeep.status.alarmed {
		return nil
	}
	return c.await(ctx, "etcd", c.disarmEtcd)
}

func (c *Cluster) runEtcd(ctx context.Context, quota int64) error {
	args := append(c.memberArgs(c.path("etcd")),
		"--listen-client-urls="+c.etcdURL(),
		"--advertise-client-urls="+c.etcdURL(),
		"--listen-peer-urls="+c.peerURL(),
		"--watch-progress-notify-interval=5s",
		"--quota-backend-bytes="+strconv.FormatInt(quota, 10),
		"--log-level=warn",
	)
	// Any local user can dial loopback, so both ports ask for a certificate.
	for _, port := range []string{"--", "--peer-"} {
		args = append(args,
			port+"client-cert-auth",
			port+"trusted-ca-file="+c.path("pki/etcd-ca.crt"),
			port+"cert-file="+c.path("pki/etcd.pem"),
			port+"key-file="+c.path("pki/etcd.pem"),
		)
	}
	if c.config.Durability == Disposable {
		args = append(args, "--unsafe-no-fsync")
	}
	if err := c.run(&c.servers, Etcd, args...); err != nil {
		return err
	}
	return c.await(ctx, "etcd", func(ctx context.Context) error {
		_, err := c.etcdStatus(ctx)
		return err
	})
}

// Snapshot writes to path what `etcdctl snapshot save` would, while the cluster runs.
func (c *Cluster) Snapshot(ctx context.Context, path string) error {
	var snapshot []byte
	err := c.askEtcd(ctx, "/v3/maintenance/snapshot", struct{}{}, func(body io.Reader) error {
		for decoder := json.NewDecoder(body); ; {
			var message struct {
				Result struct{ Blob []byte }
				Error  *struct{ Message string }
			}
			switch err := decoder.Decode(&message); {
			case errors.Is(err, io.EOF):
				return nil
			case err != nil:
				return err
			case message.Error != nil:
				return errors.New(message.Error.Message)
			}
			snapshot = append(snapshot, message.Result.Blob...)
		}
	})
	if err != nil {
		return fmt.Errorf("taking a snapshot of %s: %w", c.config.Name, err)
	}
	return WriteFile(path, snapshot)
}

// Restore replaces a stopped cluster's data with a snapshot. It does not bump
// the revision, so resource versions go back: the harder case for a client.
func (c *Cluster) Restore(ctx context.Context, snapshot string) error {
	etcdutl, err := c.config.Assets.Find(Etcdutl)
	if err != nil {
		return err
	}
	restored := c.path("etcd.restored")
	if err := os.RemoveAll(restored); err != nil {
		return err
	}
	args := append([]string{"snapshot", "restore", snapshot}, c.memberArgs(restored)...)
	if out, err := exec.CommandContext(ctx, etcdutl, args...).CombinedOutput(); err != nil {
		return fmt.Errorf("restoring %s: %w: %s", snapshot, err, out)
	}
	if err := c.Erase(); err != nil {
		return err
	}
	return os.Rename(restored, c.path("etcd"))
}

// Erase removes a stopped cluster's objects. Its ports and certificates stay.
func (c *Cluster) Erase() error { return os.RemoveAll(c.path("etcd")) }
