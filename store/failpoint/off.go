//go:build !failpoints

// Package failpoint marks the moments at which the crash tests kill the plugin process.
// Only a build with the failpoints tag holds any code for it.
package failpoint

// Hit does nothing in a released binary.
func Hit(string) {}
