// Package copilot holds all that Maestro knows of GitHub Copilot CLI. A seat gets a plugin with an
// extension, which is the link and adds the role, and a hook that allows the seat's own commands.
//
// The extension asks for no elevated permissions, which the person would have to grant in each
// repository. So it cannot allow what Copilot asks for. It can refuse, by ending the turn as Esc does.
package copilot

import (
	"context"
	"embed"
	"encoding/json"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"maestro/profiles/harness"
	"maestro/profiles/harness/linkclient"
	"maestro/profiles/harness/script"
	"maestro/runtime/slp"
)

// Harness is Copilot CLI.
type Harness struct{}

var _ interface {
	harness.Harness
	harness.Linker
	harness.LinkDecoder
	harness.HubLinker
	harness.Hooker
	harness.Finisher
	harness.Hinderer
	harness.ToolLimiter
	harness.LoginReader
} = Harness{}

//go:embed plugin.json extensions
var plugin embed.FS

const (
	configVariable = "COPILOT_HOME"
	// The flag that also turns extensions on would write itself into the user's settings.
	featuresVariable = "COPILOT_CLI_ENABLED_FEATURE_FLAGS"
	// acceptEdits is Claude Code's word. Copilot's other permissions are flags of its own.
	acceptEdits = "acceptEdits"
)

// Info implements harness.Harness.
func (Harness) Info() harness.Info {
	return harness.Info{
		Name:    "copilot",
		Title:   "Copilot CLI",
		Program: "copilot",
		Agent:   "copilot",
		Guide:   "AGENTS.md",
		Tested:  [2]string{"1.0.102", "1.0.102"},

		OutputLimit: 20 << 10,
		Quirks:      slp.Quirks{AsksAboutJoins: true, CannotEndTurn: true},

		Efforts:     []string{"none", "minimal", "low", "medium", "high", "xhigh", "max"},
		Permissions: []string{acceptEdits, "allow-all-tools", "allow-all"},
		NeverAsks:   []string{"allow-all"},

		ConfigVariables:       []string{configVariable},
		AccountVariables:      []string{"COPILOT_", "GH_TOKEN", "GITHUB_TOKEN"},
		SessionVariables:      []string{"COPILOT_AGENT_SESSION_ID", "COPILOT_CLI", "COPILOT_LOADER_PID"},
		ConversationVariables: []string{"COPILOT_AGENT_SESSION_ID"},
	}
}

// ConfigDir implements harness.Harness.
func (Harness) ConfigDir(getenv func(string) string) string {
	return harness.ConfigDir(getenv, configVariable, ".copilot")
}

// Launch implements harness.Harness. Copilot begins a conversation anew if it no longer has it.
func (Harness) Launch(seat harness.Seat) (harness.Command, error) {
	folder, err := script.Write(seat, plugin)
	if err != nil {
		return harness.Command{}, err
	}
	if err := harness.WriteFile(filepath.Join(folder, "hooks.json"), hooks(seat.Env[slp.EnvHome], seat.Link)); err != nil {
		return harness.Command{}, err
	}
	args := slices.Concat(
		harness.Option("--plugin-dir", folder),
		harness.Option("--session-id", seat.Resume),
		harness.Option("--model", seat.Profile.Model),
		harness.Option("--reasoning-effort", seat.Profile.Effort),
	)
	if seat.Profile.Permission == acceptEdits {
		args = append(args, "--allow-tool=write")
	}
	if allowsAllTools(seat) {
		args = append(args, "--"+seat.Profile.Permission)
	}
	for _, command := range seat.Allow { // for the lines that the hook leaves to Copilot
		args = append(args, "--allow-tool=shell("+command+":*)")
	}
	for _, tool := range seat.Profile.DisallowedTools {
		args = append(args, "--deny-tool="+tool)
	}
	return harness.Command{Args: args, Env: map[string]string{harness.WrapVariable: seat.Link}}, nil
}

func allowsAllTools(seat harness.Seat) bool {
	return seat.Profile.Permission != "" && seat.Profile.Permission != acceptEdits
}

// Finish adds extensions to the features that the person has turned on.
func (Harness) Finish(_, _ string) error {
	return os.Setenv(featuresVariable, strings.TrimPrefix(os.Getenv(featuresVariable)+",EXTENSIONS", ","))
}

// hubHooks is in the Hub room.
const hubHooks = ".github/hooks/maestro.json"

// HubLinkFiles puts the hook and the extension where Copilot looks, once the person trusts the room.
// It loads the extension only if they have turned on its experimental features.
func (Harness) HubLinkFiles(room, addressFile string) (string, map[string][]byte) {
	folder := filepath.Join(room, ".github", "extensions", "maestro")
	entries := map[string]string{"extension.mjs": "extensions/seat/extension.mjs"}
	files := script.HubFiles(folder, plugin, entries, room, "copilot", addressFile)
	files[filepath.Join(room, hubHooks)] = hooks(room, addressFile)
	return folder, files
}

func hooks(room, addressFile string) []byte {
	type object = map[string]any
	line := "exec"
	for _, word := range script.HookCommand(room, "copilot", addressFile) {
		line += " " + slp.ShellQuote(word)
	}
	content, _ := json.Marshal(object{"version": 1, "hooks": object{"permissionRequest": []object{{"type": "command", "bash": line}}}})
	return content
}

// Hook implements harness.Hooker.
func (Harness) Hook(_ context.Context, client *linkclient.Client, stdin io.Reader, stdout io.Writer) error {
	return script.Hook(client.AddressFile(), stdin, stdout, mayDeny)
}

// CanDisallow accepts a rule on writes, addresses or some shell commands, such as shell(git push).
func (Harness) CanDisallow(rule string) bool {
	kind, pattern, hasPattern := strings.Cut(rule, "(")
	if hasPattern && (len(pattern) < 2 || !strings.HasSuffix(pattern, ")") || strings.Contains(pattern, "),")) {
		return false
	}
	return kind == "write" || kind == "url" || kind == "shell" && hasPattern
}

// LinksSince implements harness.Linker.
func (h Harness) LinksSince() string { return h.Info().Tested[0] }

// Unlinkable implements harness.Linker.
func (Harness) Unlinkable(_, _ string) string { return "" }
