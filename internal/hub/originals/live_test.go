package originals

import (
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/rest"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
	"github.com/holdfast-dev/holdfast/internal/decide/translate"
)

// answer is the hub's answer to one request.
type answer func(http.ResponseWriter)

func inJSON(code int, body any) answer {
	return func(w http.ResponseWriter) {
		w.Header().Set("Content-Type", "application/json")
		w.WriteHeader(code)
		_ = json.NewEncoder(w).Encode(body) // An empty answer fails the test.
	}
}

func typed(o *translate.Object) {
	o.SetAPIVersion("v1")
	o.SetKind("Any")
}

func found(traits ...trait) answer { return inJSON(http.StatusOK, object(append(traits, typed)...)) }

func listed(items ...*translate.Object) answer {
	return inJSON(http.StatusOK, map[string]any{"apiVersion": "v1", "kind": "AnyList", "items": items})
}

func refused(code int, reason metav1.StatusReason) answer {
	return inJSON(code, metav1.Status{
		TypeMeta: metav1.TypeMeta{APIVersion: "v1", Kind: "Status"}, Status: metav1.StatusFailure, Code: int32(code), Reason: reason,
	})
}

var (
	notFound  = refused(http.StatusNotFound, metav1.StatusReasonNotFound)
	conflict  = refused(http.StatusConflict, metav1.StatusReasonConflict)
	forbidden = refused(http.StatusForbidden, metav1.StatusReasonForbidden)
)

func bare404(w http.ResponseWriter) { http.NotFound(w, nil) }

// script gives its answers in order, and records the requests.
type script struct {
	t       *testing.T
	answers []answer
	// requests are as in "PATCH pods/web/status", within the namespace shop.
	requests, bodies []string
}

// scripted returns a store whose hub gives those answers. Each must be asked for.
func scripted(t *testing.T, answers ...answer) (*Store, *script) {
	s := &script{t: t, answers: answers}
	t.Cleanup(func() { NewWithT(t).Expect(s.requests).To(HaveLen(len(answers))) })
	return &Store{client: dynamic.NewForConfigOrDie(&rest.Config{Host: "hub.invalid", Transport: s})}, s
}

func (s *script) RoundTrip(r *http.Request) (*http.Response, error) {
	if len(s.requests) == len(s.answers) {
		s.t.Fatalf("an unexpected %s %s after %q", r.Method, r.URL.Path, s.requests)
	}
	var body []byte
	if r.Body != nil {
		body, _ = io.ReadAll(r.Body) // It is in memory.
	}
	w := httptest.NewRecorder()
	s.answers[len(s.requests)](w)
	_, path, _ := strings.Cut(r.URL.Path, "/namespaces/shop/")
	s.requests, s.bodies = append(s.requests, r.Method+" "+path), append(s.bodies, string(body))
	return w.Result(), nil
}

func TestOnlyTheHubsOwnNotFoundMakesAnOriginalAbsent(t *testing.T) {
	for name, test := range map[string]struct {
		answer answer
		want   *translate.Object
		fails  bool
	}{
		"it exists":         {found(), object(typed), false},
		"it does not":       {notFound, nil, false},
		"a bare 404":        {bare404, nil, true},
		"no right to read":  {forbidden, nil, true},
		"the hub is unwell": {refused(http.StatusInternalServerError, metav1.StatusReasonInternalError), nil, true},
	} {
		t.Run(name, func(t *testing.T) {
			g := NewWithT(t)
			store, hub := scripted(t, test.answer)
			o, err := store.GetLive(t.Context(), translate.ConfigMaps, "shop", "web")
			if test.fails {
				g.Expect(err).To(MatchError(ContainSubstring("reading ConfigMap shop/web")))
			} else {
				g.Expect(err).NotTo(HaveOccurred())
			}
			g.Expect(o).To(Equal(test.want))
			g.Expect(hub.requests).To(HaveExactElements("GET configmaps/web"))
		})
	}
}

