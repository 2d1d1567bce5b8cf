// Command image makes a container image of some programs, with no base image and no daemon.
// The last program is the entry point.
package main

import (
	"errors"
	"flag"
	"fmt"
	"os"
	"path/filepath"
)

func main() {
	tag := flag.String("tag", "", "Name of the image")
	version := flag.String("version", "", "Version, for its labels")
	archive := flag.String("archive", "", "Write it to this file, for `docker load` or `ctr images import`")
	push := flag.Bool("push", false, "Push it, with the credentials of `docker login`")
	dir := flag.String("dir", "", "Write only its files, to this folder")
	flag.Parse()
	if err := run(flag.Args(), *tag, *version, destination{archive: *archive, push: *push, dir: *dir}); err != nil {
		fmt.Fprintln(os.Stderr, "image:", err)
		os.Exit(1)
	}
}

type destination struct {
	archive, dir string
	push         bool
}

func run(programs []string, tag, version string, to destination) error {
	if len(programs) == 0 || to == (destination{}) {
		return errors.New("give -archive, -push or -dir, and the programs")
	}
	layers, arch, err := layOut(programs)
	if err != nil {
		return err
	}
	if to.dir != "" {
		if err := unpack(layers, to.dir); err != nil {
			return err
		}
	}
	if to.archive == "" && !to.push {
		return nil
	}
	image, err := assemble(layers, arch, filepath.Base(programs[len(programs)-1]), version)
	if err != nil {
		return err
	}
	return publish(image, tag, to)
}
