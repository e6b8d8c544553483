// Package plugin holds the manifest by which Herdr knows Maestro.
package plugin

import _ "embed" // for the manifest

// The manifest's names.
const (
	ID           = "maestro"
	Version      = "0.2.0"
	MinHerdr     = "0.8.2"
	RuntimePane  = "runtime"
	RuntimeTitle = "Maestro runtime"
	BoardPane    = "board"
)

// Manifest is herdr-plugin.toml.
//
//go:embed herdr-plugin.toml
var Manifest []byte
