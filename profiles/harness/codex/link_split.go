package codex

import (
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"maestro/profiles/harness"
	"maestro/profiles/harness/codex/appserver"
)

// This file splits an unlinked launch between an app-server and its TUI, so that the two ways
// to start a seat cannot drift apart.

// A launchLine is the arguments that Launch returns, in their three parts.
type launchLine struct {
	resume, flags, prompt []string
}

func parseLaunchLine(args []string) launchLine {
	var line launchLine
	if args[0] == "resume" {
		line.resume = args[:2]
	}
	promptAt := slices.Index(args, "--")
	if promptAt < 0 {
		promptAt = len(args)
	}
	line.flags = args[len(line.resume):promptAt]
	line.prompt = args[promptAt:]
	return line
}

// launchFlags are what a launch line's flags say.
type launchFlags struct {
	profile, cwd, model, sandbox, approval string
	// settings are in the form that -c takes.
	settings     []string
	addedFolders []string
}

// readLaunchFlags refuses a flag that an app-server has no setting for.
func readLaunchFlags(args []string) (launchFlags, error) {
	var flags launchFlags
	values := map[string]*string{
		"--profile": &flags.profile, "--cd": &flags.cwd, "--model": &flags.model,
		"--sandbox": &flags.sandbox, "--ask-for-approval": &flags.approval,
	}
	for i := 0; i < len(args); i++ {
		flag, value, joined := strings.Cut(args[i], "=")
		if !joined && i+1 < len(args) {
			i++
			value = args[i]
		}
		switch {
		case flag == "-c":
			flags.settings = append(flags.settings, value)
		case flag == "--add-dir" && filepath.IsAbs(value):
			flags.addedFolders = append(flags.addedFolders, value)
		case values[flag] != nil:
			*values[flag] = value
		default:
			return flags, fmt.Errorf("its app-server does not take %s", flag)
		}
	}
	return flags, nil
}

// split returns the linked launch that does what an unlinked line would.
func (h Harness) split(line launchLine, configDir string) (appserver.Launch, error) {
	flags, err := readLaunchFlags(line.flags)
	if err != nil {
		return appserver.Launch{}, err
	}
	profilePath := h.RenderPath(configDir, flags.profile)
	if err := checkNoOwnSetting(profilePath); err != nil {
		return appserver.Launch{}, err
	}
	user := userConfig(configDir, policy{}).inFolder(flags.cwd, profilePath, flags.settings)
	// Or a note would cut off the model's reply, which is then paid for, lost and not counted.
	// The TUI needs it too, since the features that it is given replace the server's.
	flags.settings = append(flags.settings, "features.instant_interrupt=false")
	return appserver.Launch{
		Cwd:          flags.cwd,
		AddedFolders: flags.addedFolders,
		Pin:          flags.pin(user),
		ServerArgs:   flags.forServer(),
		TUIArgs: func(remote string) []string {
			return slices.Concat(line.resume, []string{"--remote=" + remote}, flags.forTUI(user), line.prompt)
		},
	}, nil
}

// forServer gives the server everything, as settings.
func (f launchFlags) forServer() []string {
	args := append([]string{"app-server"}, settingFlags(f.settings)...)
	choices := map[string]string{"model": f.model, "sandbox_mode": f.sandbox, "approval_policy": f.approval}
	for _, key := range slices.Sorted(maps.Keys(choices)) {
		if choices[key] != "" {
			args = append(args, override(key, choices[key])...)
		}
	}
	return args
}

// forTUI leaves out the sandbox and approvals, since with those the TUI refuses to resume on a server.
func (f launchFlags) forTUI(user config) []string {
	settings := slices.DeleteFunc(slices.Clone(f.settings), setsGrant)
	args := slices.Concat([]string{"--profile", f.profile}, settingFlags(settings), harness.Option("--model", f.model))
	// On a server the TUI asks about trusting any folder that it is given, though it would not
	// by itself. Given none it works in the server's, which is the same.
	if user.isProject && !user.inheritsTrust(f.cwd) {
		args = append(args, harness.Option("--cd", f.cwd)...)
	}
	return args
}

func setsGrant(setting string) bool {
	key := setting[:max(strings.IndexAny(setting, ".="), 0)]
	return slices.Contains([]string{"default_permissions", "permissions", "sandbox_workspace_write", "approval_policy"}, key)
}

// pin returns what every thread is to be checked against.
func (f launchFlags) pin(user config) appserver.Pin {
	pin := appserver.Pin{Approval: f.approval}
	hasRoots := slices.ContainsFunc(f.settings, func(setting string) bool { return strings.HasPrefix(setting, rootsKey+"=") })
	switch {
	case user.Permissions == seatPermissions:
		pin.Permissions = seatPermissions
	case f.sandbox != "":
		pin.Sandbox = f.sandbox
	case hasRoots && !user.hasFullAccess(""):
		pin.Sandbox = "workspace-write"
	}
	return pin
}

// checkNoOwnSetting refuses a profile's file to which the person has added a setting. The server
// takes no --profile, and as a flag it would outrank the project's config, and show in `ps`.
func checkNoOwnSetting(path string) error {
	// The TUI reads these from the file itself, or the launch repeats them.
	carried := []string{
		"developer_instructions", "model", "model_reasoning_effort", "plan_mode_reasoning_effort",
		"service_tier", "personality", "tui", "notice",
	}
	settings := object{}
	if err := toml.Unmarshal(harness.ReadSettings(path), &settings); err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	deleteTrust(settings)
	for _, key := range slices.Sorted(maps.Keys(settings)) {
		if !slices.Contains(carried, key) {
			return fmt.Errorf("its app-server reads no profile: move %s from %s to config.toml", key, path)
		}
	}
	return nil
}
