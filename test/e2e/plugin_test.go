//go:build e2e

package e2e_test

import (
	"os"
	"os/exec"
	"path/filepath"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/holdfast-dev/holdfast/test/internal/terminal"
)

var _ = It("works, and completes, as a plugin of kubectl from a release's archive", Label("plugin"), func() {
	archive := filepath.Dir(terminal.Setting("E2E_HOLDFAST"))
	// A plugin's name must come before any flag.
	kubectl := hub.In("").With("PATH=" + archive + string(filepath.ListSeparator) + os.Getenv("PATH")).Kubectl
	Expect(kubectl("holdfast", "ws", "tree")).To(ContainSubstring("compute"))
	Expect(kubectl("__complete", "holdfast", "workload", "dr")).To(HavePrefix("drain"))
	Expect(terminal.Output(exec.Command("bash", "-c", `source "$0" && complete -p holdfast`, filepath.Join(archive, "completion", "holdfast.bash")))).
		To(HaveSuffix(" holdfast\n"))
})
