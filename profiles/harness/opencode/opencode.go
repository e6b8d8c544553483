// Package opencode holds all that Maestro knows of OpenCode 2. Its link is a plugin in two halves:
// tui.js runs with the screen and is the link, and index.js runs with the model and adds the role.
// The seat keeps the user's own default agent, and so that agent's permissions.
package opencode

import (
	"context"
	"embed"
	"io"
	"path/filepath"
	"strings"

	"maestro/profiles/harness"
	"maestro/profiles/harness/linkclient"
	"maestro/profiles/harness/script"
	"maestro/runtime/slp"
)

// Harness is OpenCode.
type Harness struct{}

var _ interface {
	harness.Harness
	harness.Linker
	harness.LinkDecoder
	harness.HubLinker
	harness.Hooker
	harness.Finisher
	harness.ProfileChecker
} = Harness{}

//go:embed index.js tui.js
var plugin embed.FS

const configVariable = "OPENCODE_CONFIG_DIR"

// Info implements harness.Harness.
func (Harness) Info() harness.Info {
	return harness.Info{
		Name:    "opencode",
		Title:   "OpenCode",
		Program: "opencode",
		Agent:   "opencode",
		Guide:   "AGENTS.md",
		Tested:  [2]string{"2.2.5", "2.2.5"},

		OutputLimit: 50 << 10,
		Quirks:      slp.Quirks{AsksAboutJoins: true, CannotEndTurn: true},

		Efforts:     []string{"none", "minimal", "low", "medium", "high", "xhigh", "max"},
		Permissions: []string{"auto"},
		NeverAsks:   []string{"auto"},

		ConfigVariables:       []string{configVariable},
		AccountVariables:      []string{"OPENCODE_"},
		SessionVariables:      []string{"OPENCODE_SESSION_ID", "OPENCODE_TERMINAL"},
		ConversationVariables: []string{"OPENCODE_SESSION_ID"},
		SharesDaemon:          true,
	}
}

// ConfigDir implements harness.Harness.
func (Harness) ConfigDir(getenv func(string) string) string {
	return harness.ConfigDir(getenv, configVariable, filepath.Join(".config", "opencode"))
}

// CheckProfile implements harness.ProfileChecker.
func (Harness) CheckProfile(p harness.Profile) (key, value, hint string) {
	switch {
	case p.Model != "" && !strings.Contains(p.Model, "/"):
		return "model", p.Model, "name its provider too, as `opencode models` does: anthropic/claude-sonnet-4-6"
	case p.Effort != "" && p.Model == "":
		return "effort", p.Effort, "name a model too, since an effort is a variant of one"
	}
	return "", "", ""
}

// Launch implements harness.Harness. The plugin opens the conversation, and picks its model.
func (Harness) Launch(seat harness.Seat) (harness.Command, error) {
	if _, err := script.Write(seat, plugin); err != nil {
		return harness.Command{}, err
	}
	// Otherwise all seats would share one server, and the first one's role.
	args := []string{"--standalone"}
	if seat.Profile.Permission != "" {
		args = append(args, "--auto")
	}
	return harness.Command{Args: args, Env: map[string]string{harness.WrapVariable: seat.Link}}, nil
}

// HubLinkFiles puts the plugin where OpenCode loads it by itself.
func (Harness) HubLinkFiles(room, addressFile string) (string, map[string][]byte) {
	folder := filepath.Join(room, ".opencode", "plugins", "maestro")
	entries := map[string]string{"index.js": "index.js", "tui.js": "tui.js"}
	return folder, script.HubFiles(folder, plugin, entries, room, "opencode", addressFile)
}

// Hook implements harness.Hooker.
func (Harness) Hook(_ context.Context, client *linkclient.Client, stdin io.Reader, stdout io.Writer) error {
	return script.Hook(client.AddressFile(), stdin, stdout, nil)
}

// LinksSince implements harness.Linker.
func (h Harness) LinksSince() string { return h.Info().Tested[0] }

// Unlinkable implements harness.Linker.
func (Harness) Unlinkable(_, _ string) string { return "" }
