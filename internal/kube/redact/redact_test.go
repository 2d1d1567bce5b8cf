package redact

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/kubernetes/scheme"
	"k8s.io/client-go/rest"
)

type warnings []string

func (w *warnings) HandleWarningHeader(_ int, _, text string) { *w = append(*w, text) }

const plainText = "text/plain"

func refusing(mediaType, message string) *httptest.Server {
	return httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Warning", `299 - "marked-data"`)
		w.Header().Set("Content-Type", mediaType)
		w.WriteHeader(http.StatusUnprocessableEntity)
		format, known := runtime.SerializerInfoForMediaType(scheme.Codecs.SupportedMediaTypes(), mediaType)
		if !known {
			fmt.Fprint(w, message)
			return
		}
		_ = format.Serializer.Encode(&metav1.Status{
			TypeMeta: metav1.TypeMeta{APIVersion: "v1", Kind: "Status"}, Status: metav1.StatusFailure, Code: http.StatusUnprocessableEntity,
			Reason: metav1.StatusReasonInvalid, Message: message, Details: &metav1.StatusDetails{Causes: []metav1.StatusCause{{Message: message}}},
		}, w)
	}))
}

// No API server echoes a token or answers in plain text, so a stand-in plays the proxy that might.
// The specs labelled monitoring have a real policy.
func TestRefusals(t *testing.T) {
	const policy = `secrets "a" is forbidden: ValidatingAdmissionPolicy 'p' with binding 'b' denied request`
	for message, want := range map[string]string{
		policy + ": marked-data":                                policy + ": " + withheld,
		`admission webhook "w" denied the request: marked-data`: `admission webhook "w" denied the request: ` + withheld,
		`failed calling webhook "w": marked-data`:               `failed calling webhook "w": ` + withheld,
		`data: Forbidden: field is immutable`:                   `data: Forbidden: field is immutable`,
		`unknown token marked-token`:                            `unknown token ************`,
	} {
		for _, mediaType := range []string{runtime.ContentTypeJSON, runtime.ContentTypeProtobuf, plainText} {
			t.Run(mediaType+" "+message, func(t *testing.T) {
				g, server := NewWithT(t), refusing(mediaType, message)
				defer server.Close()
				var warned warnings
				core := kubernetes.NewForConfigOrDie(&rest.Config{Host: server.URL, BearerToken: "marked-token", WrapTransport: Transport, WarningHandler: &warned}).CoreV1()

				_, created := core.Secrets("default").Create(t.Context(), &corev1.Secret{}, metav1.CreateOptions{})
				_, patched := core.Secrets("default").Patch(t.Context(), "a", types.JSONPatchType, []byte("[]"), metav1.PatchOptions{})
				for _, err := range []error{created, patched, core.Secrets("default").Delete(t.Context(), "a", metav1.DeleteOptions{})} {
					g.Expect(err).To(MatchError(apierrors.IsInvalid, "IsInvalid"))
					g.Expect(json.Marshal(err)).To(And(ContainSubstring(`"message"`), Not(ContainSubstring("marked"))))
					if mediaType != plainText {
						g.Expect(err).To(MatchError(want))
					}
				}
				g.Expect(warned).To(BeEmpty())

				_, err := core.ConfigMaps("secrets").Create(t.Context(), &corev1.ConfigMap{}, metav1.CreateOptions{})
				untouched := strings.ReplaceAll(message, "marked-token", "************")
				g.Expect(err).To(HaveField("ErrStatus.Details.Causes", ConsistOf(HaveField("Message", untouched))))
			})
		}
	}
}
