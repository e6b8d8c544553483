package codex

import (
	"fmt"
	"maps"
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

// split gives the server every setting, in the only form that it takes. The TUI gets none on the
// sandbox or approvals, since with those it refuses to resume on a server.
func (h Harness) split(line launchLine, configDir string) (appserver.Launch, error) {
	var launch appserver.Launch
	var server, tui []string
	var profilePath, sandbox string
	for i := 0; i < len(line.flags); i++ {
		flag, value, joined := strings.Cut(line.flags[i], "=")
		if !joined && i+1 < len(line.flags) {
			i++
			value = line.flags[i]
		}
		switch flag {
		case "-c":
			server = append(server, flag, value)
			if !setsSandbox(value) {
				tui = append(tui, flag, value)
			}
		case "--profile":
			profilePath = h.RenderPath(configDir, value)
			tui = append(tui, flag, value)
		case "--cd":
			launch.Cwd = value
		case "--model":
			server = append(server, override("model", value)...)
			tui = append(tui, harness.Option(flag, value)...)
		case "--sandbox":
			sandbox = value
			server = append(server, override("sandbox_mode", value)...)
		case "--ask-for-approval":
			launch.Pin.Approval = value
			server = append(server, override("approval_policy", value)...)
		default:
			return launch, fmt.Errorf("its app-server does not take %s", flag)
		}
	}
	user := readConfig(configDir, profilePath, launch.Cwd)
	// On a server the TUI asks about trusting any folder that it is given, though it would not
	// by itself. Given none it works in the server's, which is the same.
	if user.isProject && !user.inheritsTrust(launch.Cwd) {
		tui = append(tui, harness.Option("--cd", launch.Cwd)...)
	}
	answers, err := profileFlags(profilePath)
	if err != nil {
		return launch, err
	}
	// Or a note would cut off the model's reply, which is then paid for, lost and not counted.
	// The TUI needs it too, since the features that it is given replace the server's.
	waitForStep := override("features.instant_interrupt", false)
	launch.ServerArgs = slices.Concat([]string{"app-server"}, answers, server, waitForStep)
	launch.TUIArgs = func(remote string) []string {
		return slices.Concat(line.resume, []string{"--remote=" + remote}, tui, waitForStep, line.prompt)
	}

	switch {
	case slices.Contains(server, override("default_permissions", seatPermissions)[1]):
		launch.Pin.Permissions = seatPermissions
	case sandbox != "":
		launch.Pin.Sandbox = sandbox
	case user.Permissions == "" && user.Mode != "danger-full-access":
		launch.Pin.Sandbox = "workspace-write"
	}
	return launch, nil
}

func setsSandbox(setting string) bool {
	key := setting[:max(strings.IndexAny(setting, ".="), 0)]
	return slices.Contains([]string{"default_permissions", "permissions", "sandbox_workspace_write"}, key)
}

// profileFlags carries over from a profile's file what the server needs, since it takes no
// --profile. That is the trust that the person has given. Any setting that the person has added
// rules a link out: as a flag it would outrank the project's config, and show in `ps`.
func profileFlags(path string) ([]string, error) {
	// The TUI reads these from the file itself, or the launch repeats them.
	carried := []string{
		"developer_instructions", "model", "model_reasoning_effort", "plan_mode_reasoning_effort",
		"service_tier", "personality", "tui", "notice",
	}
	settings := object{}
	if err := toml.Unmarshal(harness.ReadSettings(path), &settings); err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	var flags []string
	for _, key := range slices.Sorted(maps.Keys(settings)) {
		table, _ := settings[key].(object)
		switch {
		case key == "projects", key == "hooks" && len(table) == 1 && table["state"] != nil:
			flags = append(flags, override(key, table)...)
		case !slices.Contains(carried, key):
			return nil, fmt.Errorf("its app-server reads no profile: move %s from %s to config.toml", key, path)
		}
	}
	return flags, nil
}
