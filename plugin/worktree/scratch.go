package worktree

import (
	"errors"
	"fmt"
	"io/fs"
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

// A record is a line of ls-files -v --stage.
type record struct {
	tag byte
	entry
	path string
}

func parseRecord(line string) record {
	if line[0] == '?' {
		return record{tag: '?', path: line[2:]}
	}
	meta, path, _ := strings.Cut(line[2:], "\t")
	mode, rest, _ := strings.Cut(meta, " ")
	id, _, _ := strings.Cut(rest, " ")
	return record{line[0], entry{mode, id}, path}
}

// hidden reports whether the index tells git not to look at the file: skip-worktree or assume-unchanged.
func (r record) hidden() bool { return r.tag == 'S' || r.tag >= 'a' }

// capture records the working tree as a tree object.
// It also returns the nested repositories and filled submodules, whose files the tree leaves out.
func (s scratch) capture() (tree string, nested []string, err error) {
	lines, err := s.list("ls-files", "-z", "-v", "--stage", "--modified", "--others", "--exclude-standard")
	if err != nil {
		return "", nil, err
	}
	var drop, add []string
	for _, line := range lines {
		r := parseRecord(line)
		if r.tag == 'H' && r.mode != submoduleMode {
			continue
		}
		file := isFile(s.dir, r.path)
		switch {
		case strings.HasSuffix(r.path, "/"):
			nested = append(nested, strings.TrimSuffix(r.path, "/"))
		case r.mode == submoduleMode && !file && r.tag != 'M':
			if inside, _ := os.ReadDir(filepath.Join(s.dir, r.path)); len(inside) > 0 {
				nested = append(nested, r.path)
			}
		case !file && (r.tag == 'S' || r.tag == 's'): // outside a sparse checkout, not deleted
		case !file || r.hidden():
			drop = append(drop, r.path)
		}
		if file {
			add = append(add, r.path)
		}
	}
	if err := s.stage(drop, add); err != nil {
		return "", nil, err
	}
	tree, err = s.run("write-tree")
	return tree, slices.Compact(nested), err
}

// stage drops paths from the index, then reads files into it.
func (s scratch) stage(drop, add []string) error {
	if err := s.feed(drop, "update-index", "-z", "--force-remove", "--stdin"); err != nil {
		return err
	}
	return s.feed(add, "update-index", "-z", "--add", "--remove", "--replace", "--stdin")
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

// isFile reports whether path is a file or a link, with only real folders between top and it.
func isFile(top, path string) bool {
	for dir := filepath.Dir(path); dir != "."; dir = filepath.Dir(dir) {
		if info, err := os.Lstat(filepath.Join(top, dir)); err == nil && !info.IsDir() {
			return false
		}
	}
	info, err := os.Lstat(filepath.Join(top, path))
	if err != nil {
		return errors.Is(err, fs.ErrPermission) // git will report it; it must not pass for deleted
	}
	return info.Mode().IsRegular() || info.Mode()&fs.ModeSymlink != 0
}
