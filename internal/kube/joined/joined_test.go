package joined

import (
	"errors"
	"fmt"
	"testing"

	. "github.com/onsi/gomega"
)

func TestWithout(t *testing.T) {
	routine, first, second := errors.New("routine"), errors.New("first"), errors.New("second")
	wrap := func(err error) error { return fmt.Errorf("writing: %w", err) }
	for name, test := range map[string]struct {
		err  error
		want string
	}{
		"none":                   {nil, "<nil>"},
		"a real one":             {wrap(first), "writing: first"},
		"a routine one":          {wrap(routine), "<nil>"},
		"only routine ones":      {errors.Join(routine, wrap(routine)), "<nil>"},
		"a routine one first":    {errors.Join(routine, wrap(first), second), "writing: first\nsecond"},
		"no routine one":         {wrap(errors.Join(first, second)), "writing: first\nsecond"},
		"a routine one last":     {errors.Join(first, routine), "first"},
		"joined, and then again": {wrap(errors.Join(errors.Join(routine, first), routine)), "first"},
	} {
		t.Run(name, func(t *testing.T) {
			rest := Without(test.err, func(err error) bool { return errors.Is(err, routine) })
			NewWithT(t).Expect(fmt.Sprint(rest)).To(Equal(test.want))
		})
	}
}
