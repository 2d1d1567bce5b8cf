package override

import (
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
)

const (
	variableStart = "$(target."
	nameVariable  = "$(target.name)"
	labelVariable = "$(target.labels."
)

// variable also finds one that is misspelt or not closed. Other $(VAR) text is a container's own.
var variable = regexp.MustCompile(`\$\(target\.[^()\s]*\)?`)

func hasVariable(text string) bool { return strings.Contains(text, variableStart) }

// labelOf returns the key in $(target.labels.KEY).
func labelOf(name string) (string, bool) {
	rest, isLabel := strings.CutPrefix(name, labelVariable)
	key, closed := strings.CutSuffix(rest, ")")
	return key, isLabel && closed && len(validation.IsQualifiedName(key)) == 0
}

func checkVariable(name string) error {
	if _, isLabel := labelOf(name); !isLabel && name != nameVariable {
		return fmt.Errorf("unknown variable %.100s: only $(target.name) and $(target.labels.KEY) exist", name)
	}
	return nil
}

// values has a target's value for each variable, by its whole text. A label that the target lacks has no entry.
type values map[string]string

func (v values) read(variables []string, target *v1alpha1.SyncTarget) {
	for _, name := range variables {
		if name == nameVariable {
			v[name] = target.Name
		} else if key, ok := labelOf(name); ok {
			if value, has := target.Labels[key]; has {
				v[name] = value
			}
		}
	}
}

// samples returns values that stand in for any target's. A digit fits the most places: a name, a port or a quantity.
func samples(variables []string) values {
	v := values{}
	for _, name := range variables {
		v[name] = "1"
	}
	return v
}

var pointerEscapes = strings.NewReplacer("~", "~0", "/", "~1")

// inPointer replaces the variables of a JSON pointer, so that each value stays within its step.
func (v values) inPointer(pointer string) (string, error) {
	return v.replace(pointer, pointerEscapes.Replace)
}

func (v values) inText(text string) (string, error) {
	return v.replace(text, func(value string) string { return value })
}

func (v values) replace(text string, escape func(string) string) (_ string, err error) {
	if !hasVariable(text) {
		return text, nil
	}
	text = variable.ReplaceAllStringFunc(text, func(name string) string {
		value, has := v[name]
		if !has && err == nil {
			key, _ := labelOf(name)
			err = fmt.Errorf("the SyncTarget has no label %q, which %s needs: label it, or leave it out with locationSelectors", key, name)
		}
		return escape(value)
	})
	return text, err
}

// inJSON returns a copy of decoded JSON, with the variables of its strings and keys replaced.
func (v values) inJSON(value any) (_ any, err error) {
	switch value := value.(type) {
	case string:
		return v.inText(value)
	case []any:
		items := make([]any, len(value))
		for i := range value {
			if items[i], err = v.inJSON(value[i]); err != nil {
				return nil, err
			}
		}
		return items, nil
	case fields:
		return v.inFields(value)
	}
	return value, nil
}

var errKeyTwice = errors.New("with this target's values, the patch has a key twice")

func (v values) inFields(object fields) (fields, error) {
	replaced := make(fields, len(object))
	// In order, so that the same rule always fails with the same words.
	for _, written := range slices.Sorted(maps.Keys(object)) {
		key, err := v.inText(written)
		if err != nil {
			return nil, err
		}
		if _, taken := replaced[key]; taken {
			return nil, fmt.Errorf("%w: %q", errKeyTwice, key)
		}
		if key != written && isDirective(key) {
			return nil, errors.New("a variable cannot form a patch directive")
		}
		if replaced[key], err = v.inJSON(object[written]); err != nil {
			return nil, err
		}
	}
	return replaced, nil
}
