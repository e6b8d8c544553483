package claude

import (
	"embed"
	"encoding/json"
	"fmt"
	"io/fs"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"maestro/profiles/harness"
	"maestro/runtime/slp"
)

// Claude Code's link is a mod, which takes the orders, and three settings hooks for what a mod
// is not told under managed settings.

//go:embed mod/.claude-plugin/plugin.json mod/hooks
var mod embed.FS

var _ interface {
	harness.Linker
	harness.LinkDecoder
	harness.Hooker
	harness.HubLinker
} = Harness{}

// LinksSince is the first release known to raise every event that the mod names. One unknown
// name stops a whole mod.
func (Harness) LinksSince() string { return "2.1.335" }

// modFiles returns a copy of the mod that uses the address, by path below the folder.
func modFiles(folder, addressFile string, lean bool) map[string][]byte {
	files := map[string][]byte{}
	_ = fs.WalkDir(mod, "mod", func(path string, entry fs.DirEntry, _ error) error {
		if !entry.IsDir() {
			files[filepath.Join(folder, strings.TrimPrefix(path, "mod/"))], _ = mod.ReadFile(path)
		}
		return nil
	})
	quoted, _ := json.Marshal(addressFile)
	const exports = "export const addressFile = %s;\nexport const lean = %t;\n"
	files[filepath.Join(folder, "hooks", "address.js")] = fmt.Appendf(nil, exports, quoted, lean)
	return files
}

// HubLinkFiles puts the mod where Claude loads it by itself. The Hub needs no hooks.
func (Harness) HubLinkFiles(room, addressFile string) (string, map[string][]byte) {
	folder := filepath.Join(room, ".claude", "skills", "maestro")
	return folder, modFiles(folder, addressFile, false)
}

// writeMod returns the flags that load a seat's mod, or none if the seat has no link.
func writeMod(seat harness.Seat) ([]string, error) {
	if seat.Link == "" {
		return nil, nil
	}
	folder := filepath.Join(seat.Folder, "mod")
	for path, content := range modFiles(folder, seat.Link, seat.Profile.Lean) {
		if err := harness.WriteFile(path, content); err != nil {
			return nil, err
		}
	}
	return []string{"--plugin-dir", folder}, nil
}

// linkHooks run beside the user's own.
func linkHooks(seat harness.Seat) object {
	binary := slp.Room(seat.Env[slp.EnvHome]).Binary()
	command := "exec " + slp.ShellQuote(binary) + " slp hook claude " + slp.ShellQuote(seat.Link)
	hook := func(key string, value any) []object {
		return []object{{"hooks": []object{{"type": "command", "command": command, key: value}}}}
	}
	const week = 7 * 24 * 60 * 60
	return object{
		"Stop":              hook("async", true),
		"StopFailure":       hook("async", true),
		"PermissionRequest": hook("timeout", week),
	}
}

// Unlinkable implements harness.Linker. Settings that do not come from a file show at the
// launch, which then sends no hello.
func (Harness) Unlinkable(configDir, cwd string) string {
	policy := policyFiles(configDir)
	for _, key := range []string{noSideloading, "allowManagedHooksOnly"} {
		if file := switchedOn(key, policy); file != "" {
			return key + " is set in " + file
		}
	}
	if file := switchedOn("disableAllHooks", slices.Concat(settingsFiles(configDir, cwd), policy)); file != "" {
		return "disableAllHooks is set in " + file
	}
	return ""
}

// noSideloading is the policy under which Claude quits if it is given a mod or an agent by a flag.
const noSideloading = "disableSideloadFlags"

// policyFiles hold what an organization has set.
func policyFiles(configDir string) []string {
	managed := "/etc/claude-code"
	if runtime.GOOS == "darwin" {
		managed = "/Library/Application Support/ClaudeCode"
	}
	return slices.Concat(
		[]string{filepath.Join(managed, "managed-settings.json")},
		harness.Glob(managed, "managed-settings.d/*.json"),
		[]string{filepath.Join(configDir, "remote-settings.json")},
	)
}

// switchedOn returns the file that turns a setting on, unless a later one turns it off again.
func switchedOn(key string, files []string) (decisive string) {
	for _, file := range files {
		var settings object
		_ = json.Unmarshal(harness.ReadSettings(file), &settings)
		switch settings[key] {
		case true:
			decisive = file
		case false:
			decisive = ""
		}
	}
	return decisive
}
