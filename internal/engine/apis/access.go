package apis

import (
	"context"
	"fmt"
	"slices"
	"time"

	authorizationv1 "k8s.io/api/authorization/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	authorizationv1client "k8s.io/client-go/kubernetes/typed/authorization/v1"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
	"github.com/holdfast-dev/holdfast/internal/decide/heartbeat"
	"github.com/holdfast-dev/holdfast/internal/decide/targetrights"
	"github.com/holdfast-dev/holdfast/internal/decide/translate"
)

// accessCheck is the last answer to whether the target allows all that the runner may need.
type accessCheck struct {
	needs  []authorizationv1.ResourceAttributes
	at     time.Time
	denied string
}

// checkAccess returns a clause that names a missing verb and resource, or "".
// It asks before the need arises: a missing "delete" should not first show in a failover.
func (i *Importer) checkAccess(ctx context.Context, needs []authorizationv1.ResourceAttributes) string {
	if i.access.denied == "" && slices.Equal(i.access.needs, needs) && time.Since(i.access.at) < heartbeat.RefreshPeriod {
		return ""
	}
	ctx, cancel := context.WithTimeout(ctx, min(importTimeout, i.target.Timeout()))
	defer cancel()
	// If the target will not say, its refusals of real requests still do.
	if denied, err := firstDenied(ctx, i.target.Authorization(), needs); err == nil {
		i.access = accessCheck{needs, time.Now(), denied}
	}
	return i.access.denied
}

// rightsFor returns all that a runner may have to do on a target to which it sends those kinds.
func rightsFor(kinds []*translate.Kind, customResources bool) []authorizationv1.ResourceAttributes {
	sent := make([]v1alpha1.GroupResource, len(kinds))
	for i, kind := range kinds {
		sent[i] = kind.Ref()
	}
	var all []authorizationv1.ResourceAttributes
	for _, right := range targetrights.Required(sent, customResources) {
		for _, verb := range right.Verbs {
			all = append(all, authorizationv1.ResourceAttributes{Verb: verb, Group: right.Group, Resource: right.Resource})
		}
	}
	return all
}

func firstDenied(ctx context.Context, reviews authorizationv1client.AuthorizationV1Interface, wanted []authorizationv1.ResourceAttributes) (string, error) {
	// In a namespace that does not exist, only cluster-wide rules apply.
	review, err := reviews.SelfSubjectRulesReviews().Create(ctx,
		&authorizationv1.SelfSubjectRulesReview{Spec: authorizationv1.SelfSubjectRulesReviewSpec{Namespace: "holdfast-no-such-namespace"}}, metav1.CreateOptions{})
	if err != nil {
		return "", err
	}
	for _, need := range wanted {
		covers := func(list []string, value string) bool {
			return slices.Contains(list, "*") || slices.Contains(list, value)
		}
		if slices.ContainsFunc(review.Status.ResourceRules, func(rule authorizationv1.ResourceRule) bool {
			return len(rule.ResourceNames) == 0 && covers(rule.Verbs, need.Verb) && covers(rule.APIGroups, need.Group) && covers(rule.Resources, need.Resource)
		}) {
			continue
		}
		// Authorizers other than RBAC do not list their rules.
		answer, err := reviews.SelfSubjectAccessReviews().Create(ctx,
			&authorizationv1.SelfSubjectAccessReview{Spec: authorizationv1.SelfSubjectAccessReviewSpec{ResourceAttributes: &need}}, metav1.CreateOptions{})
		if err != nil {
			return "", err
		}
		if !answer.Status.Allowed {
			return fmt.Sprintf("it cannot %s resource %q in API group %q in all namespaces", need.Verb, need.Resource, need.Group), nil
		}
	}
	return "", nil
}
