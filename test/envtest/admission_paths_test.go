package envtest_test

import (
	"fmt"
	"os"
	"regexp"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
)

var _ = Describe("A workspace path", Label("admission"), func() {
	DescribeTable("gets its answer in", func(ctx SpecContext, kind, spec, field string) {
		admissionWorkspaceAt(ctx, admissionName(), "root:team")
		home, admin := admissionWorkspace(ctx), admissionAs("")
		table, err := os.ReadFile("../../internal/decide/workspace/testdata/paths.tsv")
		Expect(err).NotTo(HaveOccurred())
		rows := regexp.MustCompile(`(?m)^\|(.*)\|\t(.*)$`).FindAllStringSubmatch(string(table), -1)
		Expect(rows).To(HaveLen(strings.Count(string(table), "\n|")))

		for _, row := range rows {
			By(row[0])
			err := admin.try(ctx, admissionObject(kind, home, "typed", fmt.Sprintf(spec, row[1])))
			causes, refused := strings.CutPrefix(row[2], "refused: ")
			if !refused {
				Expect(err).NotTo(HaveOccurred())
				continue
			}
			Expect(err).To(admissionInvalid(field + ":"))
			wording := strings.NewReplacer("suggests path", "use path", "suggests", "the nearest existing path is", "names the", "the")
			for cause := range strings.SplitSeq(wording.Replace(causes), "; ") {
				Expect(strings.ReplaceAll(err.Error(), `"`, "")).To(ContainSubstring(cause))
			}
		}

		By("being too long to repeat")
		err = admin.try(ctx, admissionObject(kind, home, "typed", fmt.Sprintf(spec, "root"+strings.Repeat(":a", 100_000))))
		Expect(err).To(admissionInvalid(field+":", "512"))
		Expect(len(err.Error())).To(BeNumerically("<", 300))
	},
		Entry("a target's exports", "SyncTarget", "{supportedAPIExports: [{}, {path: %q}]}", "spec.supportedAPIExports[1].path"),
		Entry("a placement's location", "Placement", "{locationWorkspace: %q}", "spec.locationWorkspace"),
		Entry("a placement's exports", "Placement", "{apiExports: [{path: %q}]}", "spec.apiExports[0].path"),
	)

	It("is checked when it changes, and not when its workspace has vanished", func(ctx SpecContext) {
		home, gone, admin := admissionWorkspace(ctx), admissionWorkspace(ctx), admissionAs("")
		target := admissionObject("SyncTarget", home, "east", "{supportedAPIExports: [{path: 'root:"+gone+"'}]}")
		placement := admissionObject("Placement", home, "all", "{locationWorkspace: 'root:"+gone+"', apiExports: [{path: 'root:"+gone+"'}]}")
		Expect(admin.Create(ctx, target)).To(Succeed())
		Expect(admin.Create(ctx, placement)).To(Succeed())
		Expect(admin.Delete(ctx, admissionObject("Workspace", "", gone, ""))).To(Succeed())

		Expect(admin.Patch(ctx, target, admissionPatch("spec: {supportedAPIExports: [{}, {path: 'root:"+gone+"'}]}"))).To(Succeed())
		Expect(admin.Patch(ctx, placement, admissionPatch("spec: {statefulPolicy: Recreate, locationSelectors: [{}]}"))).To(Succeed())
		Expect(admin.Patch(ctx, target, admissionPatch("spec: {supportedAPIExports: [{path: compute}]}"))).To(admissionInvalid(`"root:compute"`))
		Expect(admin.Patch(ctx, placement, admissionPatch("spec: {locationWorkspace: compute}"))).To(admissionInvalid(`"root:compute"`))
	})
})
