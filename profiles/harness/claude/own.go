package claude

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"maestro/profiles/harness"
	"maestro/runtime/slp"
)

// This file keeps the person's own flags and settings in force. Claude takes only the last of a
// flag that is given twice, so a seat's flag repeats what the person's says.

// ownSettings is one source of the person's settings, with those that bear on a seat.
type ownSettings struct {
	source      string
	Agent       string
	Env         map[string]any
	Permissions struct {
		DefaultMode string
		Deny, Ask   []string
	}
}

// settingsFiles are the person's own, with the ones that win last.
func settingsFiles(configDir, cwd string) []string {
	return []string{
		filepath.Join(configDir, "settings.json"),
		filepath.Join(cwd, ".claude", "settings.json"),
		filepath.Join(cwd, ".claude", "settings.local.json"),
	}
}

// readOwn returns the person's settings, with the ones that win last.
func readOwn(seat harness.Seat) []ownSettings {
	var layers []ownSettings
	add := func(source string, content []byte) {
		layer := ownSettings{source: source}
		_ = json.Unmarshal(content, &layer) // one that cannot be read is Claude's to report
		layers = append(layers, layer)
	}
	for _, path := range settingsFiles(seat.ConfigDir, seat.Cwd) {
		add(path, harness.ReadSettings(path))
	}
	add("your --settings", flagSettings(seat))
	return layers
}

// flagSettings returns the JSON that the person's --settings holds or names.
func flagSettings(seat harness.Seat) []byte {
	value := seat.Own.Value("--settings")
	if value == "" || strings.HasPrefix(strings.TrimSpace(value), "{") {
		return []byte(value)
	}
	return harness.ReadSettings(inFolder(seat.Cwd, value))
}

func inFolder(folder, path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(folder, path)
}

func unreadable(flag string, err error) error {
	return slp.Errorf(slp.InvalidArgument, "your own claude command has a %s that cannot be read: %v", flag, err).
		Hintf("mend that alias or function")
}

// withOwnSettings lays a seat's settings over those of the person's --settings.
func withOwnSettings(seat harness.Seat, settings object) (object, error) {
	merged := object{}
	if seat.Own.Has("--settings") {
		if err := json.Unmarshal(flagSettings(seat), &merged); err != nil {
			return nil, unreadable("--settings", err)
		}
	}
	var added object
	_ = json.Unmarshal(indented(settings), &added) // now both have JSON's own types
	merge(merged, added)

	// The seat's PATH would replace one that the person has set for Claude's commands.
	env, _ := merged["env"].(object)
	for _, layer := range readOwn(seat) {
		if path, set := layer.Env["PATH"].(string); set && env != nil {
			env["PATH"] = slp.Room(seat.Env[slp.EnvHome]).Bin() + string(os.PathListSeparator) + path
		}
	}
	return merged, nil
}

// merge joins lists and objects, as Claude does for its files. Of two other values the added one wins.
func merge(own, added object) {
	for key, value := range added {
		ownObject, isObject := own[key].(object)
		ownList, isList := own[key].([]any)
		switch value := value.(type) {
		case object:
			if isObject {
				merge(ownObject, value)
				continue
			}
		case []any:
			if isList {
				own[key] = append(ownList, value...)
				continue
			}
		case nil:
			continue
		}
		own[key] = value
	}
}

// agentFlags define the seat's agent on the command line, which outranks every agent file, so no
// render can be stale. Its prompt is empty because any other would replace Claude's own. It is
// only a name, and so gives way to an agent that the person has chosen, or a policy against such agents.
func agentFlags(seat harness.Seat) ([]string, error) {
	hasAgent := func(layer ownSettings) bool { return layer.Agent != "" }
	forbidden := switchedOn(noSideloading, policyFiles(seat.ConfigDir)) != ""
	if forbidden || seat.Own.Has("--agent") || slices.ContainsFunc(readOwn(seat), hasAgent) {
		return nil, nil
	}
	agents := object{}
	if own := seat.Own.Value("--agents"); own != "" {
		if err := json.Unmarshal([]byte(own), &agents); err != nil {
			return nil, unreadable("--agents", err)
		}
	}
	name := harness.Prefix + seat.Profile.Name
	agents[name] = object{"description": description(seat.Profile), "prompt": ""}
	encoded, _ := json.Marshal(agents)
	return []string{"--agent", name, "--agents", string(encoded)}, nil
}

// roleFlags add the seat's instructions to the system prompt, after what the person adds.
func roleFlags(seat harness.Seat) ([]string, error) {
	const textFlag, fileFlag = "--append-system-prompt", "--append-system-prompt-file"
	if seat.Own.Has(textFlag) { // Claude refuses the two together
		return []string{textFlag, harness.AddInstructions(seat.Own.Value(textFlag), seat.Instructions)}, nil
	}
	var own []byte
	if path := seat.Own.Value(fileFlag); path != "" {
		var err error
		own, err = os.ReadFile(inFolder(seat.Cwd, path))
		if err != nil {
			return nil, unreadable(fileFlag, err)
		}
	}
	path := filepath.Join(seat.Folder, "role.md")
	return []string{fileFlag, path}, harness.WriteFile(path, []byte(harness.AddInstructions(string(own), seat.Instructions)))
}

// Hindrances implements harness.Hinderer.
func (Harness) Hindrances(seat harness.Seat) []string {
	var found []string
	var mode, source string
	for _, layer := range readOwn(seat) {
		if layer.Permissions.DefaultMode != "" {
			mode, source = layer.Permissions.DefaultMode, "defaultMode in "+layer.source
		}
		if slices.ContainsFunc(layer.Permissions.Deny, coversMaestro) {
			found = append(found, "can run no maestro command: permissions.deny in "+layer.source)
		}
		if slices.ContainsFunc(layer.Permissions.Ask, coversMaestro) {
			found = append(found, "will ask before every maestro command: permissions.ask in "+layer.source)
		}
	}
	if own := seat.Own.Value("--permission-mode"); own != "" {
		mode, source = own, "--permission-mode in your claude command"
	}
	// A profile's mode is the person's choice for this very seat.
	overruled := seat.Profile.Permission != "" || seat.Own.Has("--dangerously-skip-permissions")
	if mode == "plan" && !overruled {
		found = append(found, fmt.Sprintf("can only plan: plan mode is set by %s; set permission in its profile", source))
	}
	if seat.Own.Has("--continue", "-c") {
		found = append(found, "shares a conversation with other sessions: --continue in your claude command")
	}
	if seat.Own.Has("--worktree", "-w") {
		found = append(found, "works outside the team's folder: --worktree in your claude command")
	}
	return found
}

func coversMaestro(rule string) bool {
	return slices.Contains([]string{"*", "Bash", "Bash(*)", "Bash(maestro *)", "Bash(maestro:*)"}, rule)
}
