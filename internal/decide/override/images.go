package override

import (
	// An image's digest parses only if its algorithm is linked in.
	_ "crypto/sha256"
	_ "crypto/sha512"
	"fmt"
	"slices"
	"strings"

	"github.com/distribution/reference"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
	"github.com/holdfast-dev/holdfast/internal/kube/nested"
)

// imageField is where an object names an image, uncopied.
type imageField struct {
	in  fields
	key string
}

func (f imageField) image() string { return nested.At[string](f.in, f.key) }

// imageFields finds the images of containers and volumes by the shape of a pod's spec, and so also in a custom resource's templates.
func imageFields(object fields) (found []imageField) {
	eachObject(object, nil, func(path []string, spec fields) bool {
		if len(path) == 1 && (path[0] == "metadata" || path[0] == "status") {
			return false
		}
		for _, list := range []string{"initContainers", "containers", "ephemeralContainers"} {
			for _, container := range nested.Items(spec, list) {
				found = append(found, imageField{container, "image"})
			}
		}
		for _, volume := range nested.Items(spec, "volumes") {
			found = append(found, imageField{nested.At[fields](volume, "image"), "reference"})
		}
		return true
	})
	return found
}

// firstFit returns the first rewrite whose prefix is whole steps of an image's full name, with the rest of that name,
// and the tag and digest. It returns nil if none fits, and for text that is no image's name.
func firstFit(rewrites []v1alpha1.ImageRewrite, image string) (_ *v1alpha1.ImageRewrite, rest, version string) {
	named, err := reference.ParseNormalizedNamed(image)
	if err != nil {
		return nil, "", ""
	}
	for i, rewrite := range rewrites {
		// Only a registry's name can have capitals, and they mean nothing.
		prefix, open := strings.CutSuffix(strings.ToLower(rewrite.Prefix), "/")
		if rest, fits := strings.CutPrefix(strings.ToLower(named.Name()), prefix); fits && (strings.HasPrefix(rest, "/") || (rest == "" && !open)) {
			return &rewrites[i], rest, strings.TrimPrefix(named.String(), named.Name())
		}
	}
	return nil, "", ""
}

func hasImageFor(rewrites []v1alpha1.ImageRewrite, object fields) bool {
	return slices.ContainsFunc(imageFields(object), func(f imageField) bool {
		rewrite, _, _ := firstFit(rewrites, f.image())
		return rewrite != nil
	})
}

// rewriteImages changes object in place.
func rewriteImages(rewrites []v1alpha1.ImageRewrite, v values, object fields) error {
	for _, f := range imageFields(object) {
		rewrite, rest, version := firstFit(rewrites, f.image())
		if rewrite == nil {
			continue
		}
		replacement, err := v.inText(rewrite.Replacement)
		if err != nil {
			return err
		}
		name := strings.TrimSuffix(replacement, "/") + rest
		if !isRepository(name) || !hasRegistry(name) {
			return fmt.Errorf("image %s would become %s, which is not a registry and a repository in it", f.image(), name+version)
		}
		f.in[f.key] = name + version
	}
	return nil
}

// isRepository reports whether text is an image's name, without a tag or a digest.
func isRepository(text string) bool {
	named, err := reference.ParseNormalizedNamed(text)
	return err == nil && reference.IsNameOnly(named)
}

// hasRegistry reports whether a repository's name spells out its registry.
func hasRegistry(repository string) bool {
	named, err := reference.ParseNormalizedNamed(repository)
	return err == nil && strings.HasPrefix(repository, reference.Domain(named)+"/")
}
