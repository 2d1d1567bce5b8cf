package chart_test

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
)

var _ = Describe("helm uninstall", func() {
	const check = "Job/holdfast-uninstall-check"

	It("first asks a cluster hub, once, whether anything would run twice", func() {
		rendered := parse(template())
		Expect(rendered).To(HaveKey(check))
		Expect(rendered[check].GetAnnotations()).To(And(
			HaveKeyWithValue("helm.sh/hook", "pre-delete"), HaveKeyWithValue("helm.sh/hook-output-log-policy", "hook-failed")))
		Expect(rendered[check].Object["spec"]).To(HaveKeyWithValue("backoffLimit", BeZero()))
		pod := objects{check: rendered[check]}.pods()[0]
		Expect(pod.RestartPolicy).To(BeEquivalentTo("Never"))
		Expect(pod.Containers[0].Args).To(HaveExactElements("uninstall", "--check"))
		Expect(rendered).To(HaveKey("ServiceAccount/" + pod.ServiceAccountName))
	})

	It("asks nothing of the cluster that hosts a control plane", func() {
		Expect(parse(template(controlPlane))).NotTo(HaveKey(check))
	})
})
