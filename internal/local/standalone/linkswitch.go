package standalone

import (
	"context"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/util/wait"

	"github.com/holdfast-dev/holdfast/internal/local/localhub"
)

const (
	switchInterval = 200 * time.Millisecond
	switchTimeout  = 15 * time.Second
)

// switchFile exists while a demo target's link is to be cut. A file needs no
// port or credential, and only the folder's owner can make it.
func (f Folder) switchFile(target string) string {
	return filepath.Join(f.targetDir(target), "link-cut")
}

// followSwitch cuts and restores the link as its file says, until ctx ends.
func (t *demoTarget) followSwitch(ctx context.Context) error {
	return wait.PollUntilContextCancel(ctx, switchInterval, true, func(context.Context) (bool, error) {
		if _, err := os.Stat(t.folder.switchFile(t.name)); err == nil {
			t.link.Cut()
		} else if err := t.link.Restore(); err != nil {
			return false, fmt.Errorf("restoring the link to %s: %w", t.name, err)
		}
		return false, nil
	})
}

// CutLink has the `holdfast start` that runs on the folder cut a demo target's
// link, and waits until it is cut.
func (f Folder) CutLink(ctx context.Context, target string) error {
	address, err := f.linkAddress(target)
	if err != nil {
		return err
	}
	if err := localhub.WriteFile(f.switchFile(target), nil); err != nil {
		return err
	}
	return awaitLink(ctx, target, func() bool { return !listens(address) })
}

// RestoreLink undoes CutLink.
func (f Folder) RestoreLink(ctx context.Context, target string) error {
	address, err := f.linkAddress(target)
	if err != nil {
		return err
	}
	if err := os.RemoveAll(f.switchFile(target)); err != nil {
		return err
	}
	return awaitLink(ctx, target, func() bool { return listens(address) })
}

func (f Folder) linkAddress(target string) (string, error) {
	running, err := f.inUse()
	if err != nil {
		return "", fmt.Errorf("reading the data folder: %w", err)
	}
	targets := f.DemoTargets()
	switch {
	case !running:
		return "", fmt.Errorf("no `holdfast start` is running on %s: start it, or give its --data-dir", f)
	case len(targets) == 0:
		return "", fmt.Errorf("%s has no demo targets: start it with --demo-targets", f)
	case !slices.Contains(targets, target):
		return "", fmt.Errorf("%s has no demo target %q: it has %s", f, target, strings.Join(targets, ", "))
	}
	return localhub.KeptAddress(f.targetDir(target), linkPort)
}

func awaitLink(ctx context.Context, target string, switched func() bool) error {
	if err := wait.PollUntilContextTimeout(ctx, switchInterval/4, switchTimeout, true, func(context.Context) (bool, error) {
		return switched(), nil
	}); err != nil {
		return fmt.Errorf("`holdfast start` did not switch the link, so %s may not be running: %w", target, err)
	}
	return nil
}

func listens(address string) bool {
	conn, err := net.DialTimeout("tcp", address, time.Second)
	return err == nil && conn.Close() == nil
}
