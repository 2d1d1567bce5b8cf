//go:build e2e

package e2e_test

import (
	"os"
	"os/exec"
	"path/filepath"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
)

var _ = It("works, and completes, as a plugin of kubectl from a release's archive", Label("plugin"), func() {
	archive := filepath.Dir(setting("E2E_HOLDFAST"))
	// A plugin's name must come before any flag.
	kubectl := hub.in("").with("PATH=" + archive + string(filepath.ListSeparator) + os.Getenv("PATH")).kubectl
	Expect(kubectl("holdfast", "ws", "tree")).To(ContainSubstring("compute"))
	Expect(kubectl("__complete", "holdfast", "workload", "dr")).To(HavePrefix("drain"))
	Expect(output(exec.Command("bash", "-c", `source "$0" && complete -p holdfast`, filepath.Join(archive, "completion", "holdfast.bash")))).
		To(HaveSuffix(" holdfast\n"))
})
