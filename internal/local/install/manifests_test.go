package install

import (
	"io/fs"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/holdfast-dev/holdfast/config"
	"github.com/holdfast-dev/holdfast/internal/operator"
)

func TestManifestsHoldEveryCRDAndTheOperatorsAccount(t *testing.T) {
	g := NewWithT(t)
	objects, err := manifests()
	g.Expect(err).NotTo(HaveOccurred())
	byKind := map[string][]string{}
	for _, object := range objects {
		byKind[object.GetKind()] = append(byKind[object.GetKind()], object.GetNamespace()+"/"+object.GetName())
	}
	g.Expect(fs.Glob(config.Manifests, "crd/bases/*")).To(HaveLen(len(byKind["CustomResourceDefinition"])), "config/crd/kustomization.yaml must list every CRD")
	g.Expect(byKind["ServiceAccount"]).To(ConsistOf(operator.DefaultNamespace + "/" + ServiceAccount))
}
