package override

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	metav1validation "k8s.io/apimachinery/pkg/apis/meta/v1/validation"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/utils/ptr"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
	"github.com/holdfast-dev/holdfast/internal/decide/translate"
)

// RulePath returns the field path of a rule.
func RulePath(index int) *field.Path { return field.NewPath("spec", "rules").Index(index) }

// Validate returns what is wrong with an Override, whatever it meets. No error quotes a patch's values, which may be a Secret's.
func Validate(spec v1alpha1.OverrideSpec) field.ErrorList {
	faults := validateLocations(spec.LocationSelectors)
	for i := range spec.Rules {
		r, found := readRule(RulePath(i), spec.Rules[i])
		if faults = append(faults, found...); len(found) > 0 || r.merge == nil || r.spec.Match.Kind == "" {
			continue
		}
		for _, kind := range translate.Kinds {
			if Reaches(r.spec, kind) {
				if err := r.rehearse(kind); err != nil {
					faults = append(faults, invalid(RulePath(i).Child("merge"), "%v", err))
				}
			}
		}
	}
	return faults
}

// rehearse merges into an empty object, which shows wrong types and misspelt fields, and then
// into the result, which shows a list's item that lacks its merge key.
func (r *rule) rehearse(kind *translate.Kind) error {
	v, empty := samples(r.variables), fields{}
	once, err := r.patched(kind, v, empty)
	if err == nil {
		_, err = r.patched(kind, v, once)
	}
	if errors.Is(err, errKeyTwice) {
		return nil // The samples are all alike, and a target's values need not be.
	} else if err != nil {
		return err
	}
	eachObject(once, nil, func(_ []string, object fields) bool {
		maps.DeleteFunc(object, func(key string, _ any) bool { return isDirective(key) })
		return true
	})
	return checkTypes(kind, empty, once)
}

func invalid(at *field.Path, format string, args ...any) *field.Error {
	return field.Invalid(at, field.OmitValueType{}, fmt.Sprintf(format, args...))
}

func validateLocations(selectors []metav1.LabelSelector) (faults field.ErrorList) {
	for i := range selectors {
		faults = append(faults, validateSelector(field.NewPath("spec", "locationSelectors").Index(i), &selectors[i])...)
	}
	return faults
}

func validateSelector(at *field.Path, selector *metav1.LabelSelector) field.ErrorList {
	faults := metav1validation.ValidateLabelSelector(selector, metav1validation.LabelSelectorValidationOptions{}, at)
	for _, fault := range faults {
		// apimachinery calls values on an Exists selector "forbidden". It is a mistake, not a lack of permission.
		if fault.Type == field.ErrorTypeForbidden {
			fault.Type, fault.BadValue = field.ErrorTypeInvalid, field.OmitValueType{}
		}
	}
	slices.SortFunc(faults, func(a, b *field.Error) int { return strings.Compare(a.Error(), b.Error()) })
	return faults
}

// reader decodes one rule, and gathers its faults.
type reader struct {
	rule   *rule
	faults field.ErrorList
}

func readRule(at *field.Path, spec v1alpha1.OverrideRule) (*rule, field.ErrorList) {
	r := &reader{rule: &rule{spec: spec}}
	r.match(at.Child("match"), spec.Match)
	var actions []string
	for name, given := range map[string]bool{"images": len(spec.Images) > 0, "merge": spec.Merge != nil, "jsonPatch": len(spec.JSONPatch) > 0, "omit": spec.Omit} {
		if given {
			actions = append(actions, name)
		}
	}
	switch slices.Sort(actions); {
	case len(actions) == 0:
		r.faults = append(r.faults, field.Required(at, "a rule needs one of images, merge, jsonPatch and omit: true"))
	case len(actions) > 1:
		r.refuse(at, "a rule has one action, and this has %s: give each a rule of its own", strings.Join(actions, " and "))
	case spec.Merge != nil:
		r.merge(at.Child("merge"), spec.Merge.Raw)
	case len(spec.JSONPatch) > 0:
		r.jsonPatch(at.Child("jsonPatch"), spec.JSONPatch)
	default:
		for i, rewrite := range spec.Images {
			r.imageRewrite(at.Child("images").Index(i), rewrite)
		}
	}
	return r.rule, r.faults
}

func (r *reader) refuse(at *field.Path, format string, args ...any) {
	r.faults = append(r.faults, invalid(at, format, args...))
}

// text notes the variables of a string.
func (r *reader) text(at *field.Path, text string) {
	for _, name := range variable.FindAllString(text, -1) {
		if err := checkVariable(name); err != nil {
			r.refuse(at, "%v", err)
		}
		r.rule.variables = append(r.rule.variables, name)
	}
}

// noVariables is the fault of a string that chooses objects or images. With a label missing, nobody could tell which of them to fail.
const noVariables = "variables are replaced only in what a rule writes; choose targets with locationSelectors"

func (r *reader) match(at *field.Path, match v1alpha1.OverrideMatch) {
	if group := ptr.Deref(match.Group, ""); group == "core" || group == "v1" {
		r.refuse(at.Child("group"), `write "" for the core group, or leave it out`)
	} else if group != "" && len(validation.IsDNS1123Subdomain(group)) > 0 {
		r.refuse(at.Child("group"), `must be an API group in lower case and without a version, such as "apps"`)
	}
	if match.Kind != "" && len(validation.IsDNS1035Label(strings.ToLower(match.Kind))) > 0 {
		r.refuse(at.Child("kind"), "must be one kind, such as Deployment; leave it out to match all")
	}
	if hasVariable(match.Name) {
		r.refuse(at.Child("name"), noVariables)
	} else if strings.ContainsAny(match.Name, "*?/, ") {
		r.refuse(at.Child("name"), "must be one object's name; use labelSelector for several")
	}
	r.faults = append(r.faults, validateSelector(at.Child("labelSelector"), match.LabelSelector)...)
}

func (r *reader) imageRewrite(at *field.Path, rewrite v1alpha1.ImageRewrite) {
	check := func(at *field.Path, start string, needsRegistry bool) {
		switch name := strings.TrimSuffix(start, "/") + "/x"; {
		case !isRepository(name):
			r.refuse(at, "%q is not the start of an image's name: give a registry and any part of a path, without a scheme, a tag or a digest", start)
		case needsRegistry && !hasRegistry(name):
			r.refuse(at, "%q must start with a registry: nginx is docker.io/library/nginx, and bitnami/redis is docker.io/bitnami/redis", start)
		}
	}
	if hasVariable(rewrite.Prefix) {
		r.refuse(at.Child("prefix"), noVariables)
	} else {
		check(at.Child("prefix"), rewrite.Prefix, true)
	}
	r.text(at.Child("replacement"), rewrite.Replacement)
	sample, _ := samples(r.rule.variables).inText(rewrite.Replacement)
	check(at.Child("replacement"), sample, !hasVariable(rewrite.Replacement))
}
