package localhub

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
)

// The programs that `make assets` provides.
const (
	Etcd              = "etcd"
	Etcdutl           = "etcdutl"
	APIServer         = "kube-apiserver"
	ControllerManager = "kube-controller-manager"
	Scheduler         = "kube-scheduler"
	Kwok              = "kwok"
	Kubectl           = "kubectl"
)

// Assets finds programs.
type Assets struct {
	// Dir is the only folder to look in. If it is empty, a program comes from the
	// first that has it of $KUBEBUILDER_ASSETS, assets/ beside this binary, and PATH.
	Dir string
}

// Find returns the absolute path of a program.
func (a Assets) Find(program string) (string, error) {
	for _, dir := range a.folders() {
		path, err := filepath.Abs(filepath.Join(dir, program))
		if err != nil {
			return "", fmt.Errorf("looking for %s: %w", program, err)
		}
		if _, err := exec.LookPath(path); err == nil {
			return path, nil
		}
	}
	where := a.Dir
	if a.Dir == "" {
		if path, err := exec.LookPath(program); err == nil {
			return path, nil
		}
		where = "$KUBEBUILDER_ASSETS, assets/ beside this binary, or PATH"
	}
	return "", fmt.Errorf("%s is not in %s: unpack a release's holdfast-assets archive, or run `make assets` in a checkout and give its bin/assets to --assets-dir", program, where)
}

func (a Assets) folders() []string {
	if a.Dir != "" {
		return []string{a.Dir}
	}
	var dirs []string
	if dir := os.Getenv("KUBEBUILDER_ASSETS"); dir != "" {
		dirs = append(dirs, dir)
	}
	// As a kubectl plugin, the binary is usually reached through a symbolic link.
	if self, err := os.Executable(); err == nil {
		if self, err = filepath.EvalSymlinks(self); err == nil {
			dirs = append(dirs, filepath.Join(filepath.Dir(self), "assets"))
		}
	}
	return dirs
}
