// Package chart_test checks what the chart and config/default render. The end-to-end suite installs them.
package chart_test

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strings"
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/yaml"
	"k8s.io/client-go/kubernetes/scheme"

	"github.com/holdfast-dev/holdfast/internal/local/localhub"
)

const (
	chart        = "../../charts/holdfast"
	controlPlane = "mode=control-plane"
	externalEtcd = controlPlane + ",controlPlane.etcd.servers={https://a:2379,https://b:2379}"
)

func TestChart(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "The chart")
}

func run(program string, args ...string) (string, error) {
	path, err := localhub.Assets{}.Find(program)
	if err != nil {
		return "", err
	}
	var complaint bytes.Buffer
	cmd := exec.Command(path, args...)
	cmd.Env, cmd.Stderr = append(cmd.Environ(), "KUBECONFIG="+os.DevNull), &complaint
	out, err := cmd.Output()
	if err != nil {
		return "", fmt.Errorf("%w: %s%s", err, out, &complaint)
	}
	return string(out), nil
}

func namespaceFor(settings ...string) string {
	if strings.Contains(strings.Join(settings, ","), controlPlane) {
		return "--namespace=hub"
	}
	return "--namespace=holdfast-system"
}

// template renders the chart with settings as --set takes them, or with a flag.
func template(settings ...string) (string, error) {
	args := []string{"template", "holdfast", chart, namespaceFor(settings...)}
	for _, setting := range settings {
		if !strings.HasPrefix(setting, "--") {
			setting = "--set=" + setting
		}
		args = append(args, setting)
	}
	return run("helm", args...)
}

// objects are manifests by KIND/NAME.
type objects map[string]*unstructured.Unstructured

// parse fails on a field that a built-in kind lacks.
func parse(manifests string, err error) objects {
	GinkgoHelper()
	Expect(err).NotTo(HaveOccurred())
	found := objects{}
	for decoder := yaml.NewYAMLToJSONDecoder(strings.NewReader(manifests)); ; {
		var object *unstructured.Unstructured
		err := decoder.Decode(&object)
		if errors.Is(err, io.EOF) {
			return found
		}
		Expect(err).NotTo(HaveOccurred())
		if object == nil {
			continue
		}
		name := object.GetKind() + "/" + object.GetName()
		Expect(found).NotTo(HaveKey(name))
		found[name] = object
		if typed, err := scheme.Scheme.New(object.GroupVersionKind()); err == nil {
			Expect(runtime.DefaultUnstructuredConverter.FromUnstructuredWithValidation(object.Object, typed, true)).To(Succeed(), name)
		}
	}
}

// pods returns the spec of each pod template.
func (o objects) pods() (specs []corev1.PodSpec) {
	GinkgoHelper()
	for _, object := range o {
		if fields, found, _ := unstructured.NestedMap(object.Object, "spec", "template", "spec"); found {
			var spec corev1.PodSpec
			Expect(runtime.DefaultUnstructuredConverter.FromUnstructured(fields, &spec)).To(Succeed())
			specs = append(specs, spec)
		}
	}
	return specs
}
