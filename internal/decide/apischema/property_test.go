package apischema_test

import (
	"context"
	"encoding/json"
	"flag"
	"reflect"
	"slices"
	"testing"

	"k8s.io/apiextensions-apiserver/pkg/apis/apiextensions"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	structuralschema "k8s.io/apiextensions-apiserver/pkg/apiserver/schema"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/cel"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/defaulting"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/listtype"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/objectmeta"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/pruning"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/validation"
	"k8s.io/apimachinery/pkg/runtime"
	celconfig "k8s.io/apiserver/pkg/apis/cel"
	"pgregory.net/rapid"

	"github.com/holdfast-dev/holdfast/internal/decide/apischema"
)

// server does to an object what an API server does, with the API server's code.
type server struct {
	schema    *structuralschema.Structural
	validator validation.SchemaValidator
	rules     *cel.Validator
}

func newServer(g generator, definition *crd) server {
	var internal apiextensions.JSONSchemaProps
	if err := apiextensionsv1.Convert_v1_JSONSchemaProps_To_apiextensions_JSONSchemaProps(definition.Spec.Versions[0].Schema.OpenAPIV3Schema, &internal, nil); err != nil {
		g.Fatal(err)
	}
	schema, err := structuralschema.NewStructural(&internal)
	if err != nil {
		g.Fatal(err)
	}
	validator, _, err := validation.NewSchemaValidator(&internal)
	if err != nil {
		g.Fatal(err)
	}
	return server{schema, validator, cel.NewValidator(schema, true, celconfig.PerCallLimit)}
}

// create returns the object as it would be stored, and whether anything was pruned.
func (s server) create(ctx context.Context, sent map[string]any) (stored map[string]any, pruned bool, refusal error) {
	stored = runtime.DeepCopyJSON(sent)
	pruning.Prune(stored, s.schema, true)
	defaulting.PruneNonNullableNullsWithoutDefaults(stored, s.schema)
	pruned = !reflect.DeepEqual(sent, stored)
	defaulting.Default(stored, s.schema)
	faults := slices.Concat(
		validation.ValidateCustomResource(nil, stored, s.validator),
		objectmeta.Validate(ctx, nil, stored, s.schema, false),
		listtype.ValidateListSetsAndMaps(nil, s.schema, stored),
	)
	if len(faults) == 0 {
		faults, _ = s.rules.Validate(ctx, nil, s.schema, stored, nil, celconfig.RuntimeCELCostBudget)
	}
	return stored, pruned, faults.ToAggregate()
}

// acceptsItsDefaults is what Compare takes for granted. An API server checks a
// default without the defaults within it, and not for duplicates.
func acceptsItsDefaults(g generator, s *props) bool {
	if s == nil {
		return true
	}
	if s.Default != nil {
		if _, _, refusal := newServer(g, widgets(version("v1", *s))).create(g.Context(), widget()); refusal != nil {
			return false
		}
	}
	for _, child := range s.Properties {
		if !acceptsItsDefaults(g, &child) {
			return false
		}
	}
	return (s.Items == nil || acceptsItsDefaults(g, s.Items.Schema)) && (s.AdditionalProperties == nil || acceptsItsDefaults(g, s.AdditionalProperties.Schema))
}

func widget() map[string]any {
	return map[string]any{"apiVersion": "example.com/v1", "kind": "Widget", "metadata": map[string]any{"name": "a"}}
}

// evolve makes some changes to a schema, and skips those that no server would take.
func evolve(t *testing.T, g generator, s props, changes int) props {
	for range changes {
		var next props
		candidate := s.DeepCopy()
		g.mutate(candidate)
		// Through JSON, as every schema comes: a default of null is then none.
		if err := json.Unmarshal([]byte(asJSON(candidate)), &next); err != nil {
			g.Fatal(err)
		}
		if refusalOf(t, widgets(version("v1", next))) == nil && acceptsItsDefaults(g, &next) {
			s = next
		}
	}
	return s
}

func asJSON(value any) string {
	encoded, _ := json.Marshal(value)
	return string(encoded)
}

// setUnlessGiven lets the command line ask for another seed or a longer run.
func setUnlessGiven(t *testing.T, name, value string) {
	given := false
	flag.Visit(func(f *flag.Flag) { given = given || f.Name == name })
	if f := flag.Lookup(name); !given {
		if err := f.Value.Set(value); err != nil {
			t.Fatal(err)
		}
		t.Cleanup(func() { _ = f.Value.Set(f.DefValue) })
	}
}

func TestACompatibleTargetTakesEveryValidObject(t *testing.T) {
	setUnlessGiven(t, "rapid.seed", "1")
	setUnlessGiven(t, "rapid.checks", "600")
	var pairs, objects int
	rapid.Check(t, func(rt *rapid.T) {
		g := generator{rt}
		base := evolve(t, g, g.skeleton(2), 8)
		exportCRD := widgets(version("v1", base))
		export, hub := imported(rt, exportCRD), newServer(g, exportCRD)
		var valid []map[string]any
		for range 30 {
			object := widget()
			object["spec"] = g.value(&base)
			// The hub prunes again when it reads, which takes any null out of a default.
			stored, _, _ := hub.create(rt.Context(), object)
			if read, _, refusal := hub.create(rt.Context(), stored); refusal == nil {
				valid = append(valid, read)
			}
		}
		for range 6 {
			changed := evolve(t, g, base, pick(g, 1, 1, 2, 3))
			targetCRD := widgets(version("v1", changed))
			target := imported(rt, targetCRD)
			_, loses := apischema.LosesField(export, target)
			if len(valid) == 0 || loses || reflect.DeepEqual(export, target) {
				continue
			}
			compatible, there := apischema.Compare(export, target).Verdict == yes, newServer(g, targetCRD)
			for _, object := range valid {
				if _, pruned, refusal := there.create(rt.Context(), object); pruned || compatible && refusal != nil {
					rt.Fatalf("export: %s\ntarget: %s\nobject: %s\npruned: %t, refusal: %v", asJSON(base), asJSON(changed), asJSON(object["spec"]), pruned, refusal)
				}
			}
			if compatible {
				pairs, objects = pairs+1, objects+len(valid)
			}
		}
	})
	t.Logf("%d compatible pairs of different schemas, with %d valid objects", pairs, objects)
	if pairs < 500 || objects < 10000 {
		t.Error("too few to show anything")
	}
}
