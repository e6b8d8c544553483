package copilot

import (
	"encoding/json"
	"path/filepath"
	"regexp"

	"maestro/profiles/harness"
	"maestro/store/files"
)

// TrustWords implements harness.TrustAsker.
func (Harness) TrustWords() string { return "remember this folder" }

// TrustSteps implements harness.TrustAsker. A plain "Yes" holds for one session.
func (Harness) TrustSteps(configDir string, folders harness.Folders) []harness.TrustStep {
	var config struct{ TrustedFolders []string }
	content := harness.ReadSettings(filepath.Join(configDir, "config.json"))
	comments := regexp.MustCompile(`(?m)^\s*//.*`)
	_ = json.Unmarshal(comments.ReplaceAll(content, nil), &config)
	for _, trusted := range config.TrustedFolders {
		if files.Within(folders.Root, trusted) {
			return nil
		}
	}
	return []harness.TrustStep{{Folder: folders.Root, Answer: `choose "Yes, and remember this folder"`}}
}

// ShowsDialog implements harness.StartReader.
func (Harness) ShowsDialog(s harness.Screen) bool {
	keys := s.Last(5)
	return keys.Says("enter to select") || keys.Says("enter to confirm")
}

// ShowsLoggedOut implements harness.LoginReader. An extension is told "not authenticated" under a provider
// of one's own too, but these lines show only if there is neither that nor a login that works.
func (Harness) ShowsLoggedOut(s harness.Screen) bool {
	return s.Says("login to sign in to use copilot") || s.Says("token found but could not be validated")
}
