// Holdfast runs Kubernetes objects, written to one API server, on other clusters.
package main

import (
	"os"

	"github.com/holdfast-dev/holdfast/internal/cli"
)

func main() {
	os.Exit(cli.Main())
}
