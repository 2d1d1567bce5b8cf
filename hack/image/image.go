package main

import (
	"archive/tar"
	"bytes"
	"fmt"
	"io"
	"path"
	"strings"

	"github.com/google/go-containerregistry/pkg/authn"
	"github.com/google/go-containerregistry/pkg/name"
	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/empty"
	"github.com/google/go-containerregistry/pkg/v1/mutate"
	"github.com/google/go-containerregistry/pkg/v1/remote"
	"github.com/google/go-containerregistry/pkg/v1/tarball"
)

// assemble records no time, so the same programs give the same digest.
func assemble(layers []layer, arch, entrypoint, version string) (v1.Image, error) {
	image, err := mutate.ConfigFile(empty.Image, &v1.ConfigFile{OS: "linux", Architecture: arch, RootFS: v1.RootFS{Type: "layers"}, Config: v1.Config{
		Entrypoint: []string{entrypoint}, Env: []string{"PATH=/" + programDir}, User: user, WorkingDir: "/data",
		Labels: map[string]string{
			"org.opencontainers.image.version":  version,
			"org.opencontainers.image.source":   "https://github.com/holdfast-dev/holdfast",
			"org.opencontainers.image.licenses": "Apache-2.0",
		},
	}})
	if err != nil {
		return nil, err
	}
	for _, files := range layers {
		content, err := files.tar()
		if err != nil {
			return nil, err
		}
		packed, err := tarball.LayerFromOpener(func() (io.ReadCloser, error) { return io.NopCloser(bytes.NewReader(content)), nil }, tarball.WithCompressedCaching)
		if err != nil {
			return nil, err
		}
		if image, err = mutate.AppendLayers(image, packed); err != nil {
			return nil, err
		}
	}
	return image, nil
}

func (l layer) tar() ([]byte, error) {
	var out bytes.Buffer
	archive := tar.NewWriter(&out)
	made := map[string]bool{}
	for _, f := range l {
		parent := ""
		for part := range strings.SplitSeq(path.Dir(f.path), "/") {
			if parent += part + "/"; part == "." || made[parent] {
				continue
			}
			made[parent] = true
			if err := archive.WriteHeader(&tar.Header{Typeflag: tar.TypeDir, Name: parent, Mode: 0o755}); err != nil {
				return nil, err
			}
		}
		header := &tar.Header{Name: f.path, Mode: int64(f.mode.Perm()), Size: int64(len(f.content))}
		if f.mode.IsDir() {
			const sticky = 0o1000
			header.Typeflag, header.Mode = tar.TypeDir, header.Mode|sticky
		}
		if err := archive.WriteHeader(header); err != nil {
			return nil, err
		}
		if _, err := archive.Write(f.content); err != nil {
			return nil, err
		}
	}
	err := archive.Close()
	return out.Bytes(), err
}

func publish(image v1.Image, text string, to destination) error {
	tag, err := name.NewTag(text)
	if err != nil {
		return fmt.Errorf("%q is no name for an image: %w", text, err)
	}
	if to.archive != "" {
		if err := tarball.WriteToFile(to.archive, tag, image); err != nil {
			return err
		}
		fmt.Printf("Wrote %s to %s.\n", text, to.archive)
	}
	if !to.push {
		return nil
	}
	if !strings.Contains(text, "/") {
		return fmt.Errorf("%s names no registry or account: give IMG and HUB_IMG, such as example.com/%[1]s", text)
	}
	if err := remote.Write(tag, image, remote.WithAuthFromKeychain(authn.DefaultKeychain)); err != nil {
		return fmt.Errorf("pushing %s: %w", text, err)
	}
	digest, err := image.Digest()
	fmt.Printf("Pushed %s@%s.\n", text, digest)
	return err
}