func TestHasStatefulLive(t *testing.T) {
	for name, test := range map[string]struct {
		configMaps, claims answer
		want, fails        bool
	}{
		"no state":                  {listed(object(typed)), listed(), false, false},
		"a claim":                   {listed(), listed(object(typed)), true, false},
		"only a mirror of a claim":  {listed(), listed(object(typed, mirrored)), false, false},
		"the claims cannot be read": {listed(), forbidden, false, true},
		"the claims are not served": {listed(), bare404, false, true},
	} {
		t.Run(name, func(t *testing.T) {
			g := NewWithT(t)
			store, hub := scripted(t, test.configMaps, test.claims)
			has, err := store.HasStatefulLive(t.Context(), "shop", []*translate.Kind{translate.ConfigMaps, translate.Claims})
			g.Expect(err != nil).To(Equal(test.fails), "error: %v", err)
			g.Expect(has).To(Equal(test.want))
			g.Expect(hub.requests).To(HaveExactElements("GET configmaps", "GET persistentvolumeclaims"))
		})
	}
}

// setAtVersion returns the JSON patch that sets a path of an object, provided that it is at that version.
func setAtVersion(version, path, value string) string {
	return `[{"op": "replace", "path": "/metadata/resourceVersion", "value": "` + version + `"},
		{"op": "add", "path": "` + path + `", "value": ` + value + `}]`
}

func TestEveryWriteNamesTheVersionThatWasRead(t *testing.T) {
	const ours, other = `"` + v1alpha1.SyncFinalizer + `"`, `"example.com/other"`
	ctx, errorOf := t.Context(), func(_ *translate.Object, err error) error { return err }
	for name, test := range map[string]struct {
		original      *translate.Object
		write         func(*Store, *translate.Object) error
		request, body string
	}{
		"Hold": {
			object(heldByOther), func(s *Store, o *translate.Object) error { return errorOf(s.Hold(ctx, translate.Secrets, o)) },
			"PATCH secrets/web", setAtVersion("7", "/metadata/finalizers", "["+other+","+ours+"]"),
		},
		"Release": {
			object(held, heldByOther), func(s *Store, o *translate.Object) error { return s.Release(ctx, translate.Secrets, o) },
			"PATCH secrets/web", setAtVersion("7", "/metadata/finalizers", "["+other+"]"),
		},
		"RecordRun": {
			object(held), func(s *Store, o *translate.Object) error {
				return errorOf(s.RecordRun(ctx, translate.Pods, o, "place", "east"))
			},
			"PATCH pods/web", `{"metadata": {"resourceVersion": "7", "annotations": {"` + v1alpha1.RunOnAnnotation + `": "east", "` + v1alpha1.RunOfAnnotation + `": "shop/web uid place"}}}`,
		},
		"SetStatus": {
			object(), func(s *Store, o *translate.Object) error {
				return errorOf(s.SetStatus(ctx, translate.Claims, o, translate.Status{"phase": "Bound"}))
			},
			"PATCH persistentvolumeclaims/web/status", setAtVersion("7", "/status", `{"phase": "Bound"}`),
		},
		"NameVolume": {
			object(), func(s *Store, o *translate.Object) error { return errorOf(s.NameVolume(ctx, o, "disk")) },
			"PATCH persistentvolumeclaims/web", setAtVersion("7", "/spec/volumeName", `"disk"`),
		},
		"Bind": {
			object(), func(s *Store, o *translate.Object) error { return s.Bind(ctx, o, "east") },
			"POST pods/web/binding", `{"apiVersion": "v1", "kind": "Binding",
				"metadata": {"name": "web", "uid": "uid", "resourceVersion": "7"}, "target": {"kind": "Node", "name": "east"}}`,
		},
	} {
		t.Run(name, func(t *testing.T) {
			g, cached := NewWithT(t), test.original.DeepCopy()
			store, hub := scripted(t, found(), conflict)
			g.Expect(test.write(store, cached)).To(Succeed())
			g.Expect(test.write(store, cached)).To(And(MatchError(apierrors.IsConflict, "IsConflict"), MatchError(ContainSubstring("shop/web"))))
			g.Expect(hub.requests).To(HaveEach(test.request))
			g.Expect(hub.bodies).To(HaveEach(MatchJSON(test.body)))
			g.Expect(cached).To(Equal(test.original), "the write has changed an object that the cache shares")
		})
	}
}
