//go:build !linux

package child

import (
	"fmt"
	"os/exec"
	"strconv"
	"syscall"
)

// startTied stands in for Linux's parent-death signal with a shell that reads a
// pipe from this process. The pipe closes however this process ends.
func startTied(cmd *exec.Cmd) (release func(), err error) {
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	watchdog := exec.Command("/bin/sh", "-c", `read -r _; kill -KILL "$0"`, strconv.Itoa(cmd.Process.Pid))
	watchdog.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	if _, err = watchdog.StdinPipe(); err == nil {
		err = watchdog.Start()
	}
	if err != nil {
		end(cmd)
		return nil, fmt.Errorf("starting its watchdog: %w", err)
	}
	return func() { end(watchdog) }, nil
}

func end(cmd *exec.Cmd) {
	_ = cmd.Process.Kill()
	_ = cmd.Wait()
}
