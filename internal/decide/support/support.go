// Package support says which versions of Kubernetes Holdfast works with.
package support

import (
	"fmt"

	"k8s.io/apimachinery/pkg/util/version"
)

const (
	// OldestHub is the first version that lets custom resources be listed by their fields, as Assignments and SyncTargets are.
	OldestHub = "1.31"
	// OldestTarget is the oldest version that the tests run as a target.
	OldestTarget = "1.30"
)

// CheckHub fails if the version that a hub reports is older than OldestHub.
func CheckHub(reported string) error {
	if older(reported, OldestHub) {
		return fmt.Errorf("the hub runs Kubernetes %s, and Holdfast needs %s or later", reported, OldestHub)
	}
	return nil
}

// TargetTooOld reports whether the version that a target reports is older than OldestTarget.
func TargetTooOld(reported string) bool { return older(reported, OldestTarget) }

// older gives a version that cannot be read the benefit of the doubt, as it does the v0.0.0 of a server that was built without one.
func older(reported, oldest string) bool {
	v, err := version.ParseGeneric(reported)
	return err == nil && v.Major() > 0 && v.LessThan(version.MustParseGeneric(oldest))
}
