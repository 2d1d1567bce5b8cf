package runner

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"

	corev1 "k8s.io/api/core/v1"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
	"github.com/holdfast-dev/holdfast/internal/decide/route"
	"github.com/holdfast-dev/holdfast/internal/decide/translate"
	"github.com/holdfast-dev/holdfast/internal/engine/target"
)

// ErrNoPod means that a hub Pod stands for nothing that is on its target now.
var ErrNoPod = errors.New("the Pod is not on its target")

// PodRoute leads to the subresources of one Pod on a target.
type PodRoute struct {
	Target v1alpha1.TargetReference
	// URL is the Pod's.
	URL *url.URL
	// Transport can upgrade a connection, and follows no redirect.
	Transport http.RoundTripper
}

// RouteTo finds the real Pod behind a hub Pod, which is an original or a mirror.
func (r *Runner) RouteTo(ctx context.Context, pod *corev1.Pod) (PodRoute, error) {
	ref := r.target.Ref
	if err := r.reachable(); err != nil {
		return PodRoute{}, err
	}
	var namespace *translate.Object
	if a := r.bindings.Assignment(pod.Namespace); a != nil {
		namespace = r.parts.inventory.Locate(a)
	}
	if namespace == nil {
		return PodRoute{}, fmt.Errorf("%w: %s does not have namespace %s yet", ErrNoPod, ref, pod.Namespace)
	}
	found, err := realPod(ctx, r.target, pod, namespace.GetName())
	if err != nil {
		return PodRoute{}, err
	}
	transport, err := r.target.StreamTransport()
	if err != nil {
		return PodRoute{}, fmt.Errorf("%w: %w", ErrBadConfig, err)
	}
	return PodRoute{Target: ref, URL: r.target.PodURL(namespace.GetName(), found.GetName()), Transport: transport}, nil
}

// DialService connects to a pod that serves a port which the hub calls, if the target is trusted with its namespace.
func (r *Runner) DialService(ctx context.Context, port route.Port) (io.ReadWriteCloser, error) {
	if r.parts == nil {
		return nil, errors.New("it does not answer")
	}
	return r.parts.backends.Dial(ctx, port)
}

func (r *Runner) reachable() error {
	switch state := r.target.State(); {
	case state.Err != nil:
		return fmt.Errorf("target %s cannot be reached: %s", r.target.Ref, target.Describe(state.Err))
	case !state.Up():
		return fmt.Errorf("target %s cannot be reached: its SyncTarget's Ready condition says why", r.target.Ref)
	}
	return nil
}

// realPod returns the Pod on the target, after a live read has shown that it is the right one. Going by the name alone
// would let whoever can write a hub Pod into a namesake that the target's administrator runs, or into the Pod's predecessor.
func realPod(ctx context.Context, t *target.Target, pod *corev1.Pod, targetNamespace string) (*translate.Object, error) {
	name := pod.Name
	mark, isMirror := translate.MirrorOf(pod)
	if isMirror {
		name = mark.Name
	}
	ctx, cancel := context.WithTimeout(ctx, t.Timeout())
	defer cancel()
	found, err := t.Get(ctx, translate.Pods.GroupVersionResource, targetNamespace, name)
	if err != nil {
		return nil, fmt.Errorf("target %s cannot be reached: %s", t.Ref, target.Describe(err))
	}
	if found == nil {
		return nil, fmt.Errorf("%w: %s has no Pod %s in namespace %s", ErrNoPod, t.Ref, name, targetNamespace)
	}
	origin, isCopy := t.Owner.OriginOf(found)
	if (isMirror && mark.TargetRef() == t.Ref && mark.UID == found.GetUID()) || (!isMirror && isCopy && origin.UID == pod.UID) {
		return found, nil
	}
	return nil, fmt.Errorf("%w: the Pod %s on %s is another of that name", ErrNoPod, name, t.Ref)
}
