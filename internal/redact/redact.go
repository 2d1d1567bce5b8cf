// Package redact keeps what a request held in secret out of the server's answer.
//
// A policy, a webhook or a proxy can quote a request in its refusal, and
// refusals end up in logs, events and statuses.
package redact

import (
	"bytes"
	"cmp"
	"encoding/base64"
	"encoding/json"
	"io"
	"net/http"
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/kubernetes/scheme"
)

const (
	mask = "[redacted]"
	// Shorter texts are in any message by chance.
	shortestValue, shortestLine = 4, 8
	// maxRefusal has room for a Secret of the largest size, quoted twice.
	maxRefusal = 4 << 20
)

// Transport masks the request's bearer token, and the data of a Secret that it writes, in a refusal or a warning.
func Transport(next http.RoundTripper) http.RoundTripper { return transport{next} }

type transport struct{ next http.RoundTripper }

// WrappedRoundTripper lets client-go reach the connections.
func (t transport) WrappedRoundTripper() http.RoundTripper { return t.next }

func (t transport) RoundTrip(request *http.Request) (*http.Response, error) {
	response, err := t.next.RoundTrip(request)
	if err != nil || (response.StatusCode < http.StatusBadRequest && len(response.Header["Warning"]) == 0) {
		return response, err
	}
	masker := maskerFor(request)
	for i, warning := range response.Header["Warning"] {
		response.Header["Warning"][i] = masker.Replace(warning)
	}
	if response.StatusCode < http.StatusBadRequest {
		return response, nil
	}
	body, err := io.ReadAll(io.LimitReader(response.Body, maxRefusal))
	if _ = response.Body.Close(); err != nil {
		return nil, err
	}
	if masked := maskStatus(body, masker); masked != nil {
		body = masked
		response.Header.Set("Content-Type", "application/json")
	} else if strings.HasPrefix(cmp.Or(response.Header.Get("Content-Type"), "text/"), "text/") {
		body = []byte(masker.Replace(string(body)))
	}
	response.Body, response.ContentLength = io.NopCloser(bytes.NewReader(body)), int64(len(body))
	return response, nil
}

// maskStatus returns nil unless body is a Status that needed it. Its reason and code stay, since callers decide by them.
func maskStatus(body []byte, masker *strings.Replacer) []byte {
	object, _, _ := scheme.Codecs.UniversalDeserializer().Decode(body, nil, nil) // A failure leaves no Status.
	status, isStatus := object.(*metav1.Status)
	if !isStatus {
		return nil
	}
	messages, changed := []*string{&status.Message}, false
	if status.Details != nil {
		for i := range status.Details.Causes {
			messages = append(messages, &status.Details.Causes[i].Message)
		}
	}
	for _, message := range messages {
		masked := masker.Replace(*message)
		*message, changed = masked, changed || masked != *message
	}
	if !changed {
		return nil
	}
	status.TypeMeta = metav1.TypeMeta{APIVersion: "v1", Kind: "Status"}
	masked, _ := json.Marshal(status) // It holds only strings and numbers.
	return masked
}

func maskerFor(request *http.Request) *strings.Replacer {
	_, token, _ := strings.Cut(request.Header.Get("Authorization"), " ")
	texts := []string{token}
	for _, value := range writtenData(request) {
		quoted := strconv.Quote(string(value))
		texts = append(texts, base64.StdEncoding.EncodeToString(value), string(value), quoted[1:len(quoted)-1])
		for line := range strings.Lines(string(value)) {
			if line = strings.TrimSpace(line); len(line) >= shortestLine {
				texts = append(texts, line)
			}
		}
	}
	// The longest comes first, or a text that another begins with would leave the rest of that one.
	slices.SortFunc(texts, func(a, b string) int { return len(b) - len(a) })
	var pairs []string
	for _, text := range texts {
		if len(text) >= shortestValue {
			pairs = append(pairs, text, mask)
		}
	}
	return strings.NewReplacer(pairs...)
}

// writtenData returns the data of the Secret that a request creates, updates or patches.
func writtenData(request *http.Request) map[string][]byte {
	if request.GetBody == nil || !slices.Contains(strings.Split(request.URL.Path, "/"), "secrets") {
		return nil
	}
	var secret corev1.Secret
	if body, err := request.GetBody(); err == nil {
		content, _ := io.ReadAll(body) // It is in memory.
		// What is no Secret, such as the options of a delete, leaves it empty.
		_, _, _ = scheme.Codecs.UniversalDeserializer().Decode(content, nil, &secret)
	}
	return secret.Data
}
