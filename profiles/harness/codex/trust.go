package codex

import (
	"fmt"
	"maps"
	"path/filepath"
	"slices"

	"github.com/pelletier/go-toml/v2"

	"maestro/profiles/harness"
)

// Codex writes an answer to a trust dialog into the profile's file. A Peer opened at night would
// then wait on a question that has been answered. So each launch is given all answers as flags,
// and none is ever copied: deleting it takes it back.

const trustHead = "# What you have trusted in Maestro's seats. Delete an entry to take it back.\n"

// trust holds the person's answers, by folder and by hook.
type trust struct {
	Projects map[string]object `toml:"projects,omitempty"`
	Hooks    struct {
		State map[string]object `toml:"state,omitempty"`
	} `toml:"hooks,omitempty"`
}

func (t trust) isEmpty() bool { return len(t.Projects)+len(t.Hooks.State) == 0 }

// add takes on later answers. A folder that is marked untrusted stays so.
func (t *trust) add(later trust) {
	if t.Projects == nil {
		t.Projects = map[string]object{}
	}
	if t.Hooks.State == nil {
		t.Hooks.State = map[string]object{}
	}
	for folder, answer := range later.Projects {
		if t.Projects[folder]["trust_level"] != "untrusted" {
			t.Projects[folder] = answer
		}
	}
	maps.Copy(t.Hooks.State, later.Hooks.State)
}

func (t trust) settings() []string {
	var settings []string
	if len(t.Projects) > 0 {
		settings = append(settings, setting("projects", t.Projects))
	}
	if len(t.Hooks.State) > 0 {
		settings = append(settings, setting("hooks.state", t.Hooks.State))
	}
	return settings
}

// TrustPath implements harness.TrustKeeper.
func (Harness) TrustPath(configDir string) string {
	return filepath.Join(configDir, harness.Prefix+"trust.toml")
}

// readTrust returns the kept answers together with those in the profiles' files.
func (h Harness) readTrust(configDir string, profiles []string) (trust, error) {
	var given, all trust
	for _, path := range profiles {
		var answers trust
		_ = toml.Unmarshal(harness.ReadSettings(path), &answers) // that fault is Codex's to report
		given.add(answers)
	}
	// This is read last, so that an answer which is just being moved is not missed.
	path := h.TrustPath(configDir)
	if err := toml.Unmarshal(harness.ReadSettings(path), &all); err != nil {
		return all, fmt.Errorf("%s: %w", path, err)
	}
	all.add(given)
	return all, nil
}

// seatTrust returns all that holds for a seat which starts from a profile's file.
func (h Harness) seatTrust(configDir, profilePath string) (trust, error) {
	renders := slices.Sorted(maps.Values(harness.FindRenders(h, configDir)))
	answers, err := h.readTrust(configDir, append(renders, profilePath))
	// As a flag, an old answer would outrank the person's own config.
	own := userConfig(configDir, policy{})
	maps.DeleteFunc(answers.Projects, func(folder string, _ object) bool { return own.Projects[folder].Trust == "untrusted" })
	return answers, err
}

// KeepTrust implements harness.TrustKeeper.
func (h Harness) KeepTrust(configDir string, renders []string) error {
	for _, path := range renders {
		if err := h.moveTrust(configDir, path); err != nil {
			return err
		}
	}
	return nil
}

func (h Harness) moveTrust(configDir, render string) error {
	content := harness.ReadSettings(render)
	var answers trust
	_ = toml.Unmarshal(content, &answers)
	if answers.isEmpty() {
		return nil
	}
	all, err := h.readTrust(configDir, []string{render})
	if err != nil {
		return err
	}
	kept, err := toml.Marshal(all)
	if err != nil {
		return err
	}
	if err := harness.WriteFile(h.TrustPath(configDir), append([]byte(trustHead), kept...)); err != nil {
		return err
	}
	content, err = withoutTrust(content)
	if err != nil {
		return err
	}
	return harness.WriteFile(render, content)
}

func withoutTrust(render []byte) ([]byte, error) {
	settings := object{}
	if err := toml.Unmarshal(render, &settings); err != nil {
		return nil, err
	}
	deleteTrust(settings)
	return markedTOML(settings)
}

func deleteTrust(settings object) {
	delete(settings, "projects")
	hooks, _ := settings["hooks"].(object)
	delete(hooks, "state")
	if len(hooks) == 0 {
		delete(settings, "hooks")
	}
}

// TrustWords implements harness.TrustAsker.
func (Harness) TrustWords() string { return "trust this folder" }

// TrustSteps implements harness.TrustAsker.
func (h Harness) TrustSteps(configDir string, folders harness.Folders) []harness.TrustStep {
	answers, _ := h.seatTrust(configDir, "") // a fault ends the launch itself
	user := userConfig(configDir, policy{}).inFolder(folders.Root, "", answers.settings())
	if !user.isProject || user.Projects[folders.Root].Trust != "" {
		return nil
	}
	return []harness.TrustStep{{Folder: folders.Root, Answer: `choose "Trust and continue"`}}
}
