package worktree

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"maestro/plugin/git"
	"maestro/plugin/worktree/swap"
	"maestro/store/failpoint"
	"maestro/store/files"
)

// This file writes a merge to the team's folder. Git writes the new files aside, the old ones are
// copied to the store, the merge is recorded, and only then do files change places.

// stagingName lies in the team's folder, since a rename from there crosses no disk.
const stagingName = ".maestro-merge"

func (r *repo) staging(names ...string) string {
	return filepath.Join(r.top, r.prefix, stagingName, filepath.Join(names...))
}

func (r *repo) makeStaging() error {
	if err := os.RemoveAll(r.staging()); err != nil {
		return err
	}
	if err := os.Mkdir(r.staging(), 0o700); err != nil {
		return err
	}
	return os.WriteFile(r.staging(".gitignore"), []byte("*\n"), 0o600)
}

// lockFolder locks the team's folder, and takes back a merge that a crash left half made.
func (r *repo) lockFolder() (unlock func(), err error) {
	unlock = lock(r.top)
	var m merge
	found, err := readJSON(r.store("unfinished.json"), &m)
	if found && err == nil {
		err = r.rollBack(m)
	}
	if err != nil {
		unlock()
		return nil, err
	}
	os.RemoveAll(r.staging())
	return unlock, nil
}

// Recover takes back a merge that a crash left half made, if there is one.
func (f Folder) Recover() error {
	if !files.Exists(f.store("unfinished.json")) {
		return nil
	}
	return f.withFolder(func(*repo) error { return nil })
}

// markUnfinished has the merge taken back, unless the mark is removed.
func (r *repo) markUnfinished(m merge) error { return writeJSON(r.store("unfinished.json"), m) }

// install takes the team's folder from m.Before, which team has just read, to m.After. brought is the work's own diff.
func (r *repo) install(team *capture, m merge, brought []git.Change) (merge, error) {
	changes, err := r.own(m.Before, m.After)
	if err != nil {
		return m, err
	}
	// A file that is as the setup made it gives way, as a tracked one would.
	made := slices.DeleteFunc(slices.Clone(changes), func(c git.Change) bool { return c.From.Exists() || !team.isFromSetup(c.Path) })
	if len(made) > 0 {
		if err := team.record(git.PathsOf(made)); err != nil {
			return m, err
		}
		m.Before = team.tree
		return r.install(team, m, brought)
	}
	if err := r.noteLeftBehind(team, changes, r.Branch.Start); err != nil {
		return m, err
	}
	changes = slices.DeleteFunc(changes, git.Change.Submodule)
	m.Number, err = r.nextMerge()
	if err != nil {
		return m, err
	}
	if len(changes) == 0 {
		return m, r.saveMerge(m)
	}
	if blocked := inTheWay(r.top, changes); len(blocked) > 0 {
		return m, &conflictError{paths: blocked, inTheWay: true}
	}
	if err := r.makeStaging(); err != nil {
		return m, err
	}
	defer os.RemoveAll(r.staging())
	if err := r.keepReplaced(team, &m, changes); err != nil {
		return m, err
	}
	if err := r.stage(team, &m, changes, git.ByPath(brought)); err != nil {
		return m, err
	}
	if err := r.markUnfinished(m); err != nil {
		return m, err
	}
	if err := swap.All(r.top, r.staging(), m.Files); err != nil {
		return m, errors.Join(err, r.rollBack(m))
	}
	if err := r.saveMerge(m); err != nil {
		return m, errors.Join(err, r.rollBack(m))
	}
	err = os.Remove(r.store("unfinished.json"))
	failpoint.Hit("after merge")
	return m, err
}

// inTheWay returns what stands at the paths of new files, and is in no snapshot.
func inTheWay(top string, changes []git.Change) (blocked []string) {
	going := map[string]bool{}
	folded := map[string]string{}
	for _, c := range changes {
		if !c.To.Exists() {
			going[c.Path] = true
			folded[strings.ToLower(c.Path)] = c.Path
		}
	}
	for _, c := range changes {
		if c.From.Exists() || sameFile(top, c.Path, folded[strings.ToLower(c.Path)]) {
			continue
		}
		if blocker := files.BlockedBy(top, c.Path); blocker != "" {
			if !going[blocker] {
				blocked = append(blocked, blocker)
			}
			continue
		}
		_ = filepath.WalkDir(filepath.Join(top, c.Path), func(path string, d fs.DirEntry, err error) error {
			path = strings.TrimPrefix(path, top+"/")
			if err == nil && !d.IsDir() && !going[path] {
				blocked = append(blocked, path)
				return fs.SkipAll
			}
			return nil
		})
	}
	return slices.Compact(blocked)
}

// sameFile reports whether two names are one file, as after a rename in letter case on a disk that ignores it.
func sameFile(top, one, other string) bool {
	first, firstErr := os.Lstat(filepath.Join(top, one))
	second, secondErr := os.Lstat(filepath.Join(top, other))
	return other != "" && firstErr == nil && secondErr == nil && os.SameFile(first, second)
}

