// Package config embeds the generated manifests, so that a hub can be prepared
// from the binary alone.
package config

import "embed"

// Manifests holds the folders crd and rbac, and webhook/manifests.yaml.
//
//go:embed crd rbac webhook/manifests.yaml
var Manifests embed.FS
