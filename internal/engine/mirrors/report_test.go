package mirrors

import (
	"errors"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
	"github.com/holdfast-dev/holdfast/internal/decide/mirror"
)

func TestTheReportNamesTheFirstThingToMend(t *testing.T) {
	refused := failure{key{mirror.Pods, "app", "web"}, errors.New("refused")}
	both := []failure{refused, {key{mirror.Events, "app", "e"}, errNoRoom}}
	atOwnLimit := mirror.Share{Held: 10, Limit: 10, Total: 10, Cap: 100, Targets: 1}
	atHubsLimit := mirror.Share{Held: 100, Limit: 500, Total: 100, Cap: 100, Targets: 1}
	for name, test := range map[string]struct {
		health          health
		reason, message string
	}{
		"all is mirrored":     {health{}, v1alpha1.ReasonMirrored, "The hub shows"},
		"nothing is selected": {health{nothingSelected: true}, v1alpha1.ReasonMirrored, "Nothing is mirrored"},
		"a mirror is refused": {health{failures: both[:1]}, v1alpha1.ReasonMirrorFailed, "Pod app/web"},
		"writes lag":          {health{failures: both[:1], behind: true, writesPerSecond: 7}, v1alpha1.ReasonBudgetExceeded, "7 writes a second"},
		"the target's limit":  {health{failures: both, behind: true, share: atOwnLimit}, v1alpha1.ReasonBudgetExceeded, "may have only 10."},
		"the hub's limit":     {health{failures: both, behind: true, share: atHubsLimit}, v1alpha1.ReasonBudgetExceeded, "of the hub's 100."},
	} {
		t.Run(name, func(t *testing.T) {
			NewWithT(t).Expect(test.health.report()).To(And(HaveField("Reason", test.reason), HaveField("Message", ContainSubstring(test.message))))
		})
	}
}
