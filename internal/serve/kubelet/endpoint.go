package kubelet

import (
	"context"
	"errors"
	"fmt"
	"net/http"

	"github.com/go-logr/logr"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/validation"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
	"github.com/holdfast-dev/holdfast/internal/decide/translate"
	"github.com/holdfast-dev/holdfast/internal/engine/runner"
	"github.com/holdfast-dev/holdfast/internal/hub/lookup"
)

// endpoint answers the hub's requests.
type endpoint struct {
	callers *callerAuth
	cache   client.Reader
	live    client.Reader
	runners *runner.Pool
	log     logr.Logger
}

// refusal is an error with an HTTP status. Any other error is a 500. The hub shows
// its user the text of a 400, a 403 or a 500, and drops that of a 404 or a 503.
type refusal struct {
	code    int
	message string
}

func (r *refusal) Error() string { return r.message }

func refuse(code int, format string, args ...any) error {
	return &refusal{code: code, message: fmt.Sprintf(format, args...)}
}

func (e *endpoint) routes() *http.ServeMux {
	mux := http.NewServeMux()
	for _, op := range operations {
		serve := func(w http.ResponseWriter, r *http.Request) {
			if err := e.serve(w, r, op); err != nil {
				e.fail(w, r, err)
			}
		}
		mux.HandleFunc(http.MethodGet+" "+op.pattern, serve)
		if op.interactive {
			mux.HandleFunc(http.MethodPost+" "+op.pattern, serve)
		}
	}
	mux.HandleFunc("/", func(w http.ResponseWriter, r *http.Request) {
		_, err := e.callers.authenticate(r)
		if err == nil {
			err = refuse(http.StatusNotFound, "a virtual Node serves only the logs, exec, attach, port-forward and metrics of its Pods")
		}
		e.fail(w, r, err)
	})
	return mux
}

func (e *endpoint) fail(w http.ResponseWriter, r *http.Request, err error) {
	code := http.StatusInternalServerError
	if refused, ok := errors.AsType[*refusal](err); ok {
		code = refused.code
	}
	e.log.V(1).Info("Refused a request", "from", r.RemoteAddr, "path", r.URL.Path, "code", code, "cause", err.Error())
	w.Header().Set("Content-Type", "text/plain; charset=utf-8")
	w.Header().Set("X-Content-Type-Options", "nosniff")
	w.WriteHeader(code)
	fmt.Fprint(w, err.Error())
}

func (e *endpoint) serve(w http.ResponseWriter, r *http.Request, op operation) error {
	ctx := r.Context()
	caller, err := e.callers.authenticate(r)
	if err != nil {
		return err
	}
	key := client.ObjectKey{Namespace: r.PathValue("namespace"), Name: r.PathValue("pod")}
	if len(validation.IsDNS1123Label(key.Namespace)) > 0 || len(validation.IsDNS1123Subdomain(key.Name)) > 0 {
		return refuse(http.StatusBadRequest, "%q is not the namespace and name of a Pod", key)
	}
	// Access is granted per Node, and only the Pod names the Node, so it is read first.
	// The outcome of that read is kept from the caller until they are authorized.
	pod := &corev1.Pod{}
	readErr := e.live.Get(ctx, key, pod)
	if err := e.callers.authorize(ctx, caller, op.verb(), pod.Spec.NodeName); err != nil {
		return err
	}
	switch {
	case client.IgnoreNotFound(readErr) != nil:
		return fmt.Errorf("reading Pod %s on the hub: %w", key, readErr)
	case readErr != nil:
		return refuse(http.StatusNotFound, "the hub has no Pod %s", key)
	case op.interactive && r.Header.Get("Upgrade") == "":
		return refuse(http.StatusBadRequest, "%s needs a request to upgrade the connection", op.subresource)
	}

	owner, err := e.runnerOf(ctx, pod)
	if err != nil {
		return err
	}
	route, err := owner.RouteTo(ctx, pod)
	if errors.Is(err, runner.ErrNoPod) {
		return refuse(http.StatusBadRequest, "%v", err)
	} else if err != nil {
		return err
	}
	return relay(w, r, op, route)
}

// runnerOf finds the target that both has the Pod's namespace and stands behind its Node.
func (e *endpoint) runnerOf(ctx context.Context, pod *corev1.Pod) (*runner.Runner, error) {
	var assignments v1alpha1.AssignmentList
	if err := e.cache.List(ctx, &assignments, client.MatchingFields{lookup.ByNamespace: pod.Namespace}); err != nil {
		return nil, fmt.Errorf("listing the Assignments of %s: %w", pod.Namespace, err)
	}
	if len(assignments.Items) == 0 {
		return nil, refuse(http.StatusForbidden, "namespace %s is not placed on any target", pod.Namespace)
	}
	for _, a := range assignments.Items {
		ref := a.Spec.TargetRef
		if translate.NodeName(ref) != pod.Spec.NodeName {
			continue
		}
		if runner := e.runners.Get(ref); runner != nil {
			return runner, nil
		}
		return nil, fmt.Errorf("this replica of the operator does not run target %s: try again once its Node names the one that does", ref)
	}
	return nil, refuse(http.StatusForbidden, "Pod %s is not bound to the Node of a target that namespace %s is placed on", pod.Name, pod.Namespace)
}
