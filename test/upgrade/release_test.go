package upgrade_test

import (
	"bytes"
	"cmp"
	"compress/gzip"
	"encoding/base64"
	"encoding/json"
	"errors"
	"io/fs"
	"maps"
	"net"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/yaml"

	"github.com/holdfast-dev/holdfast/internal/local/localhub"
)

const (
	releasesDir = "testdata/releases"
	schemasFile = "hub-schemas.json.gz"
	// Where a data folder has the objects of its two clusters.
	hubEtcd, targetEtcd = "hub/etcd", "targets/east/etcd"

	header = "# Written by TestRecord. Do not edit.\n" +
		"# TEST ONLY: every key and token here was made for this test, is public, and guards nothing.\n"
)

// files holds the contents of a data folder by path, without its logs and etcd's data.
type files map[string]string

// objects holds those of one cluster by their keys in etcd.
type objects map[string]*unstructured.Unstructured

// kubernetesOwn matches the keys of what an API server and its controllers make again at their start.
var kubernetesOwn = regexp.MustCompile(`^/registry/(` +
	`(apiregistration.k8s.io|flowschemas|prioritylevelconfigurations|priorityclasses|ranges)/` +
	`|(clusterroles|clusterrolebindings)/(system:|cluster-admin$|admin$|edit$|view$)` +
	`|[a-z]+/kube-(system|public|node-lease)/)`)

// saveRelease stores a data folder whose hub has stopped. It changes nothing but the dates of certificates.
func saveRelease(t *testing.T, folder, dir string) {
	g, parts := NewWithT(t), map[string]string{}
	g.Expect(os.MkdirAll(dir, 0o755)).To(Succeed())
	hub := readObjects(t, filepath.Join(folder, hubEtcd))
	saveSchemas(t, hub, dir)
	maps.DeleteFunc(hub, isSchema)
	for name, content := range map[string]any{
		"folder.yaml": readFiles(t, folder),
		"hub.yaml":    hub,
		"target.yaml": readObjects(t, filepath.Join(folder, targetEtcd)),
	} {
		text, err := json.Marshal(content)
		g.Expect(err).NotTo(HaveOccurred())
		parts[name] = string(text)
	}
	certificates := neverExpiring(t, strings.Join(slices.Collect(maps.Values(parts)), ""))

	hostname, err := os.Hostname()
	g.Expect(err).NotTo(HaveOccurred())
	for name, part := range parts {
		text, err := yaml.JSONToYAML([]byte(certificates.Replace(part)))
		g.Expect(err).NotTo(HaveOccurred())
		g.Expect(os.WriteFile(filepath.Join(dir, name), append([]byte(header), text...), 0o644)).To(Succeed())
		for _, private := range []string{hostname, folder, *releaseBinary} {
			line := regexp.MustCompile(`(?m)^.*(^|\W)` + regexp.QuoteMeta(private) + `\b.*$`).Find(text)
			g.Expect(string(line)).To(BeEmpty(), "%s names this machine or one of its paths", name)
		}
	}
}

func isSchema(_ string, object *unstructured.Unstructured) bool {
	return object.GetKind() == "APIResourceSchema" || object.GetKind() == "CustomResourceDefinition"
}

// saveSchemas compresses the hub's schemas, which are nine tenths of its data and of no use to a reader.
func saveSchemas(t *testing.T, hub objects, dir string) {
	g, schemas := NewWithT(t), objects{}
	for key, object := range hub {
		if isSchema(key, object) {
			schemas[key] = object
		}
	}
	var packed bytes.Buffer
	packer := gzip.NewWriter(&packed)
	g.Expect(errors.Join(json.NewEncoder(packer).Encode(schemas), packer.Close())).To(Succeed())
	g.Expect(os.WriteFile(filepath.Join(dir, schemasFile), packed.Bytes(), 0o644)).To(Succeed())
}

func loadSchemas(t *testing.T, dir string) objects {
	g, schemas := NewWithT(t), objects{}
	packed, err := os.ReadFile(filepath.Join(dir, schemasFile))
	g.Expect(err).NotTo(HaveOccurred())
	unpacker, err := gzip.NewReader(bytes.NewReader(packed))
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(json.NewDecoder(unpacker).Decode(&schemas)).To(Succeed())
	return schemas
}

