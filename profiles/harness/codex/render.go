package codex

import (
	"path/filepath"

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
	return renderName, nil
}

// refresh brings one file up to date with the seat's profile.
func (h Harness) refresh(seat harness.Seat, name string) error {
	path := h.RenderPath(seat.ConfigDir, name)
	content, upToDate, err := harness.PlanRender(h, path, seat.Profile, seat.RenderedInstructions, false)
	if err != nil || upToDate {
		return err
	}
	return harness.WriteFile(path, content)
}
