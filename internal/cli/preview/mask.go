package preview

import (
	"encoding/base64"
	"reflect"
	"strings"

	"github.com/holdfast-dev/holdfast/internal/kube/nested"
)

// The masks are kubectl's.
const (
	maskSame   = "***"
	maskBefore = "*** (before)"
	maskAfter  = "*** (after)"
)

// minTelltale is the length from which a Secret's value is looked for within other text. A shorter one is there by chance.
const minTelltale = 6

// mask hides the data of two versions of a Secret, and still shows which keys differ. after may be nil.
func mask(before, after map[string]any) {
	var values []string
	for _, secret := range []map[string]any{before, after} {
		for _, value := range nested.At[map[string]any](secret, "data") {
			encoded, _ := value.(string)
			plain, _ := base64.StdEncoding.DecodeString(encoded)
			values = append(values, encoded, string(plain))
		}
	}
	// A patch can copy a value into the metadata, and some tools keep the whole manifest there.
	telltale := func(value any) bool {
		text, _ := value.(string)
		for _, v := range values {
			if v != "" && (text == v || (len(v) >= minTelltale && strings.Contains(text, v))) {
				return true
			}
		}
		return false
	}
	for _, name := range []string{"labels", "annotations"} {
		maskWhere(nested.At[map[string]any](before, "metadata", name), nested.At[map[string]any](after, "metadata", name), telltale)
	}
	maskWhere(before, after, func(value any) bool { _, is := value.(string); return is && telltale(value) })
	for _, name := range []string{"data", "stringData"} {
		maskWhere(nested.At[map[string]any](before, name), nested.At[map[string]any](after, name), func(any) bool { return true })
		for _, secret := range []map[string]any{before, after} {
			if _, isMap := secret[name].(map[string]any); !isMap && secret[name] != nil {
				secret[name] = maskSame
			}
		}
	}
}

func maskWhere(before, after map[string]any, secret func(any) bool) {
	for key, old := range before {
		changed, kept := after[key]
		switch {
		case !secret(old) && (!kept || !secret(changed)):
		case !kept:
			before[key] = maskSame
		case reflect.DeepEqual(old, changed):
			before[key], after[key] = maskSame, maskSame
		default:
			before[key], after[key] = maskBefore, maskAfter
		}
	}
	for key, added := range after {
		if _, had := before[key]; !had && secret(added) {
			after[key] = maskSame
		}
	}
}
