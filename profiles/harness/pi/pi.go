// Package pi holds all that Maestro knows of pi. Its link is an extension, which also adds the role.
// pi asks for no approval and has no sandbox, so there is nothing to grant.
package pi

import (
	"embed"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"maestro/profiles/harness"
	"maestro/profiles/harness/script"
)

// Harness is pi.
type Harness struct{}

var _ interface {
	harness.Harness
	harness.Linker
	harness.LinkDecoder
	harness.HubLinker
	harness.ToolLimiter
} = Harness{}

//go:embed extension.mjs
var extension embed.FS

const configVariable = "PI_CODING_AGENT_DIR"

// Info implements harness.Harness.
func (Harness) Info() harness.Info {
	return harness.Info{
		Name:    "pi",
		Title:   "pi",
		Program: "pi",
		Agent:   "pi",
		Guide:   "AGENTS.md",
		Tested:  [2]string{"1.11.0", "1.11.0"},

		OutputLimit: 50 << 10,

		Efforts:   []string{"off", "minimal", "low", "medium", "high", "xhigh", "max"},
		NeverAsks: []string{""},

		ConfigVariables:       []string{configVariable},
		AccountVariables:      []string{"PI_"},
		SessionVariables:      []string{"PI_SESSION_ID", "PI_SESSION_FILE", "PI_PROVIDER", "PI_MODEL", "PI_REASONING_LEVEL"},
		ConversationVariables: []string{"PI_SESSION_ID"},
	}
}

// ConfigDir implements harness.Harness.
func (Harness) ConfigDir(getenv func(string) string) string {
	return harness.ConfigDir(getenv, configVariable, filepath.Join(".pi", "agent"))
}

// Launch implements harness.Harness. pi begins a conversation anew if it no longer has it.
func (Harness) Launch(seat harness.Seat) (harness.Command, error) {
	folder, err := script.Write(seat, extension)
	if err != nil {
		return harness.Command{}, err
	}
	args := slices.Concat(
		option("--extension", filepath.Join(folder, "extension.mjs")),
		option("--session-id", seat.Resume),
		option("--model", seat.Profile.Model),
		option("--thinking", seat.Profile.Effort),
		option("--exclude-tools", strings.Join(seat.Profile.DisallowedTools, ",")),
	)
	return harness.Command{Args: args}, nil
}

// HubLinkFiles puts the extension where pi loads it by itself, once the person trusts the room.
func (Harness) HubLinkFiles(room, addressFile string) (string, map[string][]byte) {
	folder := filepath.Join(room, ".pi", "extensions", "maestro")
	return folder, script.HubFiles(folder, extension, map[string]string{"index.js": "extension.mjs"}, room, "pi", addressFile)
}

// option is harness.Option in two words, which is how pi reads its flags.
func option(flag, value string) []string {
	if value == "" {
		return nil
	}
	return []string{flag, value}
}

// CanDisallow accepts the name or pattern of tools other than the shell. pi's names are in lower case.
func (Harness) CanDisallow(tool string) bool {
	isShell, _ := path.Match(tool, "bash")
	isName := tool != "" && 'a' <= tool[0] && tool[0] <= 'z' && !strings.ContainsAny(tool, "(), ")
	return isName && !isShell
}

// LinksSince implements harness.Linker.
func (h Harness) LinksSince() string { return h.Info().Tested[0] }

// Unlinkable implements harness.Linker. No setting turns off an extension on the command line.
func (Harness) Unlinkable(_, _ string) string { return "" }
