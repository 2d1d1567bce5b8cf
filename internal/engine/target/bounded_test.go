package target

import (
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
)

func TestAnAnswerWithoutEndIsCutOff(t *testing.T) {
	const limit = 1 << 16
	for name, c := range map[string]struct {
		query, begin, repeated string
		fits                   bool
	}{
		"a list":                 {"", `{"items":[`, `{},`, false},
		"one event":              {"?watch=true", `{"object":[`, "{},\n", false},
		"braces in a string":     {"?watch=true", `{"object":"`, `}\"}`, false},
		"a watch of many events": {"?watch=true", "", `{"object":{"a":"\\","b":"{"}}` + "\n", true},
	} {
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
			fmt.Fprint(w, c.begin, strings.Repeat(c.repeated, 4*limit))
		}))
		response, err := (&http.Client{Transport: boundedTransport{http.DefaultTransport, limit}}).Get(server.URL + c.query)
		if err != nil {
			t.Fatal(err)
		}
		read, err := io.Copy(io.Discard, response.Body)
		if _, cut := errors.AsType[*http.MaxBytesError](err); cut == c.fits || (cut && read > 2*limit) {
			t.Errorf("%s: read %d bytes, with %v", name, read, err)
		}
		_ = response.Body.Close()
		server.Close()
	}
}
