package cli

import (
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/spf13/cobra"

	"github.com/holdfast-dev/holdfast/internal/cli/convert"
)

func newConvertCommand() *cobra.Command {
	var files []string
	cmd := &cobra.Command{
		Use:   "convert -f FILE",
		Short: "Rewrite kcp v0.10 and v0.11 manifests for Holdfast",
		Long: fmt.Sprintf(`Rewrite kcp's SyncTargets, APIExports, and Placements with their Locations, to standard output.

Other objects pass through unchanged, and what cannot be carried over is named on standard error.
No namespace is set, and no cluster is contacted. The input is YAML or JSON, of at most %d MiB in
all. If any of it fails, nothing is written.`, convert.MaxBytes>>20),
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
	var result convert.Result
	done := make(chan error, 1)
	// The process catches Ctrl-C, which does not end a read from a terminal.
	go func() {
		inputs, err := readInputs(files, cmd.InOrStdin())
		if err == nil {
			result, err = convert.Manifests(inputs...)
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

// readInputs stops one byte past the limit, which is enough for a refusal.
func readInputs(files []string, stdin io.Reader) ([]convert.Input, error) {
	var inputs []convert.Input
	left := int64(convert.MaxBytes + 1)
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

func readInput(file string, stdin io.Reader, limit int64) (convert.Input, error) {
	name, source := "standard input", stdin
	if file != "-" {
		opened, err := os.Open(file)
		if err != nil {
			return convert.Input{}, err
		}
		defer func() { _ = opened.Close() }()
		name, source = file, opened
	}
	data, err := io.ReadAll(io.LimitReader(source, limit))
	return convert.Input{Name: name, Data: data}, err
}
