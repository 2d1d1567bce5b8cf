package install

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/yaml"

	"github.com/holdfast-dev/holdfast/config"
)

// manifests returns the objects that the kustomizations of config/crd and
// config/rbac list, in their order, so that kubectl and Apply install the same.
func manifests() ([]*unstructured.Unstructured, error) {
	var objects []*unstructured.Unstructured
	for _, dir := range []string{"crd", "rbac"} {
		kustomizations, err := decodeFile[struct{ Resources []string }](path.Join(dir, "kustomization.yaml"))
		if err != nil {
			return nil, err
		}
		for _, name := range kustomizations[0].Resources {
			decoded, err := decodeFile[unstructured.Unstructured](path.Join(dir, name))
			if err != nil {
				return nil, err
			}
			objects = append(objects, decoded...)
		}
	}
	return objects, nil
}

func decodeFile[T any](name string) ([]*T, error) {
	content, err := fs.ReadFile(config.Manifests, name)
	if err != nil {
		return nil, err
	}
	var documents []*T
	for decoder := yaml.NewYAMLToJSONDecoder(bytes.NewReader(content)); ; {
		var document *T
		switch err := decoder.Decode(&document); {
		case errors.Is(err, io.EOF):
			return documents, nil
		case err != nil:
			return nil, fmt.Errorf("reading the embedded %s: %w", name, err)
		case document != nil:
			documents = append(documents, document)
		}
	}
}
