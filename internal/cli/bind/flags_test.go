package bind

import (
	"testing"

	. "github.com/onsi/gomega"
	"github.com/spf13/pflag"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
)

func parse(t *testing.T, args ...string) (placementRequest, error) {
	t.Helper()
	var f placementFlags
	flags := pflag.NewFlagSet("compute", pflag.ContinueOnError)
	f.add(flags)
	NewWithT(t).Expect(flags.Parse(args)).To(Succeed())
	return f.parse(flags, "root")
}

func TestOnlyWhatIsSelectedNamesAPlacement(t *testing.T) {
	for _, more := range [][]string{nil, {"--targets=2", "--spread-by=region", "--divide", "--prefer=tier=a", "--failback-after=1m"}} {
		request, err := parse(t, append(more, "--location-selectors=region=east")...)
		NewWithT(t).Expect(request.name, err).To(Equal("placement-287a6461"), "scripts rely on this name")
	}
}

func TestDivideKeepsWeights(t *testing.T) {
	request, err := parse(t, "--divide")
	spec := v1alpha1.PlacementSpec{Divide: &v1alpha1.Divide{Weights: []v1alpha1.TargetWeight{{Weight: 3}}}}
	request.applyTo(&spec)
	NewWithT(t).Expect(spec.Divide.Weights, err).To(HaveLen(1))
}

func TestBadFlagsAreNamed(t *testing.T) {
	for flag, want := range map[string]string{
		"--failback-after=1d":  `--failback-after is "1d"`,
		"--failback-after=-1s": "a duration from 0s",
		"--prefer=size>3":      `--prefer "size>3"`,
	} {
		_, err := parse(t, flag)
		NewWithT(t).Expect(err).To(MatchError(ContainSubstring(want)))
	}
}
