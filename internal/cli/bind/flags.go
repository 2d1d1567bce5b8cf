package bind

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/pflag"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/selection"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
	"github.com/holdfast-dev/holdfast/internal/cli/flaglist"
)

const never = "never"

// placementFlags are the flags of `bind compute` that describe the Placement.
type placementFlags struct {
	name, namespaceSelector, targets string
	locationSelectors, apiExports    []string
	spreadBy, failbackAfter          string
	prefer                           []string
	divide                           bool
}

func (f *placementFlags) add(flags *pflag.FlagSet) {
	flags.StringVar(&f.name, "name", "", "Name of the Placement (default: made from PATH, the selectors and the exports)")
	flags.StringArrayVar(&f.locationSelectors, "location-selectors", nil, "Label selector over the targets; repeat it for alternatives (default: all)")
	flags.StringVar(&f.namespaceSelector, "namespace-selector", "", "Label selector over the workspace's namespaces (default: all)")
	flags.StringArrayVar(&f.apiExports, "apiexports", nil, "Exports that a target must accept, each as NAME or PATH:NAME")
	flags.StringVar(&f.targets, "targets", "1", "Number of targets, or all")
	flags.StringVar(&f.spreadBy, "spread-by", "", "Key of a target label, of which the chosen targets have as many values as can be; empty removes it")
	flags.StringArrayVar(&f.prefer, "prefer", nil, "Label selector over the targets to choose first; repeat it, the best first; empty removes them")
	flags.StringVar(&f.failbackAfter, "failback-after", never, "How long a better target must be Ready before the Placement moves to it, or never")
	flags.BoolVar(&f.divide, "divide", false, "Divide each Deployment's replicas among the targets; --divide=false has each run them all again")
}

// placementRequest is what the flags ask for. A field of spec that is zero was
// not asked for, and keeps the value that an existing Placement has.
type placementRequest struct {
	name string
	spec v1alpha1.PlacementSpec
	// given reports whether a flag was given, for those that can also remove their field.
	given func(flag string) bool
}

func (f *placementFlags) parse(flags *pflag.FlagSet, path string) (request placementRequest, err error) {
	spec := v1alpha1.PlacementSpec{LocationWorkspace: path}
	if spec.LocationSelectors, err = parseSelectors("--location-selectors", f.locationSelectors); err != nil {
		return request, err
	}
	if flags.Changed("namespace-selector") {
		if spec.NamespaceSelector, err = parseSelector(f.namespaceSelector); err != nil {
			return request, fmt.Errorf("--namespace-selector %q: %w", f.namespaceSelector, err)
		}
	}
	exports := flaglist.Items(f.apiExports)
	if spec.APIExports, err = flaglist.Exports(exports); err != nil {
		return request, err
	}
	if flags.Changed("targets") {
		if spec.Scheduling, err = parseScheduling(f.targets); err != nil {
			return request, err
		}
	}
	if err := f.parsePreferences(&spec.Scheduling); err != nil {
		return request, err
	}
	if f.divide {
		spec.Divide = &v1alpha1.Divide{}
	}
	// The default name is a hash of what is selected. --targets and the like are left out of it,
	// so that a rerun with another number changes the Placement and does not make a second one.
	identity := sha256.Sum256(fmt.Appendf(nil, "%q %q %q %q", path, f.locationSelectors, f.namespaceSelector, exports))
	return placementRequest{name: cmp.Or(f.name, fmt.Sprintf("placement-%x", identity[:4])), spec: spec, given: flags.Changed}, nil
}

func (f *placementFlags) parsePreferences(scheduling *v1alpha1.Scheduling) (err error) {
	scheduling.SpreadBy = f.spreadBy
	if f.failbackAfter != never {
		after, err := time.ParseDuration(f.failbackAfter)
		if err != nil || after < 0 {
			return fmt.Errorf("--failback-after is %q: it must be a duration from 0s, such as 10m, or never", f.failbackAfter)
		}
		scheduling.FailbackAfter = &metav1.Duration{Duration: after}
	}
	if !slices.Equal(f.prefer, []string{""}) {
		scheduling.Prefer, err = parseSelectors("--prefer", f.prefer)
	}
	return err
}

func (r placementRequest) applyTo(spec *v1alpha1.PlacementSpec) {
	spec.LocationWorkspace = r.spec.LocationWorkspace
	spec.NamespaceSelector = cmp.Or(r.spec.NamespaceSelector, spec.NamespaceSelector)
	if asked := r.spec.Scheduling; asked.Type != "" || asked.Count != nil {
		spec.Scheduling.Type, spec.Scheduling.Count = asked.Type, asked.Count
	}
	if r.spec.LocationSelectors != nil {
		spec.LocationSelectors = r.spec.LocationSelectors
	}
	if r.spec.APIExports != nil {
		spec.APIExports = r.spec.APIExports
	}
	if r.given("spread-by") {
		spec.Scheduling.SpreadBy = r.spec.Scheduling.SpreadBy
	}
	if r.given("prefer") {
		spec.Scheduling.Prefer = r.spec.Scheduling.Prefer
	}
	if r.given("failback-after") {
		spec.Scheduling.FailbackAfter = r.spec.Scheduling.FailbackAfter
	}
	// A Placement that divides already keeps its selector and weights.
	if r.given("divide") && (spec.Divide == nil || r.spec.Divide == nil) {
		spec.Divide = r.spec.Divide
	}
}

func parseScheduling(targets string) (v1alpha1.Scheduling, error) {
	if strings.EqualFold(targets, "all") {
		return v1alpha1.Scheduling{Type: v1alpha1.SchedulingAll}, nil
	}
	count, err := strconv.ParseInt(targets, 10, 32)
	if err != nil || count < 1 {
		return v1alpha1.Scheduling{}, fmt.Errorf("--targets is %q: it must be a number from 1, or all", targets)
	}
	return v1alpha1.Scheduling{Type: v1alpha1.SchedulingCount, Count: new(int32(count))}, nil
}

func parseSelectors(flag string, texts []string) (selectors []metav1.LabelSelector, err error) {
	for _, text := range texts {
		selector, err := parseSelector(text)
		if err != nil {
			return nil, fmt.Errorf("%s %q: %w", flag, text, err)
		}
		selectors = append(selectors, *selector)
	}
	return selectors, nil
}

// parseSelector takes what kubectl's --selector does. metav1.ParseToLabelSelector
// refuses "!=", and keeps only the last of two values for one key.
func parseSelector(text string) (*metav1.LabelSelector, error) {
	requirements, err := labels.ParseToRequirements(text)
	if err != nil {
		return nil, err
	}
	selector := &metav1.LabelSelector{}
	for _, r := range requirements {
		operator, ok := selectorOperators[r.Operator()]
		if !ok {
			return nil, fmt.Errorf("a Placement cannot compare %s by size", r.Key())
		}
		selector.MatchExpressions = append(selector.MatchExpressions, metav1.LabelSelectorRequirement{Key: r.Key(), Operator: operator, Values: r.ValuesUnsorted()})
	}
	return selector, nil
}

var selectorOperators = map[selection.Operator]metav1.LabelSelectorOperator{
	selection.Equals:       metav1.LabelSelectorOpIn,
	selection.DoubleEquals: metav1.LabelSelectorOpIn,
	selection.In:           metav1.LabelSelectorOpIn,
	selection.NotEquals:    metav1.LabelSelectorOpNotIn,
	selection.NotIn:        metav1.LabelSelectorOpNotIn,
	selection.Exists:       metav1.LabelSelectorOpExists,
	selection.DoesNotExist: metav1.LabelSelectorOpDoesNotExist,
}
