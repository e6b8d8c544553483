package claude

import (
	"encoding/json"
	"path/filepath"

	"maestro/profiles/harness"
)

// TrustWords implements harness.TrustAsker. It goes on with "folder", or in a worktree with "repository".
func (Harness) TrustWords() string { return "i trust this" }

// TrustSteps implements harness.TrustAsker. A repository does not inherit trust from above, as a plain folder does.
func (Harness) TrustSteps(configDir string, folders harness.Folders) []harness.TrustStep {
	var state struct {
		Projects map[string]struct{ HasTrustDialogAccepted bool }
	}
	// The file lies beside the default folder, and inside any other.
	content := harness.ReadSettings(filepath.Join(configDir, ".claude.json"))
	if content == nil {
		content = harness.ReadSettings(configDir + ".json")
	}
	_ = json.Unmarshal(content, &state)
	for folder := range harness.Upwards(folders.Root) {
		if state.Projects[folder].HasTrustDialogAccepted {
			return nil
		}
		if folders.Worktrees != "" {
			break
		}
	}
	return []harness.TrustStep{{Folder: folders.Root, Answer: `choose "Yes"`}}
}
