package runner

import (
	"context"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/utils/keymutex"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/holdfast-dev/holdfast/internal/decide/translate"
	"github.com/holdfast-dev/holdfast/internal/engine/binding"
	"github.com/holdfast-dev/holdfast/internal/engine/inventory"
	"github.com/holdfast-dev/holdfast/internal/engine/target"
	"github.com/holdfast-dev/holdfast/internal/hub/eviction"
	"github.com/holdfast-dev/holdfast/internal/kube/queue"
)

const (
	// evictionLag is how long an eviction that was allowed gets to reach the target, before the next one is tried regardless.
	evictionLag = 3 * time.Second
	// budgetLag is how long a budget that was deleted on the hub gets to leave the target.
	budgetLag    = time.Second
	evictionPoll = 50 * time.Millisecond
)

// evictions answers the webhook's questions about one target. It only tries each eviction. The real one
// follows when the hub has deleted the Pod, and the target's budgets guard that one too.
type evictions struct {
	hub       *Hub
	target    *target.Target
	writer    *target.Writer
	inventory *inventory.Inventory
	bindings  *binding.Set
	// questions has the keys of their ConfigMaps.
	questions *queue.Queue[client.ObjectKey]
	// turns lets one question through at a time for each namespace.
	turns keymutex.KeyMutex
}

func (e *evictions) run(ctx context.Context) {
	e.questions.Work(ctx, func(ctx context.Context) bool { return ctx.Err() == nil }, e.answer)
}

func (e *evictions) answer(ctx context.Context, key client.ObjectKey) error {
	read := func() (eviction.Question, bool, bool) {
		return eviction.Read(e.hub.Originals.Get(translate.ConfigMaps, key.Namespace, key.Name))
	}
	q, found, _ := read()
	if !found {
		return nil
	}
	e.turns.LockKey(q.Namespace)
	defer e.turns.UnlockKey(q.Namespace) //nolint:errcheck // It always returns nil.
	if _, _, open := read(); !open {
		return nil
	}
	pod, err := e.try(ctx, q)
	refusal := ""
	// An unreachable or paused target refuses nothing now. It gets the eviction later.
	if apierrors.IsTooManyRequests(err) || apierrors.IsForbidden(err) {
		refusal = target.Describe(err)
	}
	if answerErr := eviction.Answer(ctx, e.hub.Cache, key, refusal); answerErr != nil || err != nil || pod == nil {
		return answerErr
	}
	// The next question must find this eviction counted in the budgets.
	_ = wait.PollUntilContextTimeout(ctx, evictionPoll, evictionLag, false, func(ctx context.Context) (bool, error) {
		now, err := e.target.Get(ctx, translate.Pods.GroupVersionResource, pod.GetNamespace(), pod.GetName())
		return now == nil || now.GetUID() != pod.GetUID() || now.GetDeletionTimestamp() != nil, err
	})
	return nil
}

// try returns the Pod on the target, or nil if there is none to ask about, and the target's answer to a dry run of its eviction.
func (e *evictions) try(ctx context.Context, q eviction.Question) (*translate.Object, error) {
	a := e.bindings.Assignment(q.Namespace)
	if a == nil || !e.target.State().Up() {
		return nil, nil
	}
	onHub, ns := &corev1.Pod{}, e.inventory.Locate(a)
	if err := e.hub.Live.Get(ctx, client.ObjectKey{Namespace: q.Namespace, Name: q.Name}, onHub); err != nil || ns == nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(ctx, eviction.Patience)
	defer cancel()
	pod, err := realPod(ctx, e.target, onHub, ns.GetName())
	if err != nil {
		return nil, err
	}
	e.awaitDeletedBudgets(ctx, q.Namespace, ns.GetName())
	return pod, e.writer.DryRunEvict(ctx, pod)
}

// awaitDeletedBudgets gives the copies of budgets that a user has just deleted a moment to go, so that they refuse nothing.
func (e *evictions) awaitDeletedBudgets(ctx context.Context, namespace, targetNamespace string) {
	copies, onHub := e.inventory.Of(translate.Budgets), &policyv1.PodDisruptionBudgetList{}
	if copies == nil || len(copies.Names(targetNamespace)) == 0 || e.hub.Live.List(ctx, onHub, client.InNamespace(namespace)) != nil {
		return
	}
	gone := func(context.Context) (bool, error) {
		return !slices.ContainsFunc(copies.List(targetNamespace), func(budget *translate.Object) bool {
			return translate.OrphanReason(budget) == "" &&
				!slices.ContainsFunc(onHub.Items, func(original policyv1.PodDisruptionBudget) bool { return original.Name == budget.GetName() })
		}), nil
	}
	_ = wait.PollUntilContextTimeout(ctx, evictionPoll, budgetLag, true, gone)
}
