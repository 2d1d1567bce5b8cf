package manifests

import (
	"bytes"
	"errors"
	"fmt"
	"io"

	"go.yaml.in/yaml/v3"
)

const (
	// maxExpandedBytes leaves room for any input of MaxBytes that has no aliases.
	maxExpandedBytes = 2 * MaxBytes
	// maxDepth bounds the output, whose indentation grows with the square of the depth.
	maxDepth = 200
)

var errTooDeep = fmt.Errorf("is nested more than %d levels deep", maxDepth)

// budget is how many bytes YAML may still expand to. The YAML library's own
// guard counts nodes, and so lets many aliases of one long string through.
type budget int

// admit checks a document before its aliases are expanded. It also refuses what
// kubectl's parser would drop in silence: a repeated key, and text after the end.
// It uses another parser, because kubectl's does not expose a document's nodes.
func (b *budget) admit(text []byte) error {
	decoder := yaml.NewDecoder(bytes.NewReader(text))
	var document, rest yaml.Node
	if err := decoder.Decode(&document); errors.Is(err, io.EOF) {
		return nil
	} else if err != nil {
		return err
	}
	if err := decoder.Decode(&rest); !errors.Is(err, io.EOF) {
		return errors.New(`text follows the end of the object; check its indentation, and put a line "---" between objects`)
	}
	if err := b.spend(&document, 0); err != nil {
		return err
	}
	return checkKeys(&document)
}

func (b *budget) spend(node *yaml.Node, depth int) error {
	if depth > maxDepth {
		return errTooDeep
	}
	if *b -= budget(len(node.Value) + 1); *b < 0 {
		return fmt.Errorf("its YAML aliases expand to over %d MiB", maxExpandedBytes>>20)
	}
	if node.Alias != nil {
		return b.spend(node.Alias, depth+1)
	}
	for _, child := range node.Content {
		if err := b.spend(child, depth+1); err != nil {
			return err
		}
	}
	return nil
}

// checkKeys refuses a repeated key. Strict decoding would too, but it also refuses
// a key that overrides one merged in with "<<", which is valid YAML.
func checkKeys(node *yaml.Node) error {
	seen := map[string]bool{}
	for i, child := range node.Content {
		if node.Kind == yaml.MappingNode && i%2 == 0 && child.Value != "<<" {
			if seen[child.Value] {
				return fmt.Errorf(`line %d: the key %q is repeated; remove one, or put a line "---" between objects`, child.Line, child.Value)
			}
			seen[child.Value] = true
		}
		if err := checkKeys(child); err != nil {
			return err
		}
	}
	return nil
}

func nestsDeeper(value any, levels int) bool {
	switch value := value.(type) {
	case map[string]any:
		for _, child := range value {
			if nestsDeeper(child, levels-1) {
				return true
			}
		}
	case []any:
		for _, child := range value {
			if nestsDeeper(child, levels-1) {
				return true
			}
		}
	}
	return levels < 0
}
