// Package sampleoperator stands for an operator's pod on a target whose nodes are simulated: it serves
// an admission webhook, a conversion webhook and an aggregated API, and answers port-forwards as a kubelet does.
package sampleoperator

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"time"

	registrationv1 "k8s.io/api/admissionregistration/v1"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/controller-runtime/pkg/webhook/admission"

	"github.com/holdfast-dev/holdfast/internal/kube/nested"
	"github.com/holdfast-dev/holdfast/internal/kube/pki"
)

// What the operator serves.
const (
	// RefuseLabel makes the admission webhook deny an object.
	RefuseLabel = "refuse"
	// Refusal is what it then says.
	Refusal = "the sample says no"
	// ConvertPath is the conversion webhook's. It sets spec.convertedTo.
	ConvertPath = "/convert"
	// Group has one version, v1, whose path "whoami" answers with the user that the hub has passed on.
	Group = "sample.example.com"
)

// Operator is the server of one Service.
type Operator struct {
	*httptest.Server
	// CABundle is the authority of its certificate, which is for the Service's name and for loopback.
	CABundle           []byte
	namespace, service string
}

// Start starts one. Close stops it.
func Start(namespace, service string) (*Operator, error) {
	validity := pki.Validity{NotBefore: time.Now().Add(-time.Hour), NotAfter: time.Now().Add(time.Hour)}
	ca, err := pki.NewAuthority("sample", validity)
	if err != nil {
		return nil, err
	}
	certificate, err := pki.Issue(ca, pki.Request{
		Hosts: []string{service + "." + namespace + ".svc", "127.0.0.1"}, Usages: []x509.ExtKeyUsage{x509.ExtKeyUsageServerAuth}, Validity: validity,
	})
	if err != nil {
		return nil, err
	}
	mux := http.NewServeMux()
	mux.Handle("POST /{$}", &admission.Webhook{Handler: admission.HandlerFunc(admit)})
	mux.HandleFunc(ConvertPath, convert)
	mux.HandleFunc("/apis/"+Group+"/v1", func(w http.ResponseWriter, _ *http.Request) {
		answer(w, metav1.APIResourceList{TypeMeta: metav1.TypeMeta{APIVersion: "v1", Kind: "APIResourceList"}, GroupVersion: Group + "/v1"})
	})
	mux.HandleFunc("/apis/"+Group+"/v1/whoami", func(w http.ResponseWriter, r *http.Request) { answer(w, r.Header.Get("X-Remote-User")) })
	o := &Operator{Server: httptest.NewUnstartedServer(mux), CABundle: pki.EncodeCertificates(ca.Certificate...), namespace: namespace, service: service}
	o.TLS = &tls.Config{Certificates: []tls.Certificate{certificate}, MinVersion: tls.VersionTLS12}
	o.StartTLS()
	return o, nil
}

// Webhook returns a configuration that fails closed, and calls the Service for creating or changing the objects that a selector chooses.
func (o *Operator) Webhook(name string, objects *metav1.LabelSelector) *registrationv1.ValidatingWebhookConfiguration {
	all := []string{"*"}
	return &registrationv1.ValidatingWebhookConfiguration{ObjectMeta: metav1.ObjectMeta{Name: name}, Webhooks: []registrationv1.ValidatingWebhook{{
		Name: "check." + Group, ObjectSelector: objects, SideEffects: new(registrationv1.SideEffectClassNone), AdmissionReviewVersions: []string{"v1"},
		ClientConfig: registrationv1.WebhookClientConfig{CABundle: o.CABundle, Service: &registrationv1.ServiceReference{Namespace: o.namespace, Name: o.service}},
		Rules: []registrationv1.RuleWithOperations{{
			Operations: []registrationv1.OperationType{registrationv1.OperationAll}, Rule: registrationv1.Rule{APIGroups: all, APIVersions: all, Resources: []string{"*/*"}},
		}},
	}}}
}

func admit(_ context.Context, r admission.Request) admission.Response {
	var o metav1.PartialObjectMetadata
	if json.Unmarshal(r.Object.Raw, &o) == nil && o.Labels[RefuseLabel] != "" {
		return admission.Denied(Refusal)
	}
	return admission.Allowed("")
}

func convert(w http.ResponseWriter, r *http.Request) {
	var review apiextensionsv1.ConversionReview
	if err := json.NewDecoder(r.Body).Decode(&review); err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	review.Response = &apiextensionsv1.ConversionResponse{UID: review.Request.UID, Result: metav1.Status{Status: metav1.StatusSuccess}}
	for _, raw := range review.Request.Objects {
		var o unstructured.Unstructured
		if err := o.UnmarshalJSON(raw.Raw); err != nil {
			http.Error(w, err.Error(), http.StatusBadRequest)
			return
		}
		o.SetAPIVersion(review.Request.DesiredAPIVersion)
		o.Object["spec"] = map[string]string{"convertedTo": review.Request.DesiredAPIVersion}
		review.Response.ConvertedObjects = append(review.Response.ConvertedObjects, runtime.RawExtension{Raw: nested.Encode(o.Object)})
	}
	answer(w, review)
}

func answer[T any](w http.ResponseWriter, body T) {
	w.Header().Set("Content-Type", "application/json")
	_, _ = w.Write(nested.Encode(body)) // The caller has hung up.
}
