package target

import (
	"io"
	"net/http"
	"strings"

	"k8s.io/apimachinery/pkg/runtime"
)

// A target is not trusted to keep its answers small, or to end them.
const (
	maxAnswerBytes    = 256 << 20
	maxDiscoveryBytes = 64 << 20
)

// boundedTransport fails a response that is longer than limit. For a watch, that holds for each event.
type boundedTransport struct {
	next  http.RoundTripper
	limit int64
}

func (t boundedTransport) RoundTrip(request *http.Request) (*http.Response, error) {
	response, err := t.next.RoundTrip(request)
	switch {
	case err != nil:
	case request.URL.Query().Get("watch") != "true" || response.StatusCode != http.StatusOK:
		response.Body = http.MaxBytesReader(nil, response.Body, t.limit)
	case !strings.HasPrefix(response.Header.Get("Content-Type"), runtime.ContentTypeProtobuf):
		// client-go bounds only the events that begin with their length.
		response.Body = &boundedEvents{ReadCloser: response.Body, limit: t.limit}
	}
	return response, err
}

// boundedEvents reads a stream of JSON objects, and fails within one that is too long.
type boundedEvents struct {
	io.ReadCloser
	limit, length int64
	// depth counts the open braces.
	depth             int
	inString, escaped bool
}

func (b *boundedEvents) Read(p []byte) (int, error) {
	if b.length > b.limit {
		return 0, &http.MaxBytesError{Limit: b.limit}
	}
	n, err := b.ReadCloser.Read(p)
	for _, c := range p[:n] {
		switch b.length++; {
		case b.inString:
			b.inString, b.escaped = b.escaped || c != '"', !b.escaped && c == '\\'
		case c == '"':
			b.inString = true
		case c == '{':
			b.depth++
		case c == '}':
			if b.depth--; b.depth == 0 {
				b.length = 0
			}
		}
	}
	return n, err
}
