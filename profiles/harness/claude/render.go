package claude

import (
	"path/filepath"
	"strings"

	"gopkg.in/yaml.v3"

	"maestro/profiles/harness"
)

// RenderPath implements harness.Renderer.
func (Harness) RenderPath(configDir, name string) string {
	return filepath.Join(configDir, "agents", name+".md")
}

// Render returns an agent file.
func (Harness) Render(profile harness.Profile, instructions string, _ []byte, _ bool) ([]byte, error) {
	frontMatter, err := yaml.Marshal(struct {
		Name            string   `yaml:"name"`
		Description     string   `yaml:"description"`
		Model           string   `yaml:"model,omitempty"`
		DisallowedTools []string `yaml:"disallowedTools,omitempty"`
	}{harness.Prefix + profile.Name, description(profile), profile.Model, profile.DisallowedTools})
	if err != nil {
		return nil, err
	}
	return []byte("---\n" + harness.Mark + string(frontMatter) + "---\n" + instructions), nil
}

// description is shown to the user's ordinary sessions, which are offered every agent file as a subagent.
func description(profile harness.Profile) string {
	return strings.TrimSpace("A Maestro seat, never a subagent. " + profile.Description)
}