func readFiles(t *testing.T, folder string) files {
	found, tree := files{}, os.DirFS(folder)
	NewWithT(t).Expect(fs.WalkDir(tree, ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case name == hubEtcd, name == targetEtcd, entry.Name() == "logs":
			return fs.SkipDir
		case entry.IsDir():
			return nil
		}
		content, err := fs.ReadFile(tree, name)
		found[name] = string(content)
		return err
	})).To(Succeed())
	return found
}

func readObjects(t *testing.T, dataDir string) objects {
	store, found := startEtcd(t, dataDir), objects{}
	entries, _ := store.list(t)
	for _, entry := range entries {
		if key := string(entry.Key); strings.HasPrefix(key, "/registry/") && entry.Lease == 0 && !kubernetesOwn.MatchString(key) {
			found[key] = entry.object(t)
			recodeSecret(t, found[key], "data", "stringData", base64.StdEncoding.DecodeString)
		}
	}
	return found
}

// recodeSecret moves a Secret's values to another field. They are stored as plain text,
// where a reader sees them and the ports in them can be replaced.
func recodeSecret(t *testing.T, object *unstructured.Unstructured, from, to string, recode func(string) ([]byte, error)) {
	values, ok := object.Object[from].(map[string]any)
	if !ok || object.GetKind() != "Secret" {
		return
	}
	for key, value := range values {
		recoded, err := recode(value.(string))
		NewWithT(t).Expect(err).NotTo(HaveOccurred())
		values[key] = string(recoded)
	}
	delete(object.Object, from)
	object.Object[to] = values
}

// release is what a release left, with free ports in place of those that it had.
type release struct {
	files       files
	hub, target objects
}

var number = regexp.MustCompile(`\b\d+\b`)

func loadRelease(t *testing.T, dir string) release {
	g, ports := NewWithT(t), map[string]string{}
	read := func(name string, into any) {
		text, err := os.ReadFile(filepath.Join(dir, name))
		g.Expect(err).NotTo(HaveOccurred())
		g.Expect(yaml.Unmarshal(number.ReplaceAllFunc(text, func(n []byte) []byte {
			return []byte(cmp.Or(ports[string(n)], string(n)))
		}), into)).To(Succeed(), name)
	}
	var recorded files
	read("folder.yaml", &recorded)
	for name, content := range recorded {
		if path.Base(name) != "ports.json" {
			continue
		}
		for _, port := range number.FindAllString(content, -1) {
			address, err := localhub.FreeAddress()
			g.Expect(err).NotTo(HaveOccurred())
			_, ports[port], err = net.SplitHostPort(address)
			g.Expect(err).NotTo(HaveOccurred())
		}
	}
	var r release
	read("folder.yaml", &r.files)
	read("hub.yaml", &r.hub)
	read("target.yaml", &r.target)
	maps.Copy(r.hub, loadSchemas(t, dir))
	return r
}

func (f files) restore(t *testing.T, folder string) {
	for name, content := range f {
		NewWithT(t).Expect(localhub.WriteFile(filepath.Join(folder, name), []byte(content))).To(Succeed())
	}
}

// restore makes etcd's data, and returns its last revision. An API server reads JSON there as well as protobuf.
func (o objects) restore(t *testing.T, dataDir string) int64 {
	store := startEtcd(t, dataDir)
	defer store.Stop(timeout)
	for _, key := range slices.Sorted(maps.Keys(o)) {
		object := o[key].DeepCopy()
		recodeSecret(t, object, "stringData", "data", func(text string) ([]byte, error) {
			return base64.StdEncoding.AppendEncode(nil, []byte(text)), nil
		})
		value, err := json.Marshal(object)
		NewWithT(t).Expect(err).NotTo(HaveOccurred())
		store.put(t, key, value)
	}
	_, revision := store.list(t)
	return revision
}

// copyKubeconfigs returns the clusters as a user reaches them who took the folder's kubeconfigs now.
func copyKubeconfigs(t *testing.T, folder string) (hub, target cluster) {
	dir := t.TempDir()
	take := func(name string) cluster {
		content, err := os.ReadFile(filepath.Join(folder, name))
		NewWithT(t).Expect(err).NotTo(HaveOccurred())
		NewWithT(t).Expect(os.WriteFile(filepath.Join(dir, name), content, 0o600)).To(Succeed())
		return cluster{filepath.Join(dir, name)}
	}
	return take("admin.kubeconfig"), take("east.kubeconfig")
}
