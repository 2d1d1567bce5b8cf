package copies

import (
	"testing"

	. "github.com/onsi/gomega"

	"github.com/holdfast-dev/holdfast/internal/decide/translate"
)

// A kind that runs once, with the plain handler, would run again whenever its copy went missing.
func TestEveryKindThatRunsOnceHasAHandlerForThat(t *testing.T) {
	for _, kind := range translate.Kinds {
		_, handled := handlerOf(kind).(runKind)
		NewWithT(t).Expect(handled).To(Equal(kind.RunOnce), kind.Name)
	}
}
