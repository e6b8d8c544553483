package worktree

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"maestro/plugin/git"
	"maestro/runtime/slp"
	"maestro/store/files"
)

// Filters and merge drivers run outside every sandbox. So none may be a program that a seat can write.

// A setting is a line of git's configuration, with the file that holds it.
type setting struct{ key, value, file string }

func readSettings(g git.Runner) ([]setting, error) {
	records, err := g.List("config", "-z", "--show-origin", "--get-regexp", `^(filter\..*\.(clean|smudge|process)|merge\..*\.driver|lfs\.storage)$`)
	if err != nil && !git.SaidNo(err) {
		return nil, err
	}
	var settings []setting
	for pair := range slices.Chunk(records, 2) {
		var s setting
		s.key, s.value, _ = strings.Cut(pair[1], "\n")
		if file, found := strings.CutPrefix(pair[0], "file:"); found {
			s.file = file
		}
		settings = append(settings, s)
	}
	return settings, nil
}

// setting returns the value that is in force for a key.
func (r *repo) setting(key string) string {
	for _, s := range slices.Backward(r.settings) {
		if s.key == key {
			return s.value
		}
	}
	return ""
}

// checkDrivers refuses a filter or merge driver that a seat could change. person has the person's whole PATH.
func (r *repo) checkDrivers(person git.Runner) error {
	for _, s := range r.settings {
		if s.key == "lfs.storage" || s.value != r.setting(s.key) {
			continue
		}
		path := r.writableIn(s.value, person)
		if s.file != "" && r.writable(s.file) {
			path = s.file
		}
		if path != "" {
			return slp.Errorf(slp.WorktreeFailed, "git's %s depends on %s, which a seat can write, and Maestro would run it outside the sandbox", s.key, path).
				Hintf("the human moves that out of the project and sets %s anew; or add the work without --worktree", s.key)
		}
	}
	return nil
}

// writableIn returns a word of a shell command that names a path which a seat can write, or "".
func (r *repo) writableIn(command string, person git.Runner) string {
	home := person.Getenv("HOME")
	command = strings.NewReplacer("${HOME}", home, "$HOME", home, "~/", home+"/").Replace(command)
	// A path with spaces or quotes in it does not survive the splitting below.
	for _, sign := range []string{filepath.Join(r.top, r.prefix) + "/", r.Home + "/", "--show-toplevel", "$PWD", "${PWD}", "$(pwd)", "$GIT_WORK_TREE"} {
		if strings.Contains(strings.ReplaceAll(command, r.CommonDir+"/", ""), sign) {
			return sign
		}
	}
	words := strings.FieldsFunc(command, func(c rune) bool { return strings.ContainsRune(" \t\n'\"`;|&<>()=", c) })
	for i, word := range words {
		// After "git-lfs", "clean" is no file. After "sh" it is.
		script := i > 0 && slices.Contains([]string{"sh", "bash", "zsh", "python", "python3", "perl", "ruby", "node", "-f"}, filepath.Base(words[i-1]))
		switch {
		case filepath.IsAbs(word) || strings.HasPrefix(word, "./") || strings.HasPrefix(word, "../"):
			if r.writable(word) {
				return word
			}
		case script || strings.ContainsAny(word, "./"):
			if r.isSeatsFile(word) {
				return word
			}
		case i == 0:
			if program, err := person.LookPath(word); err == nil && r.writable(program) {
				return program
			}
		}
	}
	return ""
}

// writable reports whether a path, from where git runs, lies in the team's folder or a worktree.
func (r *repo) writable(path string) bool {
	if !filepath.IsAbs(path) {
		inGit := strings.HasPrefix(filepath.Clean(path), ".git/")
		return !inGit
	}
	for _, spelling := range []string{filepath.Clean(path), files.Real(path)} {
		if !git.Within(r.CommonDir, spelling) && (git.Within(filepath.Join(r.top, r.prefix), spelling) || git.Within(files.Real(r.Home), spelling)) {
			return true
		}
	}
	return false
}

// isSeatsFile reports whether a relative path names a file in the team's folder or in a worktree.
func (r *repo) isSeatsFile(path string) bool {
	roots := []string{r.top}
	for _, peer := range r.peers() {
		roots = append(roots, r.Tree(peer).dir)
	}
	return r.writable(path) && slices.ContainsFunc(roots, func(root string) bool {
		info, err := os.Stat(filepath.Join(root, path))
		return err == nil && !info.IsDir()
	})
}

// lfsStorage is where the person's Git LFS keeps content.
func (r *repo) lfsStorage() string {
	storage := r.setting("lfs.storage")
	if storage == "" {
		storage = "lfs"
	}
	if filepath.IsAbs(storage) {
		return storage
	}
	return filepath.Join(r.CommonDir, storage)
}

// borrowLFS returns an object folder that leads Git LFS to the person's own storage. LFS looks for
// content in the folder "lfs" beside each borrowed object folder.
func (r *repo) borrowLFS() (string, error) {
	storage := r.lfsStorage()
	objects := r.store("borrowed", "objects")
	link := r.store("borrowed", "lfs")
	if target, _ := os.Readlink(link); target == storage {
		return objects, nil
	}
	if err := os.MkdirAll(objects, 0o700); err != nil {
		return "", err
	}
	return objects, files.Replace(link, func(temp string) error { return os.Symlink(storage, temp) })
}

// withContent has Git LFS write real content even for a person who has it skip downloads.
// A pointer to content that only a snapshot holds would be of no use to them.
func (r *repo) withContent(g git.Runner) git.Runner {
	for _, key := range []string{"filter.lfs.smudge", "filter.lfs.process"} {
		if command := r.setting(key); strings.Contains(command, " --skip") {
			g = g.WithConfig(key + "=" + strings.Replace(command, " --skip", "", 1))
		}
	}
	return g.WithConfig("lfs.fetchinclude=", "lfs.fetchexclude=")
}
