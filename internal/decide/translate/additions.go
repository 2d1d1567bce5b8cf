package translate

import (
	"cmp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/json"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
	"github.com/holdfast-dev/holdfast/internal/kube/nested"
)

// Additions are what a pod template gets on its way down that can change while its original does not. On a cluster such a
// change replaces no pod. So a workload's copy can be made with the Additions that it has, until its next rollout.
type Additions struct {
	// PullSecrets are those of its ServiceAccount, with commas between.
	PullSecrets string
	// Affinity is true if the namespaces in its affinity are translated.
	Affinity bool
}

// AdditionsOf returns what an object's pod template was given.
func (k *Kind) AdditionsOf(o *Object) Additions {
	annotations := nested.At[fields](k.template(o), "metadata", "annotations")
	return Additions{nested.At[string](annotations, v1alpha1.PullSecretsAnnotation), annotations[v1alpha1.AffinityAnnotation] != nil}
}

// Additions returns what the copy's pod template is given.
func (c *Copy) Additions() Additions { return c.kind.AdditionsOf(c.object) }

// AccountOf returns the hub's ServiceAccount that an original's pods run as.
func (k *Kind) AccountOf(original *Object) string {
	return cmp.Or(namedAccount(nested.At[fields](original.Object, k.podSpec...)), DefaultAccount)
}

// PullSecretsFrom returns the value of Additions.PullSecrets for an original whose pods run as an account, which may be nil.
// As on a cluster, pods that name pull secrets of their own get none.
func (k *Kind) PullSecretsFrom(account *corev1.ServiceAccount, original *Object) string {
	own := nested.Items(nested.At[fields](original.Object, k.podSpec...), "imagePullSecrets")
	if account == nil || slices.ContainsFunc(own, func(ref fields) bool { return !k.generatedFor(account.Name, ref) }) {
		return ""
	}
	var names []string
	for _, ref := range account.ImagePullSecrets {
		if ref.Name != "" && !isGeneratedPullSecret(account.Name, ref.Name) && !slices.Contains(names, ref.Name) {
			names = append(names, ref.Name)
		}
	}
	return strings.Join(names, ",")
}

// isGeneratedPullSecret reports whether a name is that of the Secret which OpenShift makes for an account, with a token for its own registry.
func isGeneratedPullSecret(account, name string) bool {
	return strings.HasPrefix(name, account+"-dockercfg-")
}

// generatedFor reports whether a pull secret is one that admission has given a Pod from its account. A template's are its user's own.
func (k *Kind) generatedFor(account string, ref fields) bool {
	return k == Pods && isGeneratedPullSecret(account, nested.At[string](ref, "name"))
}

func (k *Kind) pullSecretsDown(template fields, account, names string) {
	spec := nested.At[fields](template, "spec")
	dropItems(spec, "imagePullSecrets", func(ref fields) bool { return k.generatedFor(account, ref) })
	if names == "" {
		return
	}
	for name := range strings.SplitSeq(names, ",") {
		spec["imagePullSecrets"] = append(nested.At[[]any](spec, "imagePullSecrets"), fields{"name": name})
	}
	annotate(template, v1alpha1.PullSecretsAnnotation, names)
}

// RemoveAdditions takes them out of a pod template, in place. A Pod keeps its pull secrets, which it would show on a cluster too.
func RemoveAdditions(template map[string]any) {
	spec, annotations := nested.At[fields](template, "spec"), nested.At[fields](template, "metadata", "annotations")
	if spec == nil || (annotations[v1alpha1.PullSecretsAnnotation] == nil && annotations[v1alpha1.AffinityAnnotation] == nil) {
		return
	}
	if added := strings.Split(nested.At[string](annotations, v1alpha1.PullSecretsAnnotation), ","); added[0] != "" && template["kind"] == nil {
		dropItems(spec, "imagePullSecrets", func(ref fields) bool { return slices.Contains(added, nested.At[string](ref, "name")) })
	}
	var written fields
	if json.Unmarshal([]byte(nested.At[string](annotations, v1alpha1.AffinityAnnotation)), &written) == nil {
		spec["affinity"] = written
	}
	delete(annotations, v1alpha1.PullSecretsAnnotation)
	if delete(annotations, v1alpha1.AffinityAnnotation); len(annotations) == 0 {
		delete(nested.At[fields](template, "metadata"), "annotations")
	}
}
