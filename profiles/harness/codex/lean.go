package codex

import (
	"slices"

	"maestro/profiles/harness"
)

// leanFlags turn off the tools with which a seat would sleep, go on by itself, or ask in its pane.
// The bundled skills stay: they cost a line each, in a folder that the user's own sessions share.
func leanFlags(profile harness.Profile) []string {
	if !profile.Lean {
		return nil
	}
	return slices.Concat(
		override("features.sleep_tool", false),
		override("features.goals", false),
		override("tools.experimental_request_user_input.enabled", false),
	)
}
