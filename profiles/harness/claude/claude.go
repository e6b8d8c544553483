// Package claude holds all that Maestro knows of Claude Code: how to launch it, render a profile
// for it, link to it, read its screen and count its tokens.
package claude

import (
	"strings"

	"maestro/profiles/harness"
)

// Harness is Claude Code.
type Harness struct{}

var _ interface {
	harness.Harness
	harness.Renderer
	harness.ScreenReader
	harness.Transcriber
	harness.HubFurnisher
	harness.ToolLimiter
} = Harness{}

const configVariable = "CLAUDE_CONFIG_DIR"

// Info implements harness.Harness.
func (Harness) Info() harness.Info {
	return harness.Info{
		Name:    "claude",
		Title:   "Claude Code",
		Program: "claude",
		Agent:   "claude",
		Guide:   "CLAUDE.md",
		Tested:  [2]string{"2.1.358", "2.1.358"},

		OutputLimit: 30_000,

		Efforts:     []string{"low", "medium", "high", "xhigh", "max"},
		Permissions: []string{"manual", "acceptEdits", "auto", "dontAsk", "plan", "bypassPermissions"},
		NeverAsks:   []string{"dontAsk", "bypassPermissions"},
		Sandboxes:   []string{"workspace-write", "danger-full-access"},

		ConfigVariables:  []string{configVariable},
		AccountVariables: []string{"CLAUDE_", "ANTHROPIC_", "AWS_PROFILE"},
		SessionVariables: []string{
			"CLAUDECODE", "AI_AGENT", "CLAUDE_PID", "CLAUDE_EFFORT", "CLAUDE_CODE_AGENT", "CLAUDE_CODE_ENTRYPOINT", "CLAUDE_CODE_EXECPATH",
			"CLAUDE_CODE_SESSION_ID", "CLAUDE_CODE_SESSION_ATTENDED", "CLAUDE_CODE_CHILD_SESSION", "CLAUDE_CODE_CHILD_NOTES_DIR",
			"CLAUDE_CODE_MESSAGING_SOCKET", "CLAUDE_CODE_MESSAGING_TOKEN", "CLAUDE_CODE_STARTER_READS_FOLDER_SETTINGS", "CLAUDE_CODE_PERSONS_COREDUMP_FILTER",
		},
		ConversationVariables: []string{"CLAUDE_CODE_SESSION_ID"},
	}
}

// ConfigDir implements harness.Harness.
func (Harness) ConfigDir(getenv func(string) string) string {
	return harness.ConfigDir(getenv, configVariable, ".claude")
}

// CanDisallow accepts one rule that Claude would not skip, and that leaves a seat its shell.
func (Harness) CanDisallow(rule string) bool {
	tool, _, hasPattern := strings.Cut(rule, "(")
	isBuiltIn := tool != "" && 'A' <= tool[0] && tool[0] <= 'Z'
	isTool := isBuiltIn || strings.HasPrefix(tool, "mcp__")
	isClosed := hasPattern == strings.HasSuffix(rule, ")")
	isList := strings.ContainsAny(tool, ", ") || strings.Contains(rule, "), ")
	isShell := rule == "Bash" || rule == "Bash(*)"
	return isTool && isClosed && !isList && !isShell
}
