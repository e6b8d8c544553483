package install

import (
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
	// Every version knows its own scripts by this head: never reword it.
	scriptHead = "#!/bin/sh\n# Written by maestro install.\n"

	manifestName = "herdr-plugin.toml"
)

// wiring returns the files that are install's alone.
func (h Host) wiring() map[string][]byte {
	wiring := map[string][]byte{
		h.Room.Launcher(): h.launcher(),
		h.helper():        []byte(scriptHead + "exec " + slp.ShellQuote(h.Room.Launcher()) + ` slp herdr "$@"` + "\n"),
		filepath.Join(h.Room.Plugin(), manifestName): plugin.Manifest,
	}
	_, linkFiles := profiles.HubLinkFiles(h.Room, profiles.Installed(os.Getenv("PATH")))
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
	for name, content := range profiles.HubFiles(h.Room, profiles.DirsFrom(os.Getenv)) {
		seeds[h.Room.Path(name)] = content
	}
	return seeds
}

// roomPaths are all that install may add to the room.
func (h Host) roomPaths() []string {
	return slices.Concat(slices.Sorted(maps.Keys(h.wiring())), slices.Sorted(maps.Keys(h.seeds())), h.guides(), []string{h.Room.Profiles()})
}

// checkVacant refuses a room that is somebody's working folder. A clone at ~/maestro is the usual case.
func (h Host) checkVacant() error {
	home, _ := filepath.EvalSymlinks(os.Getenv("HOME"))
	if !filepath.IsAbs(home) {
		return slp.Errorf(slp.InstallFailed, "HOME does not name a folder").Hintf("set HOME, then run: %s", installCommand)
	}
	_, err := os.Readlink(h.Room.Binary())
	binaryIsNoLink := err != nil && files.Exists(h.Room.Binary())

	var reason string
	switch {
	case h.Room.Holds(home):
		reason = "it holds your whole home"
	case files.Exists(h.Room.Path("plugin", manifestName)):
		reason = "it is a checkout of Maestro's source"
	case binaryIsNoLink || isOtherProgram(h.helper()):
		reason = "its bin folder holds a maestro or herdr that install did not put there"
	default:
		return nil
	}
	return slp.Errorf(slp.InstallFailed, "%s cannot be the Hub room: %s", h.Room, reason).
		Hintf("move that folder, or set %s to another in your shell's rc file", slp.EnvHome)
}

// furnish writes the room's files. installed is where the binary stays.
func (h Host) furnish(r *receipt, installed string) error {
	if err := os.MkdirAll(h.Room.Profiles(), 0o700); err != nil {
		return fileError(err)
	}
	if err := os.Chmod(h.Room.Private(), 0o700); err != nil {
		return fileError(err)
	}
	link := func(temp string) error { return os.Symlink(installed, temp) }
	if err := files.Replace(h.Room.Binary(), link); err != nil {
		return fileError(err)
	}
	for path, content := range h.wiring() {
		if err := write(path, content, wiringMode(content)); err != nil {
			return err
		}
	}
	for path, content := range h.seeds() {
		if err := r.seed(path, content); err != nil {
			return err
		}
	}
	for _, path := range h.guides() {
		if err := setGuide(path, guide()); err != nil {
			return err
		}
	}
	return nil
}

// wiringMode lets scripts be run.
func wiringMode(content []byte) os.FileMode {
	if strings.HasPrefix(string(content), scriptHead) {
		return 0o700
	}
	return 0o600
}

func (h Host) checkRoom() Check {
	r, installed := h.receipt()
	if !installed {
		return Check{Name: "Hub room", Detail: "nothing is installed in " + string(h.Room), Fix: installCommand}
	}
	var stale, edited []string
	for path, content := range h.wiring() {
		info, err := os.Stat(path)
		if err != nil || info.Mode()&0o700 != wiringMode(content) || !holds(path, content) {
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
		if !hasGuide(path) {
			stale = append(stale, path)
		}
	}
	switch {
	case len(stale) > 0:
		return Check{Name: "Hub room", Detail: "missing or out of date in " + string(h.Room) + ": " + h.names(stale), Fix: installCommand}
	case len(edited) > 0:
		return passed("Hub room", "%s, with your own %s", h.Room, h.names(edited))
	}
	return passed("Hub room", "%s", h.Room)
}

// names lists paths as they are called in the room.
func (h Host) names(paths []string) string {
	var names []string
	for _, path := range paths {
		names = append(names, strings.TrimPrefix(path, string(h.Room)+"/"))
	}
	slices.Sort(names)
	return strings.Join(names, ", ")
}
