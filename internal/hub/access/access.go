// Package access asks the hub what a user may do, and keeps the record of whose right a Placement rests on.
package access

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"strings"

	authenticationv1 "k8s.io/api/authentication/v1"
	authorizationv1 "k8s.io/api/authorization/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
	"github.com/holdfast-dev/holdfast/internal/kube/nested"
)

// Bind is the right to use a Workspace, APIExport or SyncTarget of another workspace. An empty name stands for all.
func Bind(resource, namespace, name string) authorizationv1.ResourceAttributes {
	return authorizationv1.ResourceAttributes{Verb: v1alpha1.BindVerb, Group: v1alpha1.GroupName, Resource: resource, Namespace: namespace, Name: name}
}

// Allows reports whether a user may do something.
func Allows(ctx context.Context, hub client.Writer, user authenticationv1.UserInfo, action authorizationv1.ResourceAttributes) (bool, error) {
	review := &authorizationv1.SubjectAccessReview{Spec: authorizationv1.SubjectAccessReviewSpec{
		ResourceAttributes: &action,
		User:               user.Username,
		UID:                user.UID,
		Groups:             user.Groups,
		Extra:              map[string]authorizationv1.ExtraValue{},
	}}
	for key, values := range user.Extra {
		review.Spec.Extra[key] = authorizationv1.ExtraValue(values)
	}
	if err := hub.Create(ctx, review); err != nil {
		return false, fmt.Errorf("asking whether user %q may %s %s: %w", user.Username, action.Verb, action.Resource, err)
	}
	return review.Status.Allowed, nil
}

// Self returns the name by which the hub knows a client's user.
func Self(ctx context.Context, hub client.Writer) (string, error) {
	review := &authenticationv1.SelfSubjectReview{}
	if err := hub.Create(ctx, review); err != nil {
		return "", fmt.Errorf("asking the hub for the operator's user name: %w", err)
	}
	return review.Status.UserInfo.Username, nil
}

// SetAuthor records who is changing a Placement. It leaves out what describes only this one login.
func SetAuthor(placement *v1alpha1.Placement, user authenticationv1.UserInfo) {
	user.Extra = maps.Clone(user.Extra)
	maps.DeleteFunc(user.Extra, func(key string, _ authenticationv1.ExtraValue) bool {
		return strings.HasPrefix(key, "authentication.kubernetes.io/")
	})
	metav1.SetMetaDataAnnotation(&placement.ObjectMeta, v1alpha1.AuthorAnnotation, string(nested.Encode(user)))
}

// AuthorOf returns who last changed a Placement, if that is recorded.
func AuthorOf(placement *v1alpha1.Placement) (author authenticationv1.UserInfo, recorded bool) {
	err := json.Unmarshal([]byte(placement.Annotations[v1alpha1.AuthorAnnotation]), &author)
	return author, err == nil && author.Username != ""
}
