package link

import (
	"context"
	"net/http"
	"slices"
)

// exchange is one request on its way through a link, and the writer of its answer.
type exchange struct {
	http.ResponseWriter
	link    *Link
	http    *http.Request
	request *Request // Its Code is guarded by link.mu.
	cancel  context.CancelFunc
}

func (l *Link) serve(w http.ResponseWriter, r *http.Request) {
	ctx, cancel := context.WithCancel(r.Context())
	defer cancel()
	x := &exchange{ResponseWriter: w, link: l, http: r.WithContext(ctx), request: new(parse(r)), cancel: cancel}

	l.mu.Lock()
	if dropped(r) {
		// A handler can start late. Its request must not seem to have come after the break.
		l.mu.Unlock()
		abort()
	}
	if l.options.Record {
		l.recorded = append(l.recorded, x.request)
	}
	if x.request.Verb == "watch" {
		l.watches[x] = struct{}{}
		defer func() {
			l.mu.Lock()
			defer l.mu.Unlock()
			delete(l.watches, x)
		}()
	}
	// Whoever sees the request in the record can no longer change its rule.
	rule := x.rule(func(f Fault) bool { return f.serve != nil })
	l.mu.Unlock()

	if rule != nil {
		rule.fault.serve(x, rule.removed)
		return
	}
	x.forward()
}

// rule returns the newest rule that matches the request and has a wanted fault. The caller holds link.mu.
func (x *exchange) rule(wanted func(Fault) bool) *Rule {
	for _, rule := range slices.Backward(x.link.rules) {
		if wanted(rule.fault) && rule.match.Matches(*x.request) {
			return rule
		}
	}
	return nil
}

func (x *exchange) forward() { x.link.backend.Load().proxy.ServeHTTP(x, x.http) }

// abort ends the calling handler's exchange without a proper answer.
func abort() { panic(http.ErrAbortHandler) }

func (x *exchange) WriteHeader(code int) {
	x.link.mu.Lock()
	x.request.Code = code
	x.link.mu.Unlock()
	x.ResponseWriter.WriteHeader(code)
	if x.request.Verb == "watch" {
		x.Flush() // A client waits for the header, even of a watch that is frozen.
	}
}

func (x *exchange) Write(p []byte) (int, error) {
	if x.request.Code == 0 {
		x.WriteHeader(http.StatusOK)
	}
	for x.request.Verb == "watch" {
		x.link.mu.Lock()
		freeze := x.rule(func(f Fault) bool { return f.freezes })
		x.link.mu.Unlock()
		if freeze == nil {
			break
		}
		select {
		case <-freeze.removed:
		case <-x.http.Context().Done():
			return 0, x.http.Context().Err()
		}
	}
	return x.ResponseWriter.Write(p)
}

func (x *exchange) Flush() {
	_ = http.NewResponseController(x.ResponseWriter).Flush() // The next write reports a broken connection.
}

// Unwrap lets the proxy take the connection over for an upgrade.
func (x *exchange) Unwrap() http.ResponseWriter { return x.ResponseWriter }
