package install

import (
	"errors"
	"io/fs"
	"os"
	"strings"

	"maestro/profiles"
	"maestro/store/files"
)

// A guide is a file of instructions that a harness reads in the Hub room. It is shared with the
// user: one marked part of it makes an agent the Hub Supervisor.

// Every version finds its part by these marks: never reword them.
const (
	opening = "<!-- maestro: begin. `maestro install` rewrites this part; put your own text outside it. -->"
	closing = "<!-- maestro: end -->"
)

func (h Host) guides() []string {
	var paths []string
	for _, name := range profiles.Guides() {
		paths = append(paths, h.Room.Path(name))
	}
	return paths
}

// guide returns Maestro's part, with its marks.
func guide() string { return opening + "\n" + profiles.HubInstructions() + closing + "\n" }

// hasGuide reports whether a file holds this version's part, with either kind of line end.
func hasGuide(path string) bool {
	content, _ := os.ReadFile(path)
	text := strings.ReplaceAll(string(content), "\r\n", "\n")
	return strings.Contains(text, guide())
}

// setGuide makes part the marked part of a file, and keeps every other byte. An empty part takes it out.
func setGuide(path, part string) error {
	// People link one guide to another.
	path = files.Real(path)
	mode := os.FileMode(0o600)
	if info, err := os.Stat(path); err == nil {
		mode = info.Mode()
	}
	old, err := os.ReadFile(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return fileError(err)
	}
	text := splice(string(old), part)
	if text == string(old) {
		return nil
	}
	if text == "" {
		return fileError(os.Remove(path))
	}
	return write(path, []byte(text), mode)
}

// splice replaces the marked part of text, or adds one. It takes the last pair of marks, so that
// a stray one never swallows the user's text.
func splice(text, part string) string {
	end := strings.LastIndex(text, closing)
	start := strings.LastIndex(text[:max(end, 0)], opening)
	if start < 0 {
		if text == "" || part == "" {
			return text + part
		}
		return text + "\n" + part
	}
	before := text[:start]
	after := text[end+len(closing):]
	after = strings.TrimPrefix(after, "\r")
	after = strings.TrimPrefix(after, "\n")
	if part == "" && after == "" { // take back the line end that was added with the part
		before = strings.TrimSuffix(before, "\n")
		return strings.TrimSuffix(before, "\r")
	}
	return before + part + after
}
