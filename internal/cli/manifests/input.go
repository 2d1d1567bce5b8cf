package manifests

import (
	"io"
	"os"
)

// MaxBytes is the size of all inputs together, at most.
const MaxBytes = 8 << 20

// Input is the content of one file, and what messages call it.
type Input struct {
	Name string
	Data []byte
}

// Read reads files, of which "-" is stdin. It takes at most one byte more than MaxBytes, which is enough for Parse to refuse the input.
func Read(files []string, stdin io.Reader) ([]Input, error) {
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
