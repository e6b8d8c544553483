package pi

import (
	"encoding/json"
	"os"
	"path/filepath"

	"maestro/profiles/harness"
	"maestro/store/files"
)

// TrustWords implements harness.TrustAsker.
func (Harness) TrustWords() string { return "do not trust" }

// TrustSteps implements harness.TrustAsker. pi goes by paths alone, so a project's answer does not hold for its worktrees.
func (Harness) TrustSteps(configDir string, folders harness.Folders) []harness.TrustStep {
	var settings struct{ DefaultProjectTrust string }
	_ = json.Unmarshal(harness.ReadSettings(filepath.Join(configDir, "settings.json")), &settings)
	if settings.DefaultProjectTrust == "always" || settings.DefaultProjectTrust == "never" || !needsTrust(folders.Team) {
		return nil
	}
	var steps []harness.TrustStep
	onBranch := folders.Worktrees != "" && files.Within(folders.Team, folders.Worktrees)
	if !onBranch && !isAnswered(configDir, folders.Team) {
		steps = append(steps, harness.TrustStep{Folder: folders.Team, Answer: `choose "Trust"`})
	}
	if folders.Worktrees != "" && !isAnswered(configDir, folders.Worktrees) {
		steps = append(steps, harness.TrustStep{Folder: folders.Worktrees, Answer: `type /trust and choose "Trust"`, ForWorktrees: true})
	}
	return steps
}

// needsTrust reports whether a folder has files that pi would load.
func needsTrust(folder string) bool {
	for _, name := range []string{"settings.json", "mcp.json", "extensions", "skills", "prompts", "themes", "SYSTEM.md", "APPEND_SYSTEM.md"} {
		if files.Exists(filepath.Join(folder, ".pi", name)) {
			return true
		}
	}
	for above := range harness.Upwards(folder) {
		if files.Exists(filepath.Join(above, ".agents", "skills")) && !files.Same(above, os.Getenv("HOME")) {
			return true
		}
	}
	return false
}

// isAnswered is true for a no as well: pi then starts without the project's files.
func isAnswered(configDir, folder string) bool {
	var answers map[string]*bool
	_ = json.Unmarshal(harness.ReadSettings(filepath.Join(configDir, "trust.json")), &answers)
	for above := range harness.Upwards(folder) {
		if answers[files.Real(above)] != nil {
			return true
		}
	}
	return false
}

// ShowsDialog implements harness.StartReader.
func (Harness) ShowsDialog(s harness.Screen) bool { return s.Last(6).Says("navigate enter select") }
