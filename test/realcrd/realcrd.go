// Package realcrd gives tests a real, large CRD. It is taken from a Go module
// when a test runs, so that it is neither in the repository nor in go.mod.
package realcrd

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"sigs.k8s.io/yaml"
)

const module = "sigs.k8s.io/gateway-api@v1.6.3"

// Channel is a release channel of the Gateway API.
type Channel string

// The channels. Experimental has every field of Standard, and more.
const (
	Standard     Channel = "standard"
	Experimental Channel = "experimental"
)

// HTTPRoute returns the Gateway API's HTTPRoute CRD, which has two versions and
// many CEL rules. It needs the Go module proxy the first time.
func HTTPRoute(ctx context.Context, channel Channel) (*apiextensionsv1.CustomResourceDefinition, error) {
	dir, err := download(ctx)
	if err != nil {
		return nil, err
	}
	path := filepath.Join(dir, "config", "crd", string(channel), "gateway.networking.k8s.io_httproutes.yaml")
	manifest, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	crd := &apiextensionsv1.CustomResourceDefinition{}
	if err := yaml.Unmarshal(manifest, crd); err != nil {
		return nil, fmt.Errorf("reading %s: %w", path, err)
	}
	return crd, nil
}

func download(ctx context.Context) (dir string, err error) {
	command := exec.CommandContext(ctx, "go", "mod", "download", "-json", module)
	// Inside this module, the command could add to go.sum.
	command.Dir = os.TempDir()
	output, err := command.Output()
	if err != nil {
		return "", fmt.Errorf("downloading %s: %w: %s", module, err, output)
	}
	var downloaded struct{ Dir string }
	if err := json.Unmarshal(output, &downloaded); err != nil {
		return "", fmt.Errorf("locating %s: %w", module, err)
	}
	return downloaded.Dir, nil
}
