package main

import (
	"io"
	"log"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/google/go-containerregistry/pkg/name"
	"github.com/google/go-containerregistry/pkg/registry"
	"github.com/google/go-containerregistry/pkg/v1/remote"
	"github.com/google/go-containerregistry/pkg/v1/tarball"
	"github.com/google/go-containerregistry/pkg/v1/validate"
	. "github.com/onsi/gomega"
)

func TestAnImageIsTheSameInAnArchiveAndInARegistry(t *testing.T) {
	g, dir := NewWithT(t), t.TempDir()
	source, program, archive := filepath.Join(dir, "main.go"), filepath.Join(dir, "tiny"), filepath.Join(dir, "image.tar")
	g.Expect(os.WriteFile(source, []byte("package main\nfunc main() {}\n"), 0o600)).To(Succeed())
	build := exec.Command("go", "build", "-o", program, source)
	build.Env = append(build.Environ(), "GOOS=linux", "CGO_ENABLED=0")
	g.Expect(build.Run()).To(Succeed())
	server := httptest.NewServer(registry.New(registry.Logger(log.New(io.Discard, "", 0))))
	defer server.Close()
	tag := strings.TrimPrefix(server.URL, "http://") + "/tiny:v1"

	g.Expect(run([]string{program}, tag, "v1", destination{archive: archive})).To(Succeed())
	g.Expect(run([]string{program}, tag, "v1", destination{push: true})).To(Succeed())

	saved, err := tarball.ImageFromPath(archive, nil)
	g.Expect(err).NotTo(HaveOccurred())
	reference, err := name.NewTag(tag)
	g.Expect(err).NotTo(HaveOccurred())
	pushed, err := remote.Image(reference)
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(validate.Image(pushed)).To(Succeed())
	config, err := saved.ConfigFile()
	g.Expect(pushed.ConfigFile()).To(Equal(config))
	g.Expect(config, err).To(And(
		HaveField("Architecture", runtime.GOARCH), HaveField("Config.User", "65532:65532"), HaveField("Config.Entrypoint", ConsistOf("tiny"))))

	g.Expect(run([]string{program}, "tiny:v1", "v1", destination{push: true})).To(MatchError(ContainSubstring("names no registry")))
	g.Expect(run([]string{source}, tag, "v1", destination{archive: archive})).To(MatchError(ContainSubstring("no program for Linux")))
}
