package workloadsync

import (
	"testing"

	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
	"github.com/holdfast-dev/holdfast/internal/cli/resourcename"
)

func TestParseLabels(t *testing.T) {
	g := NewWithT(t)
	g.Expect(parseLabels([]string{"example.com/a=1", "b="})).To(Equal(map[string]string{"example.com/a": "1", "b": ""}))
	for want, items := range map[string][]string{"KEY=VALUE": {"a"}, "non-empty": {"=1"}, "valid label": {"a==1"}, "both": {"a=1", "a=2"}} {
		g.Expect(parseLabels(items)).Error().To(MatchError(ContainSubstring(want)))
	}
}

func TestSupportedExports(t *testing.T) {
	type refs = []v1alpha1.APIExportReference
	own, ownByPath := v1alpha1.APIExportReference{Export: "kubernetes"}, v1alpha1.APIExportReference{Path: "root:team", Export: "kubernetes"}
	other := v1alpha1.APIExportReference{Path: "root:compute", Export: "kubernetes"}
	for name, tc := range map[string]struct {
		request   syncRequest
		has, want refs
	}{
		"new":                    {syncRequest{exports: refs{other, ownByPath}}, nil, refs{own, other}},
		"rerun":                  {syncRequest{}, refs{other}, refs{other}},
		"rerun with resources":   {syncRequest{resources: []string{"deploy"}}, refs{other}, refs{other, own}},
		"own export by its path": {syncRequest{resources: []string{"deploy"}}, refs{ownByPath}, refs{ownByPath}},
	} {
		t.Run(name, func(t *testing.T) {
			target := &v1alpha1.SyncTarget{Spec: v1alpha1.SyncTargetSpec{SupportedAPIExports: tc.has}}
			if tc.has != nil {
				target.UID = "stored"
			}
			tc.request.applyTo(target, "root:team")
			NewWithT(t).Expect(target.Spec.SupportedAPIExports).To(Equal(tc.want))
		})
	}
}

func TestOwnsSecret(t *testing.T) {
	madeFor := func(name string) metav1.ObjectMeta {
		return metav1.ObjectMeta{UID: "stored", Annotations: map[string]string{v1alpha1.KubeconfigForAnnotation: name}}
	}
	for name, tc := range map[string]struct {
		secret metav1.ObjectMeta
		users  []string
		want   bool
	}{
		"missing":                     {metav1.ObjectMeta{}, nil, true},
		"missing, awaited by another": {metav1.ObjectMeta{}, []string{"west"}, false},
		"a stranger's":                {metav1.ObjectMeta{UID: "stored"}, nil, false},
		"named by the target":         {metav1.ObjectMeta{UID: "stored"}, []string{"east"}, true},
		"left by an earlier run":      {madeFor("east"), nil, true},
		"left by another target":      {madeFor("west"), nil, false},
		"shared":                      {madeFor("east"), []string{"east", "west"}, false},
		"a controller's":              {metav1.ObjectMeta{UID: "stored", OwnerReferences: []metav1.OwnerReference{{}}}, []string{"east"}, false},
	} {
		t.Run(name, func(t *testing.T) {
			targets := make([]v1alpha1.SyncTarget, len(tc.users))
			for i, user := range tc.users {
				targets[i].Name, targets[i].Spec.Connection.KubeconfigSecretRef = user, &v1alpha1.SecretKeyReference{Name: "credentials"}
			}
			tc.secret.Name = "credentials"
			NewWithT(t).Expect(ownsSecret("east", &corev1.Secret{ObjectMeta: tc.secret}, targets)).To(Equal(tc.want))
		})
	}
}

func TestPublishAdvice(t *testing.T) {
	onHub := resourcename.Discovery{Lists: []*metav1.APIResourceList{{GroupVersion: "hub.io/v1", APIResources: []metav1.APIResource{{Name: "things"}}}}}
	w := &v1alpha1.Workspace{ObjectMeta: metav1.ObjectMeta{Name: "team"}, Spec: v1alpha1.WorkspaceSpec{PublishAPIGroups: []string{"allowed.io"}}}
	for group, want := range map[string]string{
		"resource.k8s.io": "^$", "hub.io": "^$", "allowed.io": "^$",
		"new.io": `kubectl patch workspaces.workload.kcp.io team --type=merge -p '{"spec":{"publishAPIGroups":\["allowed.io","new.io"\]}}'`,
	} {
		NewWithT(t).Expect(publishAdvice(w, []v1alpha1.GroupResource{{Group: group, Resource: "things"}}, onHub, "kubectl")).To(MatchRegexp(want))
	}
}
