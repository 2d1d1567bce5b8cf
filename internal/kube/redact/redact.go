// Package redact keeps Secrets' data and tokens out of a server's refusals, which end up in logs, events and statuses.
//
// An API server quotes neither. A policy or a webhook can quote a Secret, old or new and in any
// encoding, so its words are left out whole. A proxy can quote a request's headers too.
package redact

import (
	"bytes"
	"cmp"
	"encoding/json"
	"io"
	"net/http"
	"regexp"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/kubernetes/scheme"
)

const (
	withheld = "its words are withheld, as they may quote the Secret; to read them, make the same write with kubectl and --dry-run=server"
	// A shorter token would be found in messages by chance.
	shortestToken = 8
	// maxRefusal has room for a Secret of the largest size, quoted twice.
	maxRefusal = 4 << 20
)

var (
	secretsPath = regexp.MustCompile(`/api/v1/namespaces/[^/]+/secrets(/[^/]+)?$`)
	// admission matches what an API server puts before the words of a policy or a webhook.
	admission = regexp.MustCompile(`denied (the )?request|failed calling webhook "[^"]*"`)
)

// Transport edits the refusals and warnings that pass through it.
func Transport(next http.RoundTripper) http.RoundTripper { return transport{next} }

type transport struct{ next http.RoundTripper }

// WrappedRoundTripper lets client-go reach the connections.
func (t transport) WrappedRoundTripper() http.RoundTripper { return t.next }

func (t transport) RoundTrip(request *http.Request) (*http.Response, error) {
	response, err := t.next.RoundTrip(request)
	if err != nil {
		return nil, err
	}
	writesSecret := request.Method != http.MethodGet && secretsPath.MatchString(request.URL.Path)
	if writesSecret {
		response.Header.Del("Warning")
	}
	if response.StatusCode < http.StatusBadRequest {
		return response, nil
	}
	body, err := io.ReadAll(io.LimitReader(response.Body, maxRefusal))
	if _ = response.Body.Close(); err != nil {
		return nil, err
	}
	object, _, _ := scheme.Codecs.UniversalDeserializer().Decode(body, nil, nil) // A failure leaves no Status.
	status, isStatus := object.(*metav1.Status)
	switch {
	case !writesSecret:
	case isStatus && withholdAdmission(status):
		body, _ = json.Marshal(status) // It holds only strings and numbers.
		response.Header.Set("Content-Type", "application/json")
	case !isStatus && strings.HasPrefix(cmp.Or(response.Header.Get("Content-Type"), "text/"), "text/"):
		body = []byte(withheld)
	}
	if _, token, _ := strings.Cut(request.Header.Get("Authorization"), " "); len(token) >= shortestToken {
		// The replacement has the token's length, since the body may be protobuf, which records the lengths of its strings.
		body = bytes.ReplaceAll(body, []byte(token), bytes.Repeat([]byte("*"), len(token)))
	}
	response.Body, response.ContentLength = io.NopCloser(bytes.NewReader(body)), int64(len(body))
	return response, nil
}

// withholdAdmission removes the words of a policy or a webhook from a refusal, and reports whether it had any.
// It leaves the name of the one that refused, and the reason and code, by which callers decide.
func withholdAdmission(status *metav1.Status) bool {
	found := admission.FindStringIndex(status.Message)
	if found == nil {
		return false
	}
	status.TypeMeta = metav1.TypeMeta{APIVersion: "v1", Kind: "Status"}
	status.Message, status.Details = status.Message[:found[1]]+": "+withheld, nil
	return true
}
