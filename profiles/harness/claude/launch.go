package claude

import (
	"encoding/json"
	"path/filepath"
	"slices"

	"maestro/profiles/harness"
	"maestro/runtime/slp"
)

type object = map[string]any

// Launch implements harness.Harness.
func (Harness) Launch(seat harness.Seat) (harness.Command, error) {
	role, err := roleFlags(seat)
	if err != nil {
		return harness.Command{}, err
	}
	agent, err := agentFlags(seat)
	if err != nil {
		return harness.Command{}, err
	}
	settings, err := withOwnSettings(seat, seatSettings(seat))
	if err != nil {
		return harness.Command{}, err
	}
	settingsPath := filepath.Join(seat.Folder, "settings.json")
	if err := harness.WriteFile(settingsPath, indented(settings)); err != nil {
		return harness.Command{}, err
	}
	modFlags, err := writeMod(seat)
	if err != nil {
		return harness.Command{}, err
	}

	profile := seat.Profile
	args := slices.Concat(
		modFlags,
		agent,
		role,
		[]string{"--settings", settingsPath},
		harness.Option("--model", profile.Model),
		harness.Option("--effort", profile.Effort),
		harness.Option("--permission-mode", profile.Permission),
		harness.Option("--resume", seat.Resume),
		harness.Positional(seat.Prompt),
	)
	return harness.Command{Args: args}, nil
}

// seatSettings are laid over the user's own for one seat.
func seatSettings(seat harness.Seat) object {
	// This adds to the user's writable folders, and turns the sandbox neither on nor off.
	sandbox := object{"filesystem": object{"allowWrite": []string{seat.Channel}}}
	if seat.Profile.Sandbox != "" {
		enabled := seat.Profile.Sandbox == "workspace-write"
		sandbox["enabled"] = enabled
		sandbox["failIfUnavailable"] = enabled
	}
	settings := object{
		"permissions": seatPermissions(seat),
		"sandbox":     sandbox,
		// With NO_COLOR, a suggestion looks like a draft.
		"promptSuggestionEnabled": false,
		// This offer to learn about the user's machine would wait all night for an answer.
		"skillOverrides": object{"auto-mode-setup": "off"},
	}
	if seat.Link != "" {
		settings["hooks"] = linkHooks(seat)
	}
	if len(seat.Env) > 0 {
		settings["env"] = seat.Env
	}
	if seat.Profile.Lean {
		settings["disableBundledSkills"] = true
		settings["skillOverrides"].(object)["plugin-authoring"] = "off" // it comes with a built-in plugin
	}
	return settings
}

// HubFiles implements harness.HubFurnisher.
func (Harness) HubFiles(room slp.Room, _ string) map[string][]byte {
	writing := object{"allowWrite": []string{room.Channel()}}
	settings := object{
		"permissions": hubPermissions(),
		"sandbox":     object{"filesystem": writing},
	}
	return map[string][]byte{".claude/settings.json": indented(settings)}
}

func indented(settings object) []byte {
	content, _ := json.MarshalIndent(settings, "", "  ")
	return append(content, '\n')
}
