// Package workspace decides, without a client, what a workspace path means and
// which workspace a namespace belongs to.
package workspace

import (
	"cmp"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
)

// Tree is a snapshot of the hub's Workspaces. Its lookups return nil for a miss.
type Tree struct {
	operatorNamespace      string
	byName, byPath, byHome map[string]*v1alpha1.Workspace
}

// NewTree indexes workspaces. Two that were admitted at the same moment can
// share a path or a home; the older one then has it, and the other is left out.
func NewTree(workspaces []v1alpha1.Workspace, operatorNamespace string) Tree {
	t := Tree{
		operatorNamespace: operatorNamespace,
		byName:            map[string]*v1alpha1.Workspace{},
		byPath:            map[string]*v1alpha1.Workspace{},
		byHome:            map[string]*v1alpha1.Workspace{},
	}
	oldestFirst := slices.SortedFunc(slices.Values(workspaces), func(a, b v1alpha1.Workspace) int {
		return cmp.Or(a.CreationTimestamp.Compare(b.CreationTimestamp.Time), cmp.Compare(a.Name, b.Name))
	})
	for i := range oldestFirst {
		w := &oldestFirst[i]
		if w.Spec.Path == "" || w.Spec.Namespace == "" || t.byPath[w.Spec.Path] != nil || t.byHome[w.Spec.Namespace] != nil {
			continue
		}
		t.byName[w.Name], t.byPath[w.Spec.Path], t.byHome[w.Spec.Namespace] = w, w, w
	}
	return t
}

// ByName returns the Workspace of that name.
func (t Tree) ByName(name string) *v1alpha1.Workspace { return t.byName[name] }

// ByPath returns the Workspace with that path.
func (t Tree) ByPath(path string) *v1alpha1.Workspace { return t.byPath[path] }

// ByHome returns the Workspace whose home is that namespace.
func (t Tree) ByHome(namespace string) *v1alpha1.Workspace { return t.byHome[namespace] }

// Children returns the Workspaces directly under path, ordered by name.
func (t Tree) Children(path string) []*v1alpha1.Workspace {
	var children []*v1alpha1.Workspace
	for childPath, w := range t.byPath {
		if Parent(childPath) == path {
			children = append(children, w)
		}
	}
	slices.SortFunc(children, func(a, b *v1alpha1.Workspace) int { return cmp.Compare(a.Name, b.Name) })
	return children
}

// Resolve returns the Workspace that an object in the home namespace means by
// path, which is its own if path is empty.
func (t Tree) Resolve(home, path string) *v1alpha1.Workspace {
	if path == "" {
		return t.byHome[home]
	}
	return t.byPath[path]
}

// Of returns the Workspace that a namespace belongs to.
func (t Tree) Of(namespace metav1.Object) *v1alpha1.Workspace {
	if t.Reserved(namespace.GetName()) {
		return nil
	}
	if name, ok := namespace.GetLabels()[v1alpha1.WorkspaceLabel]; ok {
		return t.byName[name]
	}
	if !t.HubPolicy().RootOwnsUnlabelled {
		return nil // What a cluster already runs must not move because Holdfast was installed.
	}
	return t.byPath[v1alpha1.RootPath]
}

// Reserved reports whether a namespace can never belong to a workspace.
func (t Tree) Reserved(namespace string) bool {
	return strings.HasPrefix(namespace, "kube-") || namespace == t.operatorNamespace
}

// HubID returns the id that the root Workspace records, or "".
func (t Tree) HubID() string {
	if root := t.byName[v1alpha1.RootWorkspaceName]; root != nil {
		return root.Annotations[v1alpha1.HubIDAnnotation]
	}
	return ""
}
