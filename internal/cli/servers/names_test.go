package servers

import (
	"testing"

	. "github.com/onsi/gomega"

	"github.com/holdfast-dev/holdfast/internal/cli/session"
	"github.com/holdfast-dev/holdfast/internal/operator"
)

func TestClientCommandsKnowTheOperatorsNames(t *testing.T) {
	g := NewWithT(t)
	g.Expect(session.OperatorNamespace).To(Equal(operator.DefaultNamespace))
	g.Expect(session.LeaderLease).To(Equal(operator.LeaseName))
	g.Expect(session.CanaryDeployment).To(Equal(operator.CanaryName))
}
