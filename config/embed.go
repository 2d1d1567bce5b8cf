// Package config embeds the generated manifests, so that a hub can be prepared
// from the binary alone.
package config

import "embed"

// Manifests holds crd/bases/*.yaml and rbac/*.yaml.
//
//go:embed crd/bases/*.yaml rbac/*.yaml
var Manifests embed.FS
