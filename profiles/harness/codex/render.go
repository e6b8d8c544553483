package codex

import (
	"maps"
	"path/filepath"
	"slices"

	"github.com/pelletier/go-toml/v2"

	"maestro/profiles/harness"
)

// RenderPath implements harness.Renderer.
func (Harness) RenderPath(configDir, name string) string {
	return filepath.Join(configDir, name+".config.toml")
}

// Render sets only Maestro's keys, since Codex writes trust and counters into the same file.
//
// Codex reads the file again at /clear, and a flag can set a key but cannot unset one. So a file
// that is in use gains no key, and only flags set approvals and the sandbox.
func (Harness) Render(profile harness.Profile, instructions string, old []byte, inUse bool) ([]byte, error) {
	settings := object{}
	if err := toml.Unmarshal(old, &settings); err != nil {
		return nil, err
	}
	wanted := map[string]string{
		"developer_instructions": instructions,
		"model":                  profile.Model,
		"model_reasoning_effort": profile.Effort,
		"approval_policy":        "",
		"sandbox_mode":           "",
	}
	changed := false
	for key, value := range wanted {
		present, _ := settings[key].(string)
		if inUse && old != nil && present == "" {
			continue
		}
		if present != value {
			changed = true
		}
		if value == "" {
			delete(settings, key)
		} else {
			settings[key] = value
		}
	}
	if !changed {
		return old, nil
	}
	return markedTOML(settings)
}

func markedTOML(settings object) ([]byte, error) {
	content, err := toml.Marshal(settings)
	if err != nil {
		return nil, err
	}
	return append([]byte(harness.Mark), content...), nil
}

// writeProfile returns the name of the Codex profile that a seat starts from: the render if it is
// as the team has pinned it, or else the team's own copy.
func (h Harness) writeProfile(seat harness.Seat) (string, error) {
	renderName := harness.Prefix + seat.Profile.Name
	copyName := renderName + harness.TagSeparator + seat.Tag

	// The copy is written in any case, since it tells an install that the profile is in use.
	if err := h.refresh(seat, copyName); err != nil {
		return "", err
	}
	renderPath := h.RenderPath(seat.ConfigDir, renderName)
	_, upToDate, _ := harness.PlanRender(h, renderPath, seat.Profile, seat.RenderedInstructions, false)
	if !upToDate {
		return copyName, nil
	}
	return renderName, h.refresh(seat, renderName)
}

// refresh brings one file up to date with the seat's profile and with the trust given to other seats.
func (h Harness) refresh(seat harness.Seat, name string) error {
	path := h.RenderPath(seat.ConfigDir, name)
	content, upToDate, err := harness.PlanRender(h, path, seat.Profile, seat.RenderedInstructions, false)
	if err != nil {
		return err
	}
	if trusting := shareTrust(content, harness.FindRenders(h, seat.ConfigDir)); trusting != nil {
		return harness.WriteFile(path, trusting)
	}
	if upToDate {
		return nil
	}
	return harness.WriteFile(path, content)
}

// shareTrust returns a profile's file with the answers that the human gave to other seats'
// trust dialogs, or nil if it lacks none. Codex keeps them per profile, so a Peer opened at
// night would otherwise wait on a question that has been answered.
func shareTrust(content []byte, others map[string]string) []byte {
	settings := object{}
	if err := toml.Unmarshal(content, &settings); err != nil {
		return nil
	}
	gained := false
	for _, name := range slices.Sorted(maps.Keys(others)) {
		other := object{}
		_ = toml.Unmarshal(harness.ReadSettings(others[name]), &other)
		for _, keys := range [][]string{{"projects"}, {"hooks", "state"}} {
			for subject, answer := range table(other, keys) {
				answers := table(settings, keys)
				if answers[subject] == nil {
					answers[subject] = answer
					gained = true
				}
			}
		}
	}
	if !gained {
		return nil
	}
	content, _ = markedTOML(settings)
	return content
}

// table returns the table at a path of keys, which it makes if need be.
func table(parent object, keys []string) object {
	for _, key := range keys {
		child, found := parent[key].(object)
		if !found {
			child = object{}
			parent[key] = child
		}
		parent = child
	}
	return parent
}
