package copies

import (
	"context"
	"errors"
	"time"

	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/log"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
	"github.com/holdfast-dev/holdfast/internal/engine/target"
	"github.com/holdfast-dev/holdfast/internal/kube/queue"
	"github.com/holdfast-dev/holdfast/internal/kube/timing"
)

// endingDelay gathers the last steps of a withdrawal into one look at the namespace.
const endingDelay = 100 * time.Millisecond

// stepper runs steps, and records their outcomes.
type stepper struct {
	hub      Hub
	remote   Remote
	bindings *Bindings
	tasks    *queue.Queue[task]
	timings  timing.Timings
	// started is when the runner began.
	started       time.Time
	healthChanged func()
}

func (st *stepper) newStep(l *lane, b *Binding, name string, v view, e entry) *step {
	return &step{
		hub: &st.hub, remote: &st.remote, tasks: st.tasks, timings: &st.timings, runnerStarted: st.started,
		kind: l.kind, handler: l.handler, binding: b, name: name, view: v, before: e, notes: e.notes,
		original: st.hub.Originals.Get(l.kind, b.namespace, name),
	}
}

// sync brings one copy, and its original's status, up to date.
func (st *stepper) sync(ctx context.Context, l *lane, name types.NamespacedName) error {
	b := st.bindings.Get(name.Namespace)
	if b == nil {
		return nil
	}
	key := objectKey{l.kind, name.Name}
	v, before := b.begin(key)
	s := st.newStep(l, b, name.Name, v, before)
	s.see(l.copies.Get(v.targetNamespace, name.Name))

	if s.cacheIsBehind() {
		// Not finish, which would forget a deletion that this step has not acted on.
		b.edit(key, func(e *entry) { e.running = false })
		s.measure(true)
		return queue.ErrAgain
	}

	reached, err := s.run(ctx)
	s.measure(err != nil || reached == waiting)
	result := st.outcomeOf(ctx, s, reached, err)
	b.finish(key, before.outcome, result)
	if result.failure.Unauthorized != before.failure.Unauthorized {
		st.healthChanged()
	}
	if s.assignment.Ending() {
		st.tasks.AddAfter(namespaceTask(b.namespace), endingDelay)
	}
	return st.remote.Writer.Retry(err)
}

// outcomeOf sums up a step, and reports its failure if that is new.
func (st *stepper) outcomeOf(ctx context.Context, s *step, reached progress, err error) outcome {
	result := outcome{progress: reached, statefulCopy: s.existing != nil && s.origin.Stateful}
	switch {
	case err == nil || errors.Is(err, target.ErrPaused):
	case st.remote.Target.Transient(err):
		result.failure, result.reason = s.before.failure, s.before.reason
	default:
		result.failure = target.FailureOf(err)
		if errors.Is(err, errForeign) {
			result.reason = v1alpha1.FailureForeignName
		}
		if message := result.failure.Message; message != s.before.failure.Message {
			log.FromContext(ctx).Info("Cannot sync", "kind", s.kind.Name, "namespace", s.binding.namespace, "name", s.name, "cause", message)
			if s.original != nil {
				s.warn("SyncFailed", message)
			}
		}
		st.remote.Target.NoteFailure(err)
	}
	return result
}
