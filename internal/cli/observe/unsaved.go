package observe

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/client-go/dynamic"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
	"github.com/holdfast-dev/holdfast/internal/cli/display"
	"github.com/holdfast-dev/holdfast/internal/cli/distinct"
	"github.com/holdfast-dev/holdfast/internal/cli/manifests"
	"github.com/holdfast-dev/holdfast/internal/cli/preview"
	"github.com/holdfast-dev/holdfast/internal/cli/resourcename"
	"github.com/holdfast-dev/holdfast/internal/decide/translate"
)

func readFiles(ctx context.Context, files []string, stdin io.Reader) ([]*manifests.Object, error) {
	if len(files) == 0 {
		return nil, nil
	}
	var objects []*manifests.Object
	done := make(chan error, 1)
	// Ctrl-C cancels the context but does not interrupt a read, so the read runs on its own.
	go func() {
		inputs, err := manifests.Read(files, stdin)
		if err == nil {
			objects, err = manifests.Parse(inputs)
		}
		done <- err
	}()
	select {
	case <-ctx.Done():
		return nil, errors.New("interrupted")
	case err := <-done:
		return objects, err
	}
}

// chooseNamespace returns the one of --namespace, else the one that the files name, else the context's.
func (c *diffCommand) chooseNamespace(unsaved []*manifests.Object) (string, error) {
	var named []string
	if given := c.session.GivenNamespace(); given != "" {
		named = append(named, given)
	}
	for _, o := range unsaved {
		// A Placement in the workspace's home, or RBAC elsewhere, often ships with an application.
		if resource, _ := meta.UnsafeGuessKindToResource(o.GroupVersionKind()); o.GetNamespace() != "" &&
			(isOverride(o) || translate.WhyNeverExported(v1alpha1.GroupResource(resource.GroupResource())) == "") {
			named = distinct.Append(named, o.GetNamespace())
		}
	}
	switch len(named) {
	case 0:
		return c.session.Namespace()
	case 1:
		return named[0], nil
	}
	return "", fmt.Errorf("a diff is of one namespace, and the files and --namespace name %s", display.Some(named))
}

func isOverride(o *manifests.Object) bool {
	return o.GroupVersionKind().GroupKind() == v1alpha1.GroupVersion.WithKind("Override").GroupKind()
}

func (c *diffCommand) addUnsaved(ctx context.Context, unsaved []*manifests.Object) error {
	hub, err := dynamic.NewForConfig(c.config)
	if err != nil {
		return err
	}
	seen := map[string]bool{}
	for _, o := range unsaved {
		id := fmt.Sprint(o.GroupVersionKind().GroupKind(), o.GetNamespace(), "/", o.GetName())
		if seen[id] && o.GetName() != "" {
			c.warn("%s: %s %q is given twice, and the last one counts", o.File, o.GetKind(), o.GetName())
		}
		seen[id] = true
		if isOverride(o) {
			err = c.draft.PutOverride(&o.Unstructured)
		} else {
			err = c.addOriginal(ctx, hub, o)
		}
		if err != nil {
			return fmt.Errorf("%s: %s %q: %w", o.File, o.GetKind(), o.GetName(), err)
		}
	}
	return nil
}

func (c *diffCommand) addOriginal(ctx context.Context, hub dynamic.Interface, o *manifests.Object) error {
	gvk := o.GroupVersionKind()
	mapping, err := c.hub.RESTMapper().RESTMapping(gvk.GroupKind(), gvk.Version)
	if meta.IsNoMatchError(err) {
		return fmt.Errorf("the hub has no such kind in %s", gvk.GroupVersion())
	} else if err != nil {
		return err
	}
	kind := resourcename.KindOf(mapping.Resource, gvk.Kind)
	switch {
	case mapping.Scope.Name() == meta.RESTScopeNameRoot || translate.WhyNeverExported(kind.Ref()) != "":
		c.warn("%s: %s %q is left out, as it stays on the hub", o.File, gvk.Kind, o.GetName())
		return nil
	case o.GetName() == "" && o.GetGenerateName() == "":
		return errors.New("it needs a metadata.name")
	case kind.Version != gvk.Version:
		return fmt.Errorf("rules apply to it as %s, so write it in that version, or save it first", kind.GroupVersion())
	}
	o.SetNamespace(c.namespace)
	original, err := dryRun(ctx, hub.Resource(mapping.Resource).Namespace(c.namespace), &o.Unstructured)
	if apierrors.IsForbidden(err) || apierrors.IsNotFound(err) {
		c.warn("%s %q lacks the hub's defaults, so a patch may act otherwise once it is saved: %v", gvk.Kind, o.GetName(), discreet(kind, err))
		original, err = preview.WithoutHub(kind, &o.Unstructured)
	}
	if err != nil {
		return discreet(kind, err)
	}
	c.draft.Put(preview.Original{Kind: kind, Object: original, Unsaved: true})
	c.way.addReferences(kind, original)
	return nil
}

// dryRun returns an object as the hub would store it, in the place of any that has its name.
func dryRun(ctx context.Context, hub dynamic.ResourceInterface, o *unstructured.Unstructured) (*unstructured.Unstructured, error) {
	dry := []string{metav1.DryRunAll}
	// The file may have been exported from this hub or another.
	o.SetUID("")
	o.SetResourceVersion("")
	o.SetManagedFields(nil)
	create := func() (*unstructured.Unstructured, error) {
		return hub.Create(ctx, o, metav1.CreateOptions{DryRun: dry, FieldValidation: metav1.FieldValidationStrict})
	}
	if o.GetName() == "" {
		return create()
	}
	stored, err := hub.Get(ctx, o.GetName(), metav1.GetOptions{})
	if apierrors.IsNotFound(err) {
		return create()
	} else if err != nil {
		return nil, err
	}
	replacement := o.DeepCopy()
	replacement.SetResourceVersion(stored.GetResourceVersion())
	replacement.SetFinalizers(stored.GetFinalizers())
	result, err := hub.Update(ctx, replacement, metav1.UpdateOptions{DryRun: dry, FieldValidation: metav1.FieldValidationStrict})
	if apierrors.IsInvalid(err) || apierrors.IsConflict(err) || apierrors.IsForbidden(err) {
		// A manifest lacks what the hub has filled in for good, such as a Job's selector or a claim's volume. An apply keeps that.
		return hub.Apply(ctx, o.GetName(), o, metav1.ApplyOptions{DryRun: dry, FieldManager: "kubectl", Force: true})
	}
	return result, err
}

// discreet reduces the hub's refusal of a Secret to its reason and the fields that it names, since its message may quote the data.
func discreet(kind *translate.Kind, err error) error {
	refusal, is := errors.AsType[*apierrors.StatusError](err)
	if kind != translate.Secrets || !is || apierrors.IsNotFound(err) {
		return err
	}
	var fields []string
	if details := refusal.ErrStatus.Details; details != nil {
		for _, cause := range details.Causes {
			if cause.Field != "" {
				fields = append(fields, cause.Field)
			}
		}
	}
	hint := "; its answer is not shown, since it may quote the data"
	if apierrors.IsBadRequest(err) {
		hint += ". Check the names of the fields, that data is in base64, and that stringData has only strings"
	}
	return fmt.Errorf("the hub refuses it (%s)%s", strings.TrimSpace(string(refusal.ErrStatus.Reason)+" "+display.Some(fields)), hint)
}
