package translate

import (
	"cmp"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
	"github.com/holdfast-dev/holdfast/internal/kube/nested"
)

// What client-go's InClusterConfig reads. A container's own variables win over the kubelet's.
const (
	hostVariable = "KUBERNETES_SERVICE_HOST"
	portVariable = "KUBERNETES_SERVICE_PORT"
	accountPath  = "/var/run/secrets/kubernetes.io/serviceaccount"
)

const accessVolume = "holdfast-hub-access"

// downwardNames maps what the downward API would answer with the target's names to the annotations that hold the hub's.
var downwardNames = map[string]string{
	"metadata.namespace":      v1alpha1.NamespaceAnnotation,
	"spec.serviceAccountName": v1alpha1.ServiceAccountAnnotation,
}

func annotationPath(key string) string { return "metadata.annotations['" + key + "']" }

// addHubConfig gives a template in-cluster config that leads to the hub, and notes in the record what
// RestoreTemplate needs to undo that. It returns the tokens that the template's volumes project.
func addHubConfig(template fields, record *podRecord, hubNamespace, targetNamespace string) ([]Grant, error) {
	spec := nested.At[fields](template, "spec")
	record.Account = namedAccount(spec)
	if automount, said := spec["automountServiceAccountToken"].(bool); said {
		record.Automount = &automount
	}
	account := cmp.Or(record.Account, DefaultAccount)
	dropIdentity(spec)

	names := map[string]string{}
	if hubNamespace != targetNamespace {
		names[v1alpha1.NamespaceAnnotation] = hubNamespace
	}
	if account != DefaultAccount {
		names[v1alpha1.ServiceAccountAnnotation] = account
	}
	grants, err := projectTokens(spec, record, account)
	if err != nil {
		return nil, err
	}
	// The annotations are set even if nothing refers to them yet: an ephemeral container may be added that does.
	for key, name := range names {
		annotate(template, key, name)
	}
	for _, ref := range fieldRefs(spec) {
		if key := downwardNames[nested.At[string](ref, "fieldPath")]; names[key] != "" {
			ref["fieldPath"] = annotationPath(key)
		}
	}

	for _, container := range allContainers(spec) {
		// First, so that the container's other variables can refer to them.
		var env []any
		for _, variable := range record.variables() {
			if !has(container, "env", "name", variable.Name) {
				env = append(env, toFields(variable))
			}
		}
		container["env"] = append(env, nested.At[[]any](container, "env")...)
	}
	if record.Mounted {
		mountToken(spec, Grant{Account: account})
	}
	return grants, nil
}

func (a HubAddress) variables() []corev1.EnvVar {
	return []corev1.EnvVar{{Name: hostVariable, Value: a.Host}, {Name: portVariable, Value: a.Port}}
}

func has(from fields, list, key, value string) bool {
	return slices.ContainsFunc(nested.Items(from, list), func(item fields) bool { return item[key] == value })
}

// mountToken leaves out, as Kubernetes does, a container that has something of its own at the path.
func mountToken(spec fields, grant Grant) {
	dropVolume(spec, accessVolume)
	spec["volumes"] = append(nested.At[[]any](spec, "volumes"), fields{"name": accessVolume, "secret": fields{"secretName": grant.SecretName()}})
	for _, container := range allContainers(spec) {
		if !has(container, "volumeMounts", "mountPath", accountPath) {
			container["volumeMounts"] = append(nested.At[[]any](container, "volumeMounts"), fields{"name": accessVolume, "mountPath": accountPath, "readOnly": true})
		}
	}
}

// fieldRefs returns a pod's uses of the downward API, uncopied.
func fieldRefs(spec fields) []fields {
	var users []fields
	for _, container := range allContainers(spec) {
		for _, variable := range nested.Items(container, "env") {
			users = append(users, nested.At[fields](variable, "valueFrom"))
		}
	}
	for _, volume := range nested.Items(spec, "volumes") {
		for _, source := range append(nested.Items(volume, "projected", "sources"), volume) {
			users = append(users, nested.Items(source, "downwardAPI", "items")...)
		}
	}
	var refs []fields
	for _, user := range users {
		if ref := nested.At[fields](user, "fieldRef"); ref != nil {
			refs = append(refs, ref)
		}
	}
	return refs
}