// keepReplaced copies the files that are about to be replaced, and checks that they are still what git read.
func (r *repo) keepReplaced(team *capture, m *merge, changes []git.Change) error {
	kept := r.replaced(*m)
	if err := os.RemoveAll(kept); err != nil {
		return err
	}
	var present []string
	for _, c := range changes {
		file := swap.File{Path: c.Path}
		if c.From.Exists() && files.IsFile(r.top, c.Path) {
			if err := files.Copy(filepath.Join(r.top, c.Path), filepath.Join(kept, c.Path)); err != nil {
				return err
			}
			var err error
			file.Before, err = swap.Read(kept, c.Path)
			if err != nil {
				return err
			}
			present = append(present, c.Path)
		}
		m.Files = append(m.Files, file)
	}
	for paths := range slices.Chunk(git.PathsOf(changes), 500) {
		edited, err := team.WithEnv("GIT_LITERAL_PATHSPECS=1").List(append([]string{"ls-files", "-z", "--modified", "--"}, paths...)...)
		if err != nil {
			return err
		}
		if len(edited) > 0 {
			return fmt.Errorf("%q %w", edited[0], swap.ErrEdited)
		}
	}
	// What git would write for a file shows whether its filters lose anything.
	if err := r.checkOut(team, "check", present); err != nil {
		return err
	}
	for _, file := range m.Files {
		if again, _ := swap.Read(r.staging("check"), file.Path); again.Sum != file.Before.Sum {
			m.Lossy = append(m.Lossy, file.Path)
		}
	}
	return os.RemoveAll(r.staging("check"))
}

// stage has git write the new files aside.
func (r *repo) stage(team *capture, m *merge, changes []git.Change, brought map[string]git.Change) error {
	if err := team.SetEntries(changes); err != nil {
		return err
	}
	written := slices.DeleteFunc(slices.Clone(changes), func(c git.Change) bool { return !c.To.Exists() })
	if err := r.checkOut(team, "new", git.PathsOf(written)); err != nil {
		return err
	}
	for i, c := range changes {
		file := &m.Files[i]
		if !c.To.Exists() {
			continue
		}
		if c.To.Regular() && file.Before.Sum != "" && file.Before.Mode.IsRegular() {
			if err := os.Chmod(r.staging("new", c.Path), keptPermissions(file.Before.Mode, c)); err != nil {
				return err
			}
		}
		var err error
		file.After, err = swap.Read(r.staging("new"), c.Path)
		if err != nil {
			return err
		}
		peers := m.Work.Sums[c.Path]
		if brought[c.Path].To == c.To && peers != "" && peers != file.After.Sum && !slices.Contains(m.Lossy, c.Path) {
			m.Lossy = append(m.Lossy, c.Path)
		}
	}
	return nil
}

// checkOut writes files of the index to a staging folder. That has no .gitattributes, so git goes by the index's.
func (r *repo) checkOut(c *capture, name string, paths []string) error {
	if err := os.Mkdir(r.staging(name), 0o700); err != nil {
		return err
	}
	g := r.withContent(c.In(r.staging(name), c.index)).WithConfig("lfs.skipDownloadErrors=false")
	return g.Feed(paths, "checkout-index", "-z", "--force", "--stdin")
}

// keptPermissions keeps a private file private. Git decides only whether it is executable.
func keptPermissions(old fs.FileMode, c git.Change) fs.FileMode {
	if c.From.Mode == c.To.Mode {
		return old
	}
	old &= 0o666
	if c.To.Mode == "100755" {
		return old | old&0o444>>2
	}
	return old
}

// editedSince returns the merge's files that are neither as it left them nor as it found them.
func (r *repo) editedSince(m merge) (edited []string) {
	var back []git.Change
	for _, file := range m.Files {
		now, err := swap.Read(r.top, file.Path)
		if err != nil || now != file.After && now != file.Before {
			edited = append(edited, file.Path)
		} else if now != file.Before {
			back = append(back, git.Change{Path: file.Path, From: git.Entry{ID: now.Sum}, To: git.Entry{ID: file.Before.Sum}})
		}
	}
	return append(edited, inTheWay(r.top, back)...)
}

// rollBack puts back each file that is as the merge left it. One that has been edited since stays.
func (r *repo) rollBack(m merge) error {
	if err := r.makeStaging(); err != nil {
		return err
	}
	defer os.RemoveAll(r.staging())
	var back []swap.File
	for _, file := range m.Files {
		now, err := swap.Read(r.top, file.Path)
		// Where two files cannot change places in one step, a crash may have left none.
		if err != nil || now == file.Before || now != file.After && now.Sum != "" {
			continue
		}
		if file.Before.Sum != "" {
			if err := files.Copy(filepath.Join(r.replaced(m), file.Path), r.staging("new", file.Path)); err != nil {
				return err
			}
		}
		back = append(back, swap.File{Path: file.Path, Before: now, After: file.Before})
	}
	if err := swap.All(r.top, r.staging(), back); err != nil {
		return err
	}
	m.Undone = true
	if err := r.saveMerge(m); err != nil {
		return err
	}
	return os.Remove(r.store("unfinished.json"))
}
