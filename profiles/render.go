package profiles

import (
	"bytes"
	"cmp"
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"maestro/runtime/slp"
	"maestro/store/files"
)

const (
	prefix = "maestro-"
	// mark is how a render is told from a file of the user's. It is a comment in YAML and in TOML.
	mark = "# Rendered by Maestro. Edit the profile in the Hub room, then run: maestro install\n"
	// pinned joins a profile's name and a generation's tag. No profile's name holds it.
	pinned = "--"
)

// A change is a render to write, or, with no content, to remove.
type change struct {
	path    string
	content []byte
}

// Render brings both harnesses' renders into line with the pin, and returns the paths of all of them.
func (p Pin) Render(dirs Dirs) (paths []string, err error) {
	paths, changes, err := p.plan(dirs)
	if err != nil {
		return nil, err
	}
	for _, c := range changes {
		if c.content == nil {
			err = remove(c.path)
		} else {
			err = writeFile(c.path, c.content)
		}
		if err != nil {
			return nil, err
		}
	}
	return paths, nil
}

// Stale returns the renders that are missing, out of date, left over, or in the way.
func (p Pin) Stale(dirs Dirs) (paths []string) {
	_, changes, _ := p.plan(dirs)
	for _, c := range changes {
		paths = append(paths, c.path)
	}
	return paths
}

// plan goes on past a fault, so that Stale can list every file.
func (p Pin) plan(dirs Dirs) (paths []string, changes []change, fault error) {
	for _, h := range harnesses {
		dir := dirs[h.name()]
		if dir == "" {
			continue
		}
		found := renders(h, dir)
		present := slices.Sorted(maps.Keys(found))
		for _, name := range p.names() {
			path := h.renderPath(dir, prefix+name)
			content, same, err := p.rendering(h, name, path, hasCopy(present, name))
			if paths, fault = append(paths, path), cmp.Or(fault, err); !same {
				changes = append(changes, change{path, content})
			}
		}
		for _, name := range present {
			if _, wanted := p.Profiles[name]; !wanted && !strings.Contains(name, pinned) && !hasCopy(present, name) {
				changes = append(changes, change{path: found[name]})
			}
		}
	}
	return paths, changes, fault
}

// hasCopy reports whether a running generation has launched a seat of the profile.
func hasCopy(present []string, name string) bool {
	return slices.ContainsFunc(present, func(other string) bool { return strings.HasPrefix(other, name+pinned) })
}

// rendering returns what path should hold for a profile, and whether it already does.
func (p Pin) rendering(h harness, name, path string, inUse bool) (content []byte, same bool, err error) {
	old, err := os.ReadFile(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, false, fileError(err)
	}
	if err == nil && !isRender(old) {
		return nil, false, slp.Errorf(slp.InstallFailed, "%s is not Maestro's, and is in the way of profile %s", path, name).
			Hintf("move that file away, or rename the profile")
	}
	profile := p.Profiles[name]
	if profile.Harness != h.name() { // its settings are another harness's words
		profile = Profile{Name: name, Description: profile.Description}
	}
	role := seatRoles[max(0, slices.IndexFunc(seatRoles, func(role slp.Role) bool { return p.Seats[role] == name }))]
	if content, err = h.render(profile, p.Instructions(role, name), old, inUse); err != nil {
		return nil, false, slp.Errorf(slp.InstallFailed, "%s: %v", path, err).Hintf("remove that file, then run: maestro install")
	}
	return content, bytes.Equal(content, old), nil
}

func isRender(b []byte) bool { return bytes.Contains(b, []byte(strings.TrimSpace(mark))) }

// renders returns the paths of Maestro's files in a harness's config folder, by profile name.
func renders(h harness, dir string) map[string]string {
	found := map[string]string{}
	if dir == "" {
		return found
	}
	folder, pattern := filepath.Split(h.renderPath(dir, prefix+"*"))
	_, suffix, _ := strings.Cut(pattern, "*")
	for _, path := range glob(folder, pattern) {
		if isRender(readRegular(path)) {
			found[strings.TrimSuffix(strings.TrimPrefix(filepath.Base(path), prefix), suffix)] = path
		}
	}
	return found
}

// RemoveRenders removes every render and pinned copy. It leaves their folders.
func RemoveRenders(dirs Dirs) (paths []string, err error) {
	for _, h := range harnesses {
		for _, path := range slices.Sorted(maps.Values(renders(h, dirs[h.name()]))) {
			if err := remove(path); err != nil {
				return paths, err
			}
			paths = append(paths, path)
		}
	}
	return paths, nil
}

// RemoveCopies removes the pinned copies of the generation with this tag.
func RemoveCopies(dirs Dirs, tag string) (err error) {
	for _, h := range harnesses {
		for name, path := range renders(h, dirs[h.name()]) {
			if strings.HasSuffix(name, pinned+tag) {
				err = cmp.Or(err, remove(path))
			}
		}
	}
	return err
}

// glob matches below dir, whose own name is no pattern.
func glob(dir, pattern string) []string {
	paths, _ := fs.Glob(os.DirFS(dir), pattern)
	for i, path := range paths {
		paths[i] = filepath.Join(dir, path)
	}
	return paths
}

func writeFile(path string, content []byte) error {
	return fileError(files.Write(path, content, 0o600))
}

func remove(path string) error {
	if err := os.Remove(path); !errors.Is(err, fs.ErrNotExist) {
		return fileError(err)
	}
	return nil
}

func fileError(err error) error {
	if err == nil {
		return nil
	}
	return slp.Errorf(slp.InstallFailed, "%v", err).Hintf("check that you can write to that folder, and that its disk has room")
}
