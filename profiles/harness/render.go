package harness

import (
	"bytes"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"maestro/runtime/slp"
)

const (
	// Prefix starts the name under which a harness knows a profile.
	Prefix = "maestro-"
	// Mark tells a render from a file of the user's. It is a comment in YAML and in TOML.
	Mark = "# Rendered by Maestro. Edit the profile in the Hub room, then run: maestro install\n"
	// TagSeparator joins a profile's name and a generation's tag, to name a pinned copy of a render.
	// No profile's name holds it.
	TagSeparator = "--"
)

// A Renderer has profiles of its own. A render is one of Maestro's profiles in that form,
// in the harness's config folder.
type Renderer interface {
	// RenderPath is where the harness looks for the profile with this name, Prefix included.
	RenderPath(configDir, name string) string
	// Render returns the file's content, which holds Mark. old is the present content, if any.
	// inUse says that a running seat may have started from it.
	Render(profile Profile, instructions string, old []byte, inUse bool) ([]byte, error)
}

// A TrustKeeper is a Renderer whose harness writes answers to its trust dialogs into renders.
type TrustKeeper interface {
	// TrustPath is the one file that keeps those answers.
	TrustPath(configDir string) string
	// KeepTrust moves the answers there, out of renders that no seat is using.
	KeepTrust(configDir string, renders []string) error
}

// PlanRender returns what path should hold for a profile, and whether it already does.
// It refuses a file that is the user's.
func PlanRender(r Renderer, path string, profile Profile, instructions string, inUse bool) (content []byte, upToDate bool, err error) {
	old, err := os.ReadFile(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, false, fileError(err)
	}
	if err == nil && !isRender(old) {
		return nil, false, slp.Errorf(slp.InstallFailed, "%s is not Maestro's, and is in the way of profile %s", path, profile.Name).
			Hintf("move that file away, or rename the profile")
	}
	content, err = r.Render(profile, instructions, bytes.TrimPrefix(old, byteOrderMark), inUse)
	if err != nil {
		return nil, false, slp.Errorf(slp.InstallFailed, "%s: %v", path, err).Hintf("remove that file, then run: maestro install")
	}
	return content, bytes.Equal(content, old), nil
}

// FindRenders returns the paths of the renders and pinned copies in a config folder, by name without Prefix.
func FindRenders(r Renderer, configDir string) map[string]string {
	found := map[string]string{}
	if configDir == "" {
		return found
	}
	folder, pattern := filepath.Split(r.RenderPath(configDir, Prefix+"*"))
	_, suffix, _ := strings.Cut(pattern, "*")
	for _, path := range Glob(folder, pattern) {
		if isRender(ReadSettings(path)) {
			name := strings.TrimPrefix(filepath.Base(path), Prefix)
			found[strings.TrimSuffix(name, suffix)] = path
		}
	}
	return found
}

func isRender(content []byte) bool {
	return bytes.Contains(content, []byte(strings.TrimSpace(Mark)))
}
