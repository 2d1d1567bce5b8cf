package kubeconfig

import (
	"encoding/pem"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"net/url"
	"testing"

	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	corev1client "k8s.io/client-go/kubernetes/typed/core/v1"
	"k8s.io/client-go/rest"
)

// serve starts a server of the test's own, and returns a configuration for it that is confined to a Reach.
func serve(t *testing.T, reach Reach, handler http.HandlerFunc) *rest.Config {
	t.Helper()
	server := httptest.NewUnstartedServer(handler)
	server.Config.ErrorLog = log.New(io.Discard, "", 0)
	server.StartTLS()
	t.Cleanup(server.Close)
	config := &rest.Config{Host: server.URL}
	config.CAData = pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw})
	reach.confine(config, &url.URL{Scheme: "https", Host: server.Listener.Addr().String()})
	return config
}

func askIdentity(t *testing.T, config *rest.Config) error {
	_, err := corev1client.NewForConfigOrDie(config).Namespaces().Get(t.Context(), metav1.NamespaceSystem, metav1.GetOptions{})
	return err
}

func answer(code int, contentType, body string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", contentType)
		w.WriteHeader(code)
		_, _ = io.WriteString(w, body)
	}
}

var cluster = answer(http.StatusOK, "application/json", `{"apiVersion": "v1", "kind": "Namespace"}`)

func TestNoForeignAnswerIsQuoted(t *testing.T) {
	for name, tc := range map[string]struct {
		handler http.HandlerFunc
		want    string
	}{
		"a page":        {answer(http.StatusOK, "text/hush", "hush"), errForeign.Error()},
		"other JSON":    {answer(http.StatusOK, "application/json", `{"hush": 1}`), errForeign.Error()},
		"an error page": {answer(http.StatusBadGateway, "text/html", "hush"), "HTTP status 502"},
		"a refusal":     {answer(http.StatusForbidden, "text/plain", "hush"), "HTTP status 403"},
		"an odd code":   {answer(http.StatusMultiStatus, "text/plain", "hush"), "status code 207"},
		"a redirect":    {http.RedirectHandler("/hush", http.StatusFound).ServeHTTP, "a redirect (302)"},
		"an API server's refusal": {
			answer(http.StatusForbidden, "application/json", `{"apiVersion": "v1", "kind": "Status", "status": "Failure", "message": "ask for the right"}`), "ask for the right",
		},
		"another protocol": {func(w http.ResponseWriter, _ *http.Request) {
			if conn, _, err := http.NewResponseController(w).Hijack(); err == nil {
				_, _ = io.WriteString(conn, "hush\r\n\r\n")
				_ = conn.Close()
			}
		}, "malformed HTTP"},
	} {
		err := askIdentity(t, serve(t, Reach{Loopback: true}, tc.handler))
		NewWithT(t).Expect(err).To(MatchError(And(ContainSubstring(tc.want), Not(ContainSubstring("hush")))), name)
	}
}

func TestACertificatesNamesAreNotQuoted(t *testing.T) {
	config := serve(t, Reach{Loopback: true}, cluster)
	config.ServerName = "other.test"
	NewWithT(t).Expect(askIdentity(t, config)).To(MatchError(And(ContainSubstring("not valid for other.test"), Not(ContainSubstring("example.com")))))
}

func TestEachConnectionIsChecked(t *testing.T) {
	g := NewWithT(t)
	g.Expect(askIdentity(t, serve(t, Reach{Loopback: true}, cluster))).To(Succeed())
	g.Expect(askIdentity(t, serve(t, Reach{}, cluster))).To(MatchError(errLoopback))
}
