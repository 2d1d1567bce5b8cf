package kubeconfig

import (
	"bytes"
	"crypto/x509"
	"errors"
	"fmt"
	"io"
	"net/http"
	"regexp"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/kubernetes/scheme"
)

const (
	// identityPath is all that is asked of a server until its answer has shown it to be the target's cluster.
	identityPath = "/api/v1/namespaces/" + metav1.NamespaceSystem
	// maxAnswer has room for a refusal that quotes an object of the largest size twice.
	maxAnswer = 4 << 20
)

var (
	errForeign = errors.New("the answer is not a Kubernetes API server's")

	// quoted matches the way in which net/http puts a peer's bytes into an error.
	quoted = regexp.MustCompile(`"(\\.|[^"\\])+"`)
)

// apiOnly passes on only the words of a Kubernetes API server. client-go quotes any other answer in its
// errors, and those go into a SyncTarget's status, where its author could read whatever the operator can reach.
type apiOnly struct{ next http.RoundTripper }

// WrappedRoundTripper lets client-go reach the connections.
func (t apiOnly) WrappedRoundTripper() http.RoundTripper { return t.next }

func (t apiOnly) RoundTrip(request *http.Request) (*http.Response, error) {
	response, err := t.next.RoundTrip(request)
	if err != nil {
		return nil, withoutQuotes(err)
	}
	code := response.StatusCode
	// client-go takes every code above 206 for a failure, and of those below 200 only an upgrade gets here.
	failed := code > http.StatusPartialContent
	if !failed && !strings.HasSuffix(request.URL.Path, identityPath) {
		return response, nil
	}
	if code == http.StatusSwitchingProtocols {
		return nil, errors.Join(errForeign, response.Body.Close())
	}
	body, err := io.ReadAll(io.LimitReader(response.Body, maxAnswer))
	if _ = response.Body.Close(); err != nil {
		return nil, withoutQuotes(err)
	}
	switch {
	case failed && code < http.StatusBadRequest && response.Header.Get("Location") != "":
		return nil, fmt.Errorf("it answered with a redirect (%d), which is never followed", code)
	case !failed && !holds[*corev1.Namespace](body):
		return nil, errForeign
	case failed && !holds[*metav1.Status](body):
		// The code stays, since callers decide by it: a load balancer's 503, or the 404 of a path that is not served.
		body = fmt.Appendf(nil, "HTTP status %d", code)
		response.Header.Set("Content-Type", "text/plain")
		response.Header.Del("Content-Length")
	}
	response.Body, response.ContentLength = io.NopCloser(bytes.NewReader(body)), int64(len(body))
	return response, nil
}

func holds[T runtime.Object](body []byte) bool {
	object, _, _ := scheme.Codecs.UniversalDeserializer().Decode(body, nil, nil) // A failure leaves no object.
	_, is := object.(T)
	return is
}

// reworded keeps its cause for errors.Is and errors.As.
type reworded struct {
	message string
	cause   error
}

func (e reworded) Error() string { return e.message }
func (e reworded) Unwrap() error { return e.cause }

// withoutQuotes returns an error that quotes nothing as it is, since client-go tells some of those by their type.
func withoutQuotes(err error) error {
	if wrong, ok := errors.AsType[x509.HostnameError](err); ok {
		return reworded{"x509: the server's certificate is not valid for " + wrong.Host, err}
	}
	if message := quoted.ReplaceAllString(err.Error(), `"..."`); message != err.Error() {
		return reworded{message, err}
	}
	return err
}
