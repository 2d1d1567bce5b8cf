package target

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net/http/httptrace"
	"sync"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
)

const probesPerTimeout = 4

// Probe asks the target which cluster it is, again and again until ctx ends. It calls done after each
// probe, with back set if the target has just returned from an outage. Probes overlap, each with a
// whole timeout, so that neither a slow link nor one swallowed request loses a target.
func (t *Target) Probe(ctx context.Context, done func(back bool)) {
	var probes sync.WaitGroup
	defer probes.Wait()
	for {
		timeout := t.Timeout()
		t.gate.update(func(s *State) {
			now := time.Now()
			if s.Frozen(now, timeout) {
				s.Since = now
			}
			s.Awake = now
		})
		probes.Go(func() { t.probeOnce(ctx, timeout, done) })
		select {
		case <-ctx.Done():
			return
		case <-t.gate.probeWanted:
		case <-time.After(timeout / probesPerTimeout):
		}
	}
}

func (t *Target) probeOnce(ctx context.Context, timeout time.Duration, done func(back bool)) {
	began := time.Now()
	limited, cancel := context.WithCancel(context.WithValue(ctx, probing{}, true))
	defer cancel()
	deadline := time.AfterFunc(timeout, cancel)
	defer deadline.Stop()
	// A new connection is verified by a request of its own, which must not use up this one's time.
	trace := &httptrace.ClientTrace{GotConn: func(httptrace.GotConnInfo) { deadline.Reset(timeout) }}
	id, err := identify(httptrace.WithClientTrace(limited, trace), t.clients.core)
	if ctx.Err() != nil {
		return
	}
	if refusal, ok := errors.AsType[*unverifiedError](err); ok {
		id, err = refusal.answered, refusal.err
	}
	// The request that verifies a new connection has the same timeout, and may be the first to give up.
	silent := err != nil && (limited.Err() != nil || errors.Is(err, context.DeadlineExceeded) && time.Since(began) >= timeout)
	if silent {
		err = fmt.Errorf("no answer within %s", timeout)
	}

	latest := false
	back := t.gate.update(func(s *State) {
		if _, untrusted := errors.AsType[*tls.CertificateVerificationError](err); untrusted || apierrors.IsUnauthorized(err) || apierrors.IsForbidden(err) {
			s.LastRefusal = time.Now()
		}
		if latest = began.After(s.probedAt); latest {
			s.Answered, s.Err, s.probedAt, s.answeredAt = id, err, began, time.Now()
		}
	})
	if silent && latest {
		// A connection that died without a word would go on taking requests for minutes.
		t.clients.dialer.CloseAll()
	}
	done(back)
}
