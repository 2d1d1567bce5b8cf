package link

import (
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"slices"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

// Fault is what a rule does to the requests that it matches.
type Fault struct {
	serve   func(x *exchange, ruleRemoved <-chan struct{})
	freezes bool
}

// Rule is a fault in force.
type Rule struct {
	link    *Link
	match   Match
	fault   Fault
	removed chan struct{}
}

// Inject applies a fault to matching requests from now on. Where several rules
// match, the newest decides.
func (l *Link) Inject(match Match, fault Fault) *Rule {
	rule := &Rule{link: l, match: match, fault: fault, removed: make(chan struct{})}
	l.mu.Lock()
	defer l.mu.Unlock()
	l.rules = append(l.rules, rule)
	return rule
}

// EndWatches breaks the open watches that the rule matches, so that their
// clients come back and meet it. It returns the rule.
func (r *Rule) EndWatches() *Rule {
	r.link.mu.Lock()
	defer r.link.mu.Unlock()
	for x := range r.link.watches {
		if r.match.Matches(*x.request) {
			x.cancel()
		}
	}
	return r
}

// Remove lifts the rule. Calling it again does nothing.
func (r *Rule) Remove() {
	r.link.mu.Lock()
	defer r.link.mu.Unlock()
	if i := slices.Index(r.link.rules, r); i >= 0 {
		r.link.rules = slices.Delete(r.link.rules, i, i+1)
		close(r.removed)
	}
}

// FailWith answers with an API error of that HTTP status. The server sees nothing.
func FailWith(code int) Fault {
	return Fault{serve: func(x *exchange, _ <-chan struct{}) {
		resource := schema.GroupResource{Group: x.request.Group, Resource: x.request.Resource}
		status := apierrors.NewGenericServerResponse(code, x.http.Method, resource, x.request.Name, "injected by the link", 0, false).Status()
		status.TypeMeta = metav1.TypeMeta{APIVersion: "v1", Kind: "Status"}
		x.Header().Set("Content-Type", "application/json")
		x.WriteHeader(code)
		_ = json.NewEncoder(x).Encode(status) // Fails only if the client has gone.
	}}
}

// Swallow neither forwards nor answers. Removing the rule breaks the requests
// that still wait.
func Swallow() Fault {
	return Fault{serve: func(x *exchange, ruleRemoved <-chan struct{}) {
		select {
		case <-ruleRemoved:
		case <-x.http.Context().Done():
		}
		abort()
	}}
}

// Delay forwards a request after d, or when the rule is removed if that is sooner.
func Delay(d time.Duration) Fault {
	return Fault{serve: func(x *exchange, ruleRemoved <-chan struct{}) {
		select {
		case <-time.After(d):
		case <-ruleRemoved:
		case <-x.http.Context().Done():
			abort()
		}
		x.forward()
	}}
}

// DropResponse lets the server carry a request out, and breaks it before the
// client learns so. The record has the server's status.
func DropResponse() Fault {
	return Fault{serve: func(x *exchange, _ <-chan struct{}) {
		x.ResponseWriter = httptest.NewRecorder()
		x.forward()
		abort()
	}}
}

// Freeze keeps watches open, those already open too, and delivers nothing on
// them. What was held back arrives when the rule is removed.
func Freeze() Fault { return Fault{freezes: true} }

// AnswerWith hands requests to a handler in place of the server.
func AnswerWith(handler http.Handler) Fault {
	return Fault{serve: func(x *exchange, _ <-chan struct{}) { handler.ServeHTTP(x, x.http) }}
}
