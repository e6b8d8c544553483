package worktree

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"maestro/store/files"
)

// inertSettings are the user's settings that say how files are read and written, and name no program.
const inertSettings = `^(core\.(autocrlf|eol|filemode|symlinks|ignorecase|precomposeunicode|excludesfile|attributesfile|` +
	`trustctime|checkstat|sharedrepository)|extensions\.objectformat)$`

const submoduleMode = "160000"

// A scratch is a short-lived repository with the real one's objects and ignore rules, its own index,
// and none of its config. So whatever a working tree says, git knows no filter, hook or monitor to run.
// Keep to plumbing here: add and status start another git inside each submodule, under that one's config.
type scratch struct {
	git
	path string
}

// newScratch makes one at path, for the working tree top.
func newScratch(path, commonDir, top string) (scratch, error) {
	settings, err := repository(commonDir).list("config", "-z", "--get-regexp", inertSettings)
	if err != nil && exitCode(err) != 1 {
		return scratch{}, err
	}
	s := scratch{gitIn(top, "--git-dir="+path, "--work-tree="+top, "-c", "core.splitIndex=false"), path}
	s.env = append(s.env, "GIT_CONFIG_NOSYSTEM=1", "GIT_CONFIG_GLOBAL="+os.DevNull)
	config := ""
	for _, setting := range settings {
		if setting == "extensions.objectformat\nsha256" {
			config = "[core]\nrepositoryformatversion = 1\n[extensions]\nobjectformat = sha256\n"
		}
		s.options = append(s.options, "-c", strings.Replace(setting, "\n", "=", 1))
	}
	return s, errors.Join(
		os.RemoveAll(path),
		os.MkdirAll(s.file("refs"), 0o700),
		os.WriteFile(s.file("HEAD"), []byte("ref: refs/heads/none\n"), 0o600),
		os.WriteFile(s.file("config"), []byte(config), 0o600),
		os.Symlink(filepath.Join(commonDir, "objects"), s.file("objects")),
		os.Symlink(filepath.Join(commonDir, "info"), s.file("info")))
}

func (s scratch) file(name string) string { return filepath.Join(s.path, name) }

func (s scratch) close() { os.RemoveAll(s.path) }

// keepObjects makes new objects stay in the scratch, for where the real repository is read-only.
func (s scratch) keepObjects() error {
	return errors.Join(
		os.Rename(s.file("objects"), s.file("shared")),
		os.MkdirAll(s.file("objects/info"), 0o700),
		os.WriteFile(s.file("objects/info/alternates"), []byte("../shared\n"), 0o600))
}

// borrowIndex starts from a copy of gitDir's index, which knows the tracked files and spares reading the unchanged.
func (s scratch) borrowIndex(gitDir string) error {
	entries, _ := os.ReadDir(gitDir)
	for _, entry := range entries {
		if name := entry.Name(); name == "index" || strings.HasPrefix(name, "sharedindex.") {
			if err := copyIndex(filepath.Join(gitDir, name), s.file(name)); err != nil {
				return err
			}
		}
	}
	return nil
}

// copyIndex keeps the time, by which git knows which files may have changed in the second it was written.
func copyIndex(from, to string) error {
	info, err := os.Stat(from)
	if err != nil {
		return err
	}
	data, err := os.ReadFile(from)
	if err != nil {
		return err
	}
	return errors.Join(files.Write(to, data, 0o600), os.Chtimes(to, info.ModTime(), info.ModTime()))
}

func (s scratch) commit(tree, subject string, parents ...string) (string, error) {
	args := []string{"commit-tree", "-m", subject, tree}
	for _, parent := range parents {
		if parent != "" {
			args = append(args, "-p", parent)
		}
	}
	return s.run(args...)
}

// An entry is what a tree holds at a path. The zero entry is no file.
type entry struct{ mode, id string }

// setEntries puts files in the index, and takes out those whose entry is zero.
func (s scratch) setEntries(files map[string]entry) error {
	var gone, records []string
	for _, path := range slices.Sorted(maps.Keys(files)) {
		if e := files[path]; e == (entry{}) {
			gone = append(gone, path)
		} else {
			records = append(records, fmt.Sprintf("%s %s\t%s", e.mode, e.id, path))
		}
	}
	return cmp.Or(s.stage(gone, nil), s.feed(records, "update-index", "-z", "--index-info"))
}

type change struct {
	path     string
	from, to entry
}

// diff lists the paths that differ between two commits.
func (s scratch) diff(from, to string) ([]change, error) {
	records, err := s.list("diff-tree", "-z", "-r", "--ignore-submodules=none", from, to)
	if err != nil {
		return nil, err
	}
	var changes []change
	for pair := range slices.Chunk(records, 2) {
		var c change
		var status string
		if _, err := fmt.Sscan(pair[0][1:], &c.from.mode, &c.to.mode, &c.from.id, &c.to.id, &status); err != nil {
			return nil, err
		}
		switch c.path = pair[1]; status {
		case "A":
			c.from = entry{}
		case "D":
			c.to = entry{}
		}
		changes = append(changes, c)
	}
	return changes, nil
}
