package upgrade_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"net/http"
	"testing"

	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/kubernetes/scheme"

	"github.com/holdfast-dev/holdfast/internal/local/localhub"
)

// etcd serves the data of a cluster that is not running. An API server would give every
// object that it is handed a new UID, so objects are stored and restored here, beneath it.
type etcd struct {
	server
	url string
}

// keyValue is an entry as etcd's JSON gateway shows it.
type keyValue struct {
	Key   []byte `json:"key"`
	Value []byte `json:"value,omitempty"`
	// Revision is that of the entry's last change, and Created that of its first.
	Revision int64 `json:"mod_revision,string,omitempty"`
	Created  int64 `json:"create_revision,string,omitempty"`
	// Lease is set on an entry that expires, such as an event.
	Lease int64 `json:"lease,string,omitempty"`
}

// change is one write in etcd's history.
type change struct {
	Type  string   `json:"type"`
	Entry keyValue `json:"kv"`
}

func (c change) deletes() bool { return c.Type == "DELETE" }
func (c change) creates() bool { return c.Entry.Created == c.Entry.Revision }

// keyRange selects keys, and for a watch the revision to start from.
type keyRange struct {
	Key   []byte `json:"key"`
	End   []byte `json:"range_end"`
	Start int64  `json:"start_revision,omitempty"`
}

// allKeys is how etcd is asked for everything.
var allKeys = keyRange{Key: []byte{0}, End: []byte{0}}

func startEtcd(t *testing.T, dataDir string) etcd {
	t.Helper()
	g := NewWithT(t)
	client, err := localhub.FreeAddress()
	g.Expect(err).NotTo(HaveOccurred())
	peer, err := localhub.FreeAddress()
	g.Expect(err).NotTo(HaveOccurred())
	s := startServer(t, asset(t, localhub.Etcd), "--data-dir="+dataDir, "--unsafe-no-fsync",
		"--listen-client-urls=http://"+client, "--advertise-client-urls=http://"+client,
		"--listen-peer-urls=http://"+peer, "--initial-advertise-peer-urls=http://"+peer, "--initial-cluster=default=http://"+peer)
	s.await(t, "serving client traffic")
	return etcd{s, "http://" + client}
}

// call sends a request to the gateway, and hands read the stream of its answers.
func (e etcd) call(t *testing.T, method string, request any, read func(*json.Decoder) error) {
	t.Helper()
	g := NewWithT(t)
	body, err := json.Marshal(request)
	g.Expect(err).NotTo(HaveOccurred())
	response, err := (&http.Client{Timeout: timeout}).Post(e.url+"/v3/"+method, "application/json", bytes.NewReader(body))
	g.Expect(err).NotTo(HaveOccurred())
	defer func() { _ = response.Body.Close() }()
	g.Expect(response).To(HaveHTTPStatus(http.StatusOK))
	g.Expect(read(json.NewDecoder(response.Body))).To(Succeed())
}

func (e etcd) put(t *testing.T, key string, value []byte) {
	t.Helper()
	e.call(t, "kv/put", keyValue{Key: []byte(key), Value: value}, func(answers *json.Decoder) error { return answers.Decode(&struct{}{}) })
}

// list returns all entries in the order of their keys, and the current revision.
func (e etcd) list(t *testing.T) ([]keyValue, int64) {
	t.Helper()
	var answer struct {
		Header struct {
			Revision int64 `json:"revision,string"`
		} `json:"header"`
		Entries []keyValue `json:"kvs"`
	}
	e.call(t, "kv/range", allKeys, func(answers *json.Decoder) error { return answers.Decode(&answer) })
	return answer.Entries, answer.Header.Revision
}

// changesAfter returns every write that came after a revision.
func (e etcd) changesAfter(t *testing.T, revision int64) []change {
	t.Helper()
	_, last := e.list(t)
	watch := allKeys
	watch.Start = revision + 1
	var changes []change
	e.call(t, "watch", map[string]keyRange{"create_request": watch}, func(answers *json.Decoder) error {
		for revision < last {
			var answer struct {
				Result struct {
					Canceled bool     `json:"canceled"`
					Events   []change `json:"events"`
				} `json:"result"`
			}
			if err := answers.Decode(&answer); err != nil {
				return err
			}
			if answer.Result.Canceled {
				return fmt.Errorf("etcd no longer has its history after revision %d, which an API server compacts after some minutes", revision)
			}
			for _, c := range answer.Result.Events {
				changes, revision = append(changes, c), c.Entry.Revision
			}
		}
		return nil
	})
	return changes
}

// object decodes the value, which is protobuf for most of Kubernetes' own kinds and JSON for the rest.
func (kv keyValue) object(t *testing.T) *unstructured.Unstructured {
	t.Helper()
	g, object := NewWithT(t), &unstructured.Unstructured{}
	if json.Valid(kv.Value) {
		g.Expect(object.UnmarshalJSON(kv.Value)).To(Succeed(), "%s", kv.Key)
		return object
	}
	typed, kind, err := scheme.Codecs.UniversalDeserializer().Decode(kv.Value, nil, nil)
	g.Expect(err).NotTo(HaveOccurred(), "%s", kv.Key)
	object.Object, err = runtime.DefaultUnstructuredConverter.ToUnstructured(typed)
	g.Expect(err).NotTo(HaveOccurred(), "%s", kv.Key)
	object.SetGroupVersionKind(*kind)
	return object
}
