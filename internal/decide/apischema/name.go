package apischema

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"regexp"
	"slices"

	"k8s.io/apimachinery/pkg/runtime"
	utiljson "k8s.io/apimachinery/pkg/util/json"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
)

const (
	coreGroup = "core"
	// hashLength is in hex digits. At 64 bits, one target cannot make a schema
	// that takes the name of another's.
	hashLength = 16
)

var namePattern = regexp.MustCompile(fmt.Sprintf(`^rev-[0-9a-f]{%d}\.([a-z][-a-z0-9]*)\.([a-z0-9][-a-z0-9.]*)$`, hashLength))

// Name returns the name of the APIResourceSchema that holds a spec,
// rev-<hash>.<plural>.<group|core>. It does not depend on how the JSON of the
// schemas is laid out, which the hub does not keep.
func Name(spec v1alpha1.APIResourceSchemaSpec) string {
	hash := sha256.New()
	spec.Versions = slices.Clone(spec.Versions)
	for i := range spec.Versions {
		raw := spec.Versions[i].Schema.Raw
		if sorted, err := canonical(raw); err == nil {
			raw = sorted
		}
		fmt.Fprintf(hash, "%d:%s", len(raw), raw)
		spec.Versions[i].Schema = runtime.RawExtension{}
	}
	// Without its schemas, a spec holds nothing that could fail to encode.
	_ = json.NewEncoder(hash).Encode(spec)
	return nameWithHash(spec, hex.EncodeToString(hash.Sum(nil))[:hashLength])
}

func nameWithHash(spec v1alpha1.APIResourceSchemaSpec, hash string) string {
	return "rev-" + hash + "." + spec.Names.Plural + "." + cmp.Or(spec.Group, coreGroup)
}

// ParseName returns the resource that an APIResourceSchema of this name describes.
func ParseName(name string) (v1alpha1.GroupResource, bool) {
	match := namePattern.FindStringSubmatch(name)
	if match == nil {
		return v1alpha1.GroupResource{}, false
	}
	if match[2] == coreGroup {
		return v1alpha1.GroupResource{Resource: match[1]}, true
	}
	return v1alpha1.GroupResource{Group: match[2], Resource: match[1]}, true
}

// canonical writes JSON as the hub gives it back: keys sorted, and numbers
// passed through int64 or float64.
func canonical(raw []byte) ([]byte, error) {
	var value any
	if err := utiljson.Unmarshal(raw, &value); err != nil {
		return nil, err
	}
	return json.Marshal(value)
}
