// Package codex holds all that Maestro knows of the Codex CLI: how to launch it within the user's
// sandbox, render a profile for it, read its screen and count its tokens.
package codex

import (
	"maestro/profiles/harness"
	"maestro/runtime/slp"
)

// Harness is the Codex CLI.
type Harness struct{}

var _ interface {
	harness.Harness
	harness.Renderer
	harness.TrustKeeper
	harness.PolicyReader
	harness.ScreenReader
	harness.Transcriber
	harness.HubFurnisher
	harness.InstructionLimiter
} = Harness{}

const configVariable = "CODEX_HOME"

// Info implements harness.Harness.
func (Harness) Info() harness.Info {
	return harness.Info{
		Name:    "codex",
		Title:   "Codex",
		Program: "codex",
		Agent:   "codex",
		Guide:   "AGENTS.md",
		Tested:  [2]string{"0.177.4", "0.177.4"},

		OutputLimit: 40_000, // 10,000 tokens, which it counts as 4 bytes each
		Quirks:      slp.Quirks{CannotEndTurn: true},

		Efforts:     []string{"low", "medium", "high", "xhigh", "max", "ultra"},
		Permissions: []string{"on-request", "never"},
		NeverAsks:   []string{"never"},
		Sandboxes:   []string{"read-only", "workspace-write", "danger-full-access"},

		ConfigVariables:  []string{configVariable},
		AccountVariables: []string{"CODEX_", "OPENAI_"},
		SessionVariables: []string{
			"CODEX_THREAD_ID", "CODEX_SESSION_ID", "CODEX_TOOL_CALL_ID", "CODEX_PERMISSION_PROFILE", "CODEX_VERSION", "CODEX_CI",
			"CODEX_SANDBOX", "CODEX_SANDBOX_NETWORK_DISABLED",
		},
		// A subagent shares the session, but has a thread of its own.
		ConversationVariables: []string{"CODEX_SESSION_ID", "CODEX_THREAD_ID"},

		IdleWhenUnknown: true, // from Herdr 0.9 on
		SharesDaemon:    true,
	}
}

// ConfigDir implements harness.Harness.
func (Harness) ConfigDir(getenv func(string) string) string {
	return harness.ConfigDir(getenv, configVariable, ".codex")
}
