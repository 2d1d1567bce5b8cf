package redact

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"testing"

	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"
)

type warnings []string

func (w *warnings) HandleWarningHeader(_ int, _, text string) { *w = append(*w, text) }

// No API server echoes a token or answers in plain text, so a stand-in plays the proxy that might.
func TestNoFormOfASecretComesBack(t *testing.T) {
	const token, value = "marked-token", "marked \"first\"\nmarked second"
	encoded := base64.StdEncoding.EncodeToString([]byte(value))
	quote := fmt.Sprintf("no: %s, %s, %q, %s and marked second", token, value, value, encoded)
	const want = `no: [redacted], [redacted], "[redacted]", [redacted] and [redacted]`

	for name, refuse := range map[string]func(http.ResponseWriter){
		"status": func(w http.ResponseWriter) {
			w.Header().Set("Content-Type", runtime.ContentTypeJSON)
			w.WriteHeader(http.StatusUnprocessableEntity)
			_ = json.NewEncoder(w).Encode(metav1.Status{
				TypeMeta: metav1.TypeMeta{APIVersion: "v1", Kind: "Status"}, Status: metav1.StatusFailure, Code: http.StatusUnprocessableEntity,
				Reason: metav1.StatusReasonInvalid, Message: quote, Details: &metav1.StatusDetails{Causes: []metav1.StatusCause{{Message: quote}}},
			})
		},
		"text": func(w http.ResponseWriter) { http.Error(w, quote, http.StatusUnprocessableEntity) },
	} {
		for _, encoding := range []string{runtime.ContentTypeJSON, runtime.ContentTypeProtobuf} {
			t.Run(name+" "+encoding, func(t *testing.T) {
				g := NewWithT(t)
				server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
					w.Header().Set("Warning", `299 - "saw `+encoded+`"`)
					refuse(w)
				}))
				defer server.Close()
				var warned warnings
				config := &rest.Config{Host: server.URL, BearerToken: token, WrapTransport: Transport, WarningHandler: &warned}
				config.ContentType = encoding
				secrets := kubernetes.NewForConfigOrDie(config).CoreV1().Secrets("default")

				// A value that is also a reason must not change what kind of error this is.
				data := map[string][]byte{"key": []byte(value), "word": []byte(metav1.StatusReasonInvalid)}
				_, created := secrets.Create(t.Context(), &corev1.Secret{Data: data}, metav1.CreateOptions{})
				_, patched := secrets.Patch(t.Context(), "a", types.MergePatchType, []byte(`{"data":{"key":"`+encoded+`"}}`), metav1.PatchOptions{})
				for _, err := range []error{created, patched} {
					g.Expect(err).To(MatchError(apierrors.IsInvalid, "IsInvalid"))
					g.Expect(err.(*apierrors.StatusError).ErrStatus.Details.Causes).To(ConsistOf(HaveField("Message", want)))
					g.Expect(err.Error()).NotTo(ContainSubstring("marked"))
				}
				if name == "status" { // client-go drops the warnings of an answer that it cannot decode.
					g.Expect(warned).To(ConsistOf("saw [redacted]", "saw [redacted]"))
				}
			})
		}
	}
}
