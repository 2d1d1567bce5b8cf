package workloadsync

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/signal"
	"path/filepath"
	"syscall"
)

func isStdout(output string) bool { return output == "-" || output == "/dev/stdout" }

// isStream reports whether -o names something, such as a pipe, that is written to and not replaced.
func isStream(output string) bool {
	info, err := os.Stat(output)
	return isStdout(output) || (err == nil && !info.Mode().IsRegular() && !info.IsDir())
}

// destination is where a manifest goes. The manifest is staged before the hub is
// written to, and delivered after, so that a bad path fails while the hub is unchanged.
type destination interface {
	// previous returns what the manifest will replace.
	previous() []byte
	stage(manifest []byte) error
	deliver() error
	// abandon drops what was staged.
	abandon()
}

func openDestination(output string, stdout io.Writer) (destination, error) {
	if isStream(output) {
		return &streamDestination{path: output, stdout: stdout}, nil
	}
	// A rename would replace a symlink itself, and not the file that it points to.
	if resolved, err := filepath.EvalSymlinks(output); err == nil {
		output = resolved
	}
	content, err := os.ReadFile(output)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	return &fileDestination{path: output, content: content}, nil
}

// fileDestination replaces a file whole, with one that only its owner can read.
type fileDestination struct {
	path, staged string
	content      []byte
}

func (d *fileDestination) previous() []byte { return d.content }

// stage syncs the manifest to disk before the hub gets the token's hash, so that
// killing the command cannot lose a token that the hub admits.
func (d *fileDestination) stage(manifest []byte) error {
	file, err := os.CreateTemp(filepath.Dir(d.path), filepath.Base(d.path)+".new-*")
	if failure, ok := errors.AsType[*fs.PathError](err); ok {
		return fmt.Errorf("no file can be made in %s: %w", filepath.Dir(d.path), failure.Err)
	} else if err != nil {
		return err
	}
	d.staged = filepath.Clean(file.Name())
	_, err = file.Write(manifest)
	if err = errors.Join(err, file.Sync(), file.Close()); err != nil {
		d.abandon()
	}
	return err
}

func (d *fileDestination) deliver() error { return os.Rename(d.staged, d.path) }

func (d *fileDestination) abandon() { _ = os.Remove(d.staged) }

// streamDestination holds the manifest back until the hub takes its token, as its reader may apply it at once.
type streamDestination struct {
	path     string
	stdout   io.Writer
	manifest []byte
}

func (d *streamDestination) previous() []byte { return nil }

func (d *streamDestination) stage(manifest []byte) error {
	d.manifest = manifest
	// If the pipe's reader has gone, SIGPIPE would end the process before it could remove the hash from the hub.
	signal.Ignore(syscall.SIGPIPE)
	return nil
}

func (d *streamDestination) deliver() error {
	if !isStdout(d.path) {
		return os.WriteFile(d.path, d.manifest, 0o600)
	}
	_, err := d.stdout.Write(d.manifest)
	return err
}

func (d *streamDestination) abandon() {}
