package install

import (
	"cmp"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"maestro/packs"
	"maestro/plugin"
	"maestro/profiles"
	"maestro/runtime/slp"
	"maestro/store/files"
)

const (
	// Every version knows its own files by scriptHead, opening and closing: never reword them.
	scriptHead = "#!/bin/sh\n# Written by maestro install.\n"
	opening    = "<!-- maestro: begin. `maestro install` rewrites this part; put your own text outside it. -->"
	closing    = "<!-- maestro: end -->"

	manifestName = "herdr-plugin.toml"
)

// wiring returns the files that are install's alone.
func (h Host) wiring() map[string][]byte {
	wiring := map[string][]byte{
		h.Room.Launcher(): h.launcher(),
		h.helper():        []byte(scriptHead + "exec " + slp.ShellQuote(h.Room.Launcher()) + ` slp herdr "$@"` + "\n"),
		filepath.Join(h.Room.Plugin(), manifestName): plugin.Manifest,
	}
	_, linkFiles := profiles.HubLinkFiles(h.Room)
	maps.Copy(wiring, linkFiles)
	return wiring
}

// launcher goes through the room's link, so that a copy of it outlives a move of the binary.
func (h Host) launcher() []byte {
	return []byte(scriptHead + "export " + slp.EnvHome + "=" + slp.ShellQuote(string(h.Room)) + "\n" +
		"exec " + slp.ShellQuote(h.Room.Binary()) + ` "$@"` + "\n")
}

func (h Host) helper() string { return filepath.Join(h.Room.Bin(), "herdr") }

// seeds returns the files that are the user's once edited.
func (h Host) seeds() map[string][]byte {
	seeds := map[string][]byte{h.Room.Pack(): packs.Shipped()}
	for name, content := range profiles.HubFiles(h.Room.Channel()) {
		seeds[h.Room.Path(name)] = content
	}
	return seeds
}

// guides are shared with the user: one marked part of each makes an agent the Hub Supervisor.
func (h Host) guides() []string { return []string{h.Room.Path("AGENTS.md"), h.Room.Path("CLAUDE.md")} }

func (h Host) roomPaths() []string {
	return slices.Concat(slices.Sorted(maps.Keys(h.wiring())), slices.Sorted(maps.Keys(h.seeds())), h.guides(), []string{h.Room.Profiles()})
}

// vacant refuses a room that is somebody's working folder. A clone at ~/maestro is the usual case.
func (h Host) vacant() error {
	home, _ := filepath.EvalSymlinks(os.Getenv("HOME"))
	_, notLink := os.Readlink(h.Room.Binary())
	var reason string
	switch {
	case !filepath.IsAbs(home):
		return slp.Errorf(slp.InstallFailed, "HOME does not name a folder").Hintf("set HOME, then run: %s", again)
	case h.Room.Holds(home):
		reason = "it holds your whole home"
	case files.Exists(h.Room.Path("plugin", manifestName)):
		reason = "it is a checkout of Maestro's source"
	case files.Exists(h.Room.Binary()) && notLink != nil, foreign(h.helper()):
		reason = "its bin folder holds a maestro or herdr that install did not put there"
	default:
		return nil
	}
	return slp.Errorf(slp.InstallFailed, "%s cannot be the Hub room: %s", h.Room, reason).
		Hintf("move that folder, or set %s to another in your shell's rc file", slp.EnvHome)
}

func (h Host) furnish(r *receipt, installed string) (Check, error) {
	err := fileError(cmp.Or(os.MkdirAll(h.Room.Profiles(), 0o700), os.Chmod(h.Room.Private(), 0o700)))
	err = cmp.Or(err, fileError(files.Replace(h.Room.Binary(), func(temp string) error { return os.Symlink(installed, temp) })))
	for path, content := range h.wiring() {
		err = cmp.Or(err, write(path, content, wiringMode(content)))
	}
	for path, content := range h.seeds() {
		if !r.edited(path, content) {
			r.Seeded[path], err = packs.Digest(content), cmp.Or(err, write(path, content, 0o600))
		}
	}
	for _, path := range h.guides() {
		err = cmp.Or(err, setGuide(path, guide()))
	}
	return h.checkRoom(), err
}

func wiringMode(content []byte) os.FileMode {
	if strings.HasPrefix(string(content), scriptHead) {
		return 0o700
	}
	return 0o600
}

func (h Host) checkRoom() Check {
	r, installed := h.receipt()
	if !installed {
		return Check{Name: "Hub room", Detail: "nothing is installed in " + string(h.Room), Fix: again}
	}
	var stale, edited []string
	for path, content := range h.wiring() {
		if info, err := os.Stat(path); err != nil || info.Mode()&0o700 != wiringMode(content) || !holds(path, content) {
			stale = append(stale, path)
		}
	}
	for path, content := range h.seeds() {
		if r.edited(path, content) {
			edited = append(edited, path)
		} else if !holds(path, content) {
			stale = append(stale, path)
		}
	}
	for _, path := range h.guides() {
		if b, _ := os.ReadFile(path); !strings.Contains(strings.ReplaceAll(string(b), "\r\n", "\n"), guide()) {
			stale = append(stale, path)
		}
	}
	switch {
	case len(stale) > 0:
		return Check{Name: "Hub room", Detail: "missing or out of date in " + string(h.Room) + ": " + h.names(stale), Fix: again}
	case len(edited) > 0:
		return passed("Hub room", "%s, with your own %s", h.Room, h.names(edited))
	}
	return passed("Hub room", "%s", h.Room)
}

// names lists paths as they are called in the room.
func (h Host) names(paths []string) string {
	return strings.ReplaceAll(strings.Join(slices.Sorted(slices.Values(paths)), ", "), string(h.Room)+"/", "")
}

func guide() string { return opening + "\n" + profiles.HubInstructions() + closing + "\n" }

// setGuide makes part the marked part of a file, and keeps every other byte. An empty part takes it out.
func setGuide(path, part string) error {
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target
	}
	mode := os.FileMode(0o600)
	if info, err := os.Stat(path); err == nil {
		mode = info.Mode()
	}
	old, err := os.ReadFile(path)
	if err != nil && !os.IsNotExist(err) {
		return fileError(err)
	}
	switch text := splice(string(old), part); text {
	case string(old):
		return nil
	case "":
		return fileError(os.Remove(path))
	default:
		return write(path, []byte(text), mode)
	}
}

// splice takes the last pair of marks, so that a stray one never swallows the user's text.
func splice(text, part string) string {
	end := strings.LastIndex(text, closing)
	start := strings.LastIndex(text[:max(end, 0)], opening)
	if start < 0 {
		if text == "" || part == "" {
			return text + part
		}
		return text + "\n" + part
	}
	before, after := text[:start], strings.TrimPrefix(strings.TrimPrefix(text[end+len(closing):], "\r"), "\n")
	if part == "" && after == "" {
		return strings.TrimSuffix(strings.TrimSuffix(before, "\n"), "\r")
	}
	return before + part + after
}
