package envtest_test

import (
	"fmt"
	"os/exec"
	"regexp"
	"strings"
	"unicode/utf8"

	"github.com/creack/pty"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/gbytes"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
)

var _ = Describe("status, on a terminal", Label("commands", "observe"), func() {
	const (
		rows, columns = 20, 80
		wipe          = "\x1b[H\x1b[2J"
		red           = "\x1b[31m"
	)
	colours := regexp.MustCompile("\x1b\\[[0-9]+m")

	It("is coloured unless told otherwise, and its watch fits the screen", func(ctx SpecContext) {
		t := newTenant(ctx)
		for i := range rows {
			edge := &site{tenant: t, target: &v1alpha1.SyncTarget{ObjectMeta: metav1.ObjectMeta{Namespace: t.home, Name: fmt.Sprintf("edge-%d", i)}}}
			t.create(ctx, edge.target)
			DeferCleanup(edge.dismantleTarget)
		}
		watch := func(variables ...string) *gbytes.Buffer {
			GinkgoHelper()
			cmd := exec.Command(holdfastBinary, "status", "--watch", "--kubeconfig", t.hub.KubeconfigPath)
			cmd.Env = append(append(cmd.Environ(), "TERM=xterm", "NO_COLOR="), variables...)
			terminal, err := pty.StartWithSize(cmd, &pty.Winsize{Rows: rows, Cols: columns})
			Expect(err).NotTo(HaveOccurred())
			DeferCleanup(func() {
				Expect(cmd.Process.Kill()).To(Succeed())
				_, _ = cmd.Wait(), terminal.Close()
			})
			return gbytes.BufferReader(terminal)
		}
		// A picture is whole once the next has begun.
		firstPicture := func(screen *gbytes.Buffer) string {
			GinkgoHelper()
			pictures := func() []string { return strings.Split(string(screen.Contents()), wipe)[1:] }
			Eventually(func() int { return len(pictures()) }).Should(BeNumerically(">", 1))
			return strings.ReplaceAll(pictures()[0], "\r", "")
		}
		coloured, plain, dumb := watch(), watch("NO_COLOR=1"), watch("TERM=dumb")

		picture := firstPicture(coloured)
		Expect(picture).To(ContainSubstring(red))
		lines := strings.Split(colours.ReplaceAllString(picture, ""), "\n")
		Expect(len(lines)).To(BeNumerically("<=", rows), picture)
		Expect(lines).To(HaveEach(WithTransform(utf8.RuneCountInString, BeNumerically("<=", columns))), picture)

		Expect(firstPicture(plain)).To(And(ContainSubstring("targets"), Not(ContainSubstring("\x1b"))))

		Eventually(dumb).Should(gbytes.Say("(?s)^--- .*TARGET"))
		Expect(string(dumb.Contents())).NotTo(ContainSubstring("\x1b"))
	})
})
