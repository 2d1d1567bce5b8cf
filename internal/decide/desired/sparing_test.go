package desired

import (
	"testing"

	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
	"github.com/holdfast-dev/holdfast/internal/decide/translate"
	"github.com/holdfast-dev/holdfast/internal/kube/nested"
)

// asWritten returns the copy that a target has from before namespaces were translated and pull secrets were sent.
func asWritten(t *testing.T, in Inputs) *translate.Object {
	d := For(in)
	d.to.SelectorsAsWritten, d.to.PullSecrets = true, ""
	return manifest(t, d)
}

func TestReadyPodsAreNotReplacedForAnAddition(t *testing.T) {
	web := func(image string) Inputs {
		in := inputs(t, "apps", "deployments", `{"apiVersion": "apps/v1", "kind": "Deployment", "metadata": {"name": "web", "namespace": "shop"},
			"spec": {"template": {"spec": {"containers": [{"name": "web", "image": "`+image+`"}],
			"affinity": {"podAffinity": {"requiredDuringSchedulingIgnoredDuringExecution": [{"namespaces": ["front"]}]}}}}}}`)
		in.Account = &corev1.ServiceAccount{ImagePullSecrets: []corev1.LocalObjectReference{{Name: "registry"}}}
		return in
	}
	for name, test := range map[string]struct {
		image         string
		ready         int64
		added, spared bool
	}{
		"unchanged":                           {"web:1", 1, true, true},
		"a new image":                         {"web:2", 1, true, false},
		"no ready pod":                        {"web:1", 0, true, false},
		"none ready, from an earlier release": {"web:1", 0, false, true},
	} {
		t.Run(name, func(t *testing.T) {
			g, in := NewWithT(t), web(test.image)
			in.Existing = asWritten(t, web("web:1"))
			origin, _ := in.Owner.OriginOf(in.Existing)
			origin.Added = test.added
			in.Existing.SetAnnotations(map[string]string{v1alpha1.OriginAnnotation: string(nested.Encode(origin))})
			in.Existing.Object["status"] = map[string]any{"readyReplicas": test.ready}
			want, err := For(in).Copy()
			if g.Expect(err).NotTo(HaveOccurred()); test.spared {
				g.Expect(want.Hash).To(Equal(For(in).sentHash()))
				g.Expect(want.Warnings).To(ConsistOf(HaveField("Reason", v1alpha1.WarningAwaitsRollout)))
			} else {
				g.Expect(want.Additions()).To(Equal(translate.Additions{PullSecrets: "registry", Affinity: true}))
			}
		})
	}
}

func TestAPolicyThatSeemsToMeanTheTargetsNamespacesIsNotClosedUnasked(t *testing.T) {
	policy := func(selector, scope, label string) Inputs {
		return inputs(t, "networking.k8s.io", "networkpolicies", `{"apiVersion": "networking.k8s.io/v1", "kind": "NetworkPolicy",
			"metadata": {"name": "web", "labels": {"a": "`+label+`"}, "annotations": {"workload.kcp.io/namespace-selectors": "`+scope+`"}},
			"spec": {"ingress": [{"from": [{"namespaceSelector": `+selector+`}]}]}}`)
	}
	const byLabel = `{"matchLabels": {"tier": "front"}}`
	for name, test := range map[string]struct {
		selector, scope, label  string
		matches, spared, warned bool
	}{
		"it matches a hub namespace":  {byLabel, "", "same", true, false, false},
		"it matches none":             {byLabel, "", "same", false, true, true},
		"it matches all":              {`{}`, "", "same", true, true, true},
		"it has been changed":         {byLabel, "", "other", false, false, true},
		"its user means the hub's":    {byLabel, "Hub", "same", false, false, false},
		"its user means the target's": {byLabel, "Target", "same", true, true, false},
	} {
		t.Run(name, func(t *testing.T) {
			g, in := NewWithT(t), policy(test.selector, test.scope, test.label)
			in.Existing, in.SelectsAny = asWritten(t, policy(test.selector, "", "same")), func(*metav1.LabelSelector) bool { return test.matches }
			want, err := For(in).Copy()
			g.Expect(err).NotTo(HaveOccurred())
			spared, warned := want.Hash == For(in).sentHash(), len(want.Warnings) > 0
			g.Expect(spared).To(Equal(test.spared))
			g.Expect(warned).To(Equal(test.warned))
		})
	}
}
