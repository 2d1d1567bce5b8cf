// Package config embeds the generated manifests, so that a hub can be prepared
// from the binary alone.
package config

import "embed"

// Manifests holds the folders crd and rbac.
//
//go:embed crd rbac
var Manifests embed.FS
