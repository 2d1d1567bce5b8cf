package workspace

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
)

// CheckSegment returns nil if name can be the last segment of a path.
func CheckSegment(name string) error {
	switch cause := segmentMalformation(name); {
	case name == "":
		return errors.New("the name is empty")
	case strings.Contains(name, separator):
		return fmt.Errorf("%q is a path, not a name: enter the parent, and give only the last segment", name)
	case cause != "":
		return fmt.Errorf("%q: %s", name, cause)
	}
	return nil
}

// FreeName returns a name that a new child of parent can have both as a
// Workspace and as a home namespace. If it differs from wanted, obstacle says why wanted is not free.
func (t Tree) FreeName(parent *v1alpha1.Workspace, wanted string, namespaces []metav1.PartialObjectMetadata) (name, obstacle string) {
	if obstacle = t.obstacle(wanted, namespaces); obstacle == "" {
		return wanted, ""
	}
	name = fitLabel(parent.Name+"-"+wanted, "")
	// The fixed prefix ends the search even if the parent's would make every name reserved.
	for n := 2; t.obstacle(name, namespaces) != ""; n++ {
		name = fitLabel("ws-"+wanted, fmt.Sprintf("-%d", n))
	}
	return name, obstacle
}

func fitLabel(stem, suffix string) string {
	stem = strings.ReplaceAll(stem, ".", "-") // A Workspace's name may have dots, and a namespace's may not.
	return strings.TrimRight(stem[:min(len(stem), validation.DNS1123LabelMaxLength-len(suffix))], "-") + suffix
}

func (t Tree) obstacle(name string, namespaces []metav1.PartialObjectMetadata) string {
	switch {
	case t.byName[name] != nil:
		return fmt.Sprintf("the name %s is taken by workspace %s", name, t.byName[name].Spec.Path)
	case t.byHome[name] != nil:
		return fmt.Sprintf("namespace %s is the home of workspace %s", name, t.byHome[name].Spec.Path)
	case t.Reserved(name):
		return fmt.Sprintf("the namespace name %s is reserved", name)
	case slices.ContainsFunc(namespaces, func(n metav1.PartialObjectMetadata) bool { return n.Name == name }):
		return fmt.Sprintf("namespace %s exists already", name)
	}
	// A deleted Workspace leaves its namespaces labelled, and a new one of its name would inherit them.
	for i := range namespaces {
		if namespaces[i].Labels[v1alpha1.WorkspaceLabel] == name {
			return fmt.Sprintf("namespace %s is labelled for another Workspace named %s", namespaces[i].Name, name)
		}
	}
	return ""
}
