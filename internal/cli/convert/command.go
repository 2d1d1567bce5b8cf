package convert

import (
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/spf13/cobra"
)

// NewCommand returns `convert`.
func NewCommand() *cobra.Command {
	var files []string
	cmd := &cobra.Command{
		Use:   "convert -f FILE",
		Short: "Rewrite kcp v0.10 and v0.11 manifests for Holdfast",
		Long: fmt.Sprintf(`Rewrite kcp's SyncTargets, APIExports, and Placements with their Locations, to standard output.

Other objects pass through unchanged, and what cannot be carried over is named on standard error.
No namespace is set, and no cluster is contacted. The input is YAML or JSON, of at most %d MiB in
all. If any of it fails, nothing is written.`, MaxBytes>>20),
		Example: "  holdfast convert -f placements.yaml -f locations.yaml | kubectl apply -n HOME_NAMESPACE -f -",
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) > 0 || len(files) == 0 {
				return errors.New("name each file with -f FILE, or standard input with -f -")
			}
			return nil
		},
		RunE: func(cmd *cobra.Command, _ []string) error { return runConvert(cmd, files) },
	}
	cmd.Flags().StringArrayVarP(&files, "filename", "f", nil, "A file to convert, or - for standard input. May be repeated")
	return cmd
}

func runConvert(cmd *cobra.Command, files []string) error {
	var result Result
	done := make(chan error, 1)
	// Ctrl-C cancels the context but does not interrupt a read, so the read runs on its own.
	go func() {
		inputs, err := readInputs(files, cmd.InOrStdin())
		if err == nil {
			result, err = Manifests(inputs...)
		}
		done <- err
	}()
	select {
	case <-cmd.Context().Done():
		return errors.New("interrupted; nothing was written")
	case err := <-done:
		if err != nil {
			return err
		}
	}
	for _, warning := range result.Warnings {
		fmt.Fprintf(cmd.ErrOrStderr(), "Warning: %s.\n", warning)
	}
	_, err := cmd.OutOrStdout().Write(result.Manifest)
	return err
}

// readInputs reads at most one byte more than MaxBytes, which is enough for Manifests to refuse the input.
func readInputs(files []string, stdin io.Reader) ([]Input, error) {
	var inputs []Input
	left := int64(MaxBytes + 1)
	for _, file := range files {
		input, err := readInput(file, stdin, left)
		if err != nil {
			return nil, err
		}
		left -= int64(len(input.Data))
		inputs = append(inputs, input)
	}
	return inputs, nil
}

func readInput(file string, stdin io.Reader, limit int64) (Input, error) {
	name, source := "standard input", stdin
	if file != "-" {
		opened, err := os.Open(file)
		if err != nil {
			return Input{}, err
		}
		defer func() { _ = opened.Close() }()
		name, source = file, opened
	}
	data, err := io.ReadAll(io.LimitReader(source, limit))
	return Input{Name: name, Data: data}, err
}
