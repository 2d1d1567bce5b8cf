package placements

import (
	"context"
	"time"

	"k8s.io/apimachinery/pkg/util/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
	"github.com/holdfast-dev/holdfast/internal/decide/workspace"
	"github.com/holdfast-dev/holdfast/internal/hub/access"
)

// +kubebuilder:rbac:groups=authorization.k8s.io,resources=subjectaccessreviews,verbs=create

// Rights checks again, from time to time, that whoever last changed a Placement may still use another workspace's targets.
type Rights struct {
	reviews client.Writer
	period  time.Duration
	// answers holds whether each question was allowed, for one period.
	answers *cache.Expiring
}

type question struct{ author, location string }

// NewRights returns Rights that ask the hub about each author once in a period.
func NewRights(reviews client.Writer, period time.Duration) *Rights {
	return &Rights{reviews: reviews, period: period, answers: cache.NewExpiring()}
}

// revoked returns the user of each Placement whose author lacks the right, and when to ask again.
// A Placement without an author is older than that record, and gets one with its next change.
func (r *Rights) revoked(ctx context.Context, tree workspace.Tree, placements []v1alpha1.Placement) (users map[string]string, recheck time.Time, err error) {
	users = map[string]string{}
	for i := range placements {
		p := &placements[i]
		location := tree.Resolve(p.Namespace, p.Spec.LocationWorkspace)
		author, recorded := access.AuthorOf(p)
		if !recorded || location == nil || location.Spec.Namespace == p.Namespace {
			continue
		}
		recheck = time.Now().Add(r.period)
		q := question{p.Annotations[v1alpha1.AuthorAnnotation], location.Spec.Namespace}
		allowed, known := r.answers.Get(q)
		if !known {
			if allowed, err = access.Allows(ctx, r.reviews, author, access.Bind("synctargets", q.location, "")); err != nil {
				return nil, recheck, err
			}
			r.answers.Set(q, allowed, r.period)
		}
		if allowed != true {
			users[p.Name] = author.Username
		}
	}
	return users, recheck, nil
}
