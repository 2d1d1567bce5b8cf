package main

import (
	"bytes"
	"debug/elf"
	"encoding/pem"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"

	"golang.org/x/crypto/x509roots/fallback/bundle"
)

const (
	user       = "65532:65532"
	programDir = "usr/local/bin"
)

var architectures = map[elf.Machine]string{elf.EM_X86_64: "amd64", elf.EM_AARCH64: "arm64", elf.EM_PPC64: "ppc64le", elf.EM_S390: "s390x"}

// file is one entry of a layer. Its parents are made as they are needed.
type file struct {
	path    string
	mode    fs.FileMode
	content []byte
}

type layer []file

// layOut gives each program a layer, so that a new holdfast does not have etcd pulled again.
func layOut(programs []string) (layers []layer, arch string, err error) {
	layers = []layer{base()}
	for _, program := range programs {
		files, itsArch, err := withLibraries(program)
		if err != nil {
			return nil, "", fmt.Errorf("%s: %w", program, err)
		}
		if arch != "" && itsArch != arch {
			return nil, "", fmt.Errorf("%s is for %s, and %s for %s: build on a machine of that architecture, or from the Dockerfile", programs[0], arch, program, itsArch)
		}
		layers, arch = append(layers, files), itsArch
	}
	return layers, arch, nil
}

func base() layer {
	var roots []byte
	for root := range bundle.Roots() {
		// A file cannot say that an authority is trusted only in part.
		if root.Constraint == nil {
			roots = append(roots, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: root.Certificate})...)
		}
	}
	// A cluster may run the image as any user.
	const anyones = fs.ModeDir | fs.ModeSticky | 0o777
	return layer{
		{path: "data", mode: anyones},
		{path: "tmp", mode: anyones},
		{path: "etc/passwd", mode: 0o644, content: []byte("nonroot:x:" + user + "::/data:\n")},
		{path: "etc/ssl/certs/ca-certificates.crt", mode: 0o644, content: roots},
	}
}

// withLibraries adds this machine's loader and libraries to a program that is not static, as conda-forge's are not.
func withLibraries(program string) (layer, string, error) {
	content, err := os.ReadFile(program)
	if err != nil {
		return nil, "", err
	}
	binary, err := elf.NewFile(bytes.NewReader(content))
	if err != nil || architectures[binary.Machine] == "" {
		return nil, "", fmt.Errorf("it is no program for Linux: on %s, build this image from the Dockerfile", runtime.GOOS)
	}
	files := layer{{path: programDir + "/" + filepath.Base(program), mode: 0o755, content: content}}
	needed, err := libraries(program, binary)
	if err != nil {
		return nil, "", fmt.Errorf("finding its libraries: %w", err)
	}
	for _, library := range needed {
		if content, err = os.ReadFile(library); err != nil {
			return nil, "", err
		}
		files = append(files, file{path: library[1:], mode: 0o755, content: content})
	}
	return files, architectures[binary.Machine], nil
}

var resolvedLibrary = regexp.MustCompile(`=> (/\S+)`)

func libraries(program string, binary *elf.File) ([]string, error) {
	at := slices.IndexFunc(binary.Progs, func(p *elf.Prog) bool { return p.Type == elf.PT_INTERP })
	if at < 0 {
		return nil, nil
	}
	loader, err := io.ReadAll(binary.Progs[at].Open())
	if err != nil {
		return nil, err
	}
	listed, err := exec.Command("ldd", program).Output()
	paths := []string{strings.TrimRight(string(loader), "\x00")}
	for _, match := range resolvedLibrary.FindAllStringSubmatch(string(listed), -1) {
		paths = append(paths, match[1])
	}
	return paths, err
}

func unpack(layers []layer, dir string) error {
	for _, f := range slices.Concat(layers...) {
		path := filepath.Join(dir, f.path)
		err := os.MkdirAll(filepath.Dir(path), 0o755)
		if err == nil && f.mode.IsDir() {
			err = os.MkdirAll(path, 0o755)
		} else if err == nil {
			err = os.WriteFile(path, f.content, f.mode)
		}
		if err != nil {
			return err
		}
		if err := os.Chmod(path, f.mode); err != nil {
			return err
		}
	}
	return nil
}
