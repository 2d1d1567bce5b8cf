package desired

import (
	"github.com/holdfast-dev/holdfast/internal/decide/divide"
	"github.com/holdfast-dev/holdfast/internal/decide/override"
	"github.com/holdfast-dev/holdfast/internal/decide/translate"
)

// Shaped is an original as one target is to have it, before it is translated.
type Shaped struct {
	// Content is the original itself if it is the same for every target. It must not be changed.
	Content *translate.Object
	// Rules names the rules of Overrides that have changed it.
	Rules []string
	// Part is nil unless it is divided.
	Part *divide.Part
}

// Shape applies a target's Overrides to an original that they do not omit, and then takes the target's share. existing may be nil.
func Shape(kind *translate.Kind, original, existing *translate.Object, rules *override.Rules, division divide.Setting) (Shaped, error) {
	overridden, err := rules.Apply(kind, original)
	if err != nil {
		return Shaped{}, err
	}
	shaped := Shaped{Content: overridden.Content, Rules: overridden.Changed}
	if shaped.Part, err = division.Part(kind, original, shaped.Content, existing); shaped.Part != nil {
		shaped.Content = shaped.Part.Content
	}
	return shaped, err
}