// projectTokens changes each volume that projects a ServiceAccount token, and the cluster's CA beside it,
// to read them from a Secret that holds the hub's. It returns the tokens that those Secrets need.
func projectTokens(spec fields, record *podRecord, account string) ([]Grant, error) {
	var grants []Grant
	for _, volume := range slices.DeleteFunc(nested.Items(spec, "volumes"), func(v fields) bool { return !projectsToken(v) }) {
		var projected corev1.ProjectedVolumeSource
		if err := runtime.DefaultUnstructuredConverter.FromUnstructured(nested.At[fields](volume, "projected"), &projected); err != nil {
			return nil, fmt.Errorf("reading volume %s: %w", volume["name"], err)
		}
		if record.Projections == nil {
			record.Projections = map[string][]corev1.VolumeProjection{}
		}
		record.Projections[nested.At[string](volume, "name")] = projected.Sources

		sources := nested.At[[]any](volume, "projected", "sources")
		fromSecret := func(i int, files ...corev1.KeyToPath) {
			name := corev1.LocalObjectReference{Name: grants[len(grants)-1].SecretName()}
			sources[i] = toFields(corev1.VolumeProjection{Secret: &corev1.SecretProjection{LocalObjectReference: name, Items: files}})
		}
		for i, source := range projected.Sources {
			if token := source.ServiceAccountToken; token != nil {
				grants = append(grants, grantOf(account, token))
				fromSecret(i, corev1.KeyToPath{Key: corev1.ServiceAccountTokenKey, Path: token.Path})
			}
		}
		for i, source := range projected.Sources {
			switch ca := source.ConfigMap; {
			case ca == nil || ca.Name != RootCAName:
			case len(ca.Items) > 0:
				fromSecret(i, ca.Items...)
			default:
				fromSecret(i, corev1.KeyToPath{Key: corev1.ServiceAccountRootCAKey, Path: corev1.ServiceAccountRootCAKey})
			}
		}
	}
	return grants, nil
}

// grantOf keeps the requested lifetime only of a token for another audience. A token for
// the hub gets Holdfast's own, since it must stay valid while the link to the target is down.
func grantOf(account string, token *corev1.ServiceAccountTokenProjection) Grant {
	grant := Grant{Account: account, Audience: token.Audience}
	if token.Audience != "" && token.ExpirationSeconds != nil {
		grant.Seconds = *token.ExpirationSeconds
	}
	return grant
}

// RestoreTemplate takes in-cluster config and Additions out of a pod template, or a Pod,
// in place, so that it reads as its original did. It does nothing to one that was given none.
func RestoreTemplate(template map[string]any) {
	RemoveAdditions(template)
	record, spec := recordOf(template), nested.At[fields](template, "spec")
	if record.APIServer == "" || spec == nil {
		return
	}
	annotations := nested.At[fields](template, "metadata", "annotations")
	for _, key := range []string{v1alpha1.InClusterAnnotation, v1alpha1.NamespaceAnnotation, v1alpha1.ServiceAccountAnnotation} {
		delete(annotations, key)
	}
	if len(annotations) == 0 {
		delete(nested.At[fields](template, "metadata"), "annotations")
	}
	if record.APIServer != v1alpha1.APIServerHub {
		return
	}

	delete(spec, "automountServiceAccountToken")
	if record.Automount != nil {
		spec["automountServiceAccountToken"] = *record.Automount
	}
	if record.Account != "" {
		spec["serviceAccountName"], spec["serviceAccount"] = record.Account, record.Account
	}
	dropVolume(spec, accessVolume)
	for _, container := range allContainers(spec) {
		dropItems(container, "env", func(v fields) bool {
			return slices.Contains(record.variables(), corev1.EnvVar{Name: nested.At[string](v, "name"), Value: nested.At[string](v, "value")})
		})
	}
	for _, ref := range fieldRefs(spec) {
		for path, key := range downwardNames {
			if ref["fieldPath"] == annotationPath(key) {
				ref["fieldPath"] = path
			}
		}
	}
	for _, volume := range nested.Items(spec, "volumes") {
		if sources, projected := record.Projections[nested.At[string](volume, "name")], nested.At[fields](volume, "projected"); sources != nil && projected != nil {
			projected["sources"] = toFields(corev1.ProjectedVolumeSource{Sources: sources})["sources"]
		}
	}
}
