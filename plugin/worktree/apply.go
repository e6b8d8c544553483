package worktree

import (
	"errors"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"maestro/runtime/slp"
)

func applyCommand(project, commit string) string {
	return "maestro slp apply " + slp.ShellQuote(project) + " " + commit
}

// Apply merges a snapshot into the project's working tree, all of it or nothing, and returns the paths it changed.
// It writes nothing to the repository. As in a refspec, "+" before the commit forces it: conflicts are
// then written out for the caller to resolve.
func Apply(project, commit string) (changed []string, err error) {
	commit, force := strings.CutPrefix(commit, "+")
	changed, err = apply(project, commit, force)
	if _, coded := errors.AsType[*slp.Error](err); err != nil && !coded {
		return nil, slp.Errorf(slp.WorktreeFailed, "cannot apply %.64s to %s: %v", commit, project, err).
			Hintf("mend that, and run the command as maestro status <id> prints it")
	}
	return changed, err
}

func apply(project, commit string, force bool) ([]string, error) {
	project, err := filepath.Abs(project)
	if err != nil {
		return nil, err
	}
	commonDir, inGit, err := CommonDir(project)
	if err != nil {
		return nil, err
	}
	if !inGit {
		return nil, errors.New("it is not in a git repository")
	}
	at, err := locate(project, commonDir)
	if err != nil {
		return nil, err
	}
	// Agents run commands side by side, and two merges of one file must not start from the same text.
	lock, err := os.Open(at.top)
	if err != nil {
		return nil, err
	}
	defer lock.Close()
	if err := syscall.Flock(int(lock.Fd()), syscall.LOCK_EX); err != nil {
		return nil, err
	}
	// The project is the one place that a sandbox surely lets us write, and a rename from it crosses no disk.
	temp, err := os.MkdirTemp(project, ".maestro-apply-")
	if err != nil {
		return nil, err
	}
	s, err := newScratch(temp, commonDir, at.top)
	defer os.RemoveAll(temp)
	if err != nil {
		return nil, err
	}
	if err := errors.Join(os.WriteFile(s.file(".gitignore"), []byte("*\n"), 0o600), s.keepObjects(), s.borrowIndex(at.gitDir)); err != nil {
		return nil, err
	}
	writes, conflicts, err := s.plan(commit)
	if err != nil {
		return nil, err
	}
	if len(conflicts) > 0 && !force {
		return nil, slp.Errorf(slp.ApplyConflict, "nothing was changed: the project and this return both changed %q", conflicts).
			Hintf("apply it with conflict markers, then resolve those files (one that cannot take markers stays, "+
				"with the Peer's version, if any, beside it as <name>%s): %s", besideSuffix, applyCommand(project, "+"+commit))
	}
	changed := slices.Sorted(maps.Keys(writes))
	if err := s.install(changed, writes); err != nil {
		return nil, err
	}
	return append([]string{}, changed...), nil
}

// plan works out what to write to each path, and which paths conflict.
func (s scratch) plan(commit string) (writes map[string]entry, conflicts []string, err error) {
	versions, err := s.versions(commit)
	if err != nil {
		return nil, nil, err
	}
	paths := slices.Sorted(maps.Keys(versions))
	current, err := s.current(paths)
	if err != nil {
		return nil, nil, err
	}
	writes = map[string]entry{}
	for _, path := range paths {
		merged, clean, err := s.merge(current[path], versions[path])
		if errors.Is(err, errMarked) {
			conflicts = append(conflicts, path)
			continue
		} else if err != nil {
			return nil, nil, err
		}
		if merged != current[path] {
			writes[path] = merged
		}
		if !clean {
			conflicts = append(conflicts, path)
		}
		if returned := last(versions[path]); !clean && merged == current[path] && returned != (entry{}) {
			writes[path+besideSuffix] = returned
		}
	}
	return writes, conflicts, nil
}

// versions returns, for each file that the work ever changed, its entry in the base and in each snapshot up to commit.
func (s scratch) versions(commit string) (map[string][]entry, error) {
	message, _ := s.run("rev-list", "--max-count=1", "--format=%s", "--end-of-options", commit, "--")
	_, base, found := strings.Cut(message, "\n"+snapshotSubject)
	if !found {
		return nil, errors.New("it is not a snapshot of a Peer's worktree in this repository")
	}
	out, err := s.run("rev-list", "--first-parent", "--reverse", "--end-of-options", base+".."+commit, "--")
	if err != nil {
		return nil, err
	}
	snapshots := strings.Fields(out)
	versions := map[string][]entry{}
	for i, snapshot := range snapshots {
		changes, err := s.diff(base, snapshot)
		if err != nil {
			return nil, err
		}
		for _, c := range changes {
			if c.from.mode == submoduleMode || c.to.mode == submoduleMode {
				continue
			}
			if versions[c.path] == nil {
				versions[c.path] = slices.Repeat([]entry{c.from}, 1+len(snapshots))
			}
			versions[c.path][1+i] = c.to
		}
	}
	return versions, nil
}

// current returns what the working tree holds at the paths, as git would record it, ignored or not.
func (s scratch) current(paths []string) (map[string]entry, error) {
	spellings := map[string]int{}
	for _, path := range paths {
		spellings[strings.ToLower(path)]++
	}
	present := map[string]bool{}
	for _, path := range paths {
		// After a rename in letter case alone, a disk that ignores case answers to both names.
		if isFile(s.dir, path) && (spellings[strings.ToLower(path)] == 1 || spelledSo(s.dir, path)) {
			present[path] = true
		}
	}
	read := func() (entries map[string]entry, hidden []string, err error) {
		lines, err := s.list("ls-files", "-z", "-v", "--stage")
		entries = map[string]entry{}
		for _, line := range lines {
			if r := parseRecord(line); present[r.path] {
				if entries[r.path] = r.entry; r.hidden() {
					hidden = append(hidden, r.path)
				}
			}
		}
		return entries, hidden, err
	}
	_, hidden, err := read()
	if err != nil {
		return nil, err
	}
	if err := s.stage(hidden, slices.Sorted(maps.Keys(present))); err != nil {
		return nil, err
	}
	entries, _, err := read()
	return entries, err
}

func spelledSo(top, path string) bool {
	entries, _ := os.ReadDir(filepath.Join(top, filepath.Dir(path)))
	return path == "." || spelledSo(top, filepath.Dir(path)) &&
		slices.ContainsFunc(entries, func(e os.DirEntry) bool { return e.Name() == filepath.Base(path) })
}

func last[T any](list []T) T { return list[len(list)-1] }

// install has git write the new files aside, then swaps them in.
func (s scratch) install(paths []string, writes map[string]entry) error {
	var deleted, written []string
	for _, path := range paths {
		if writes[path] == (entry{}) {
			deleted = append(deleted, path)
		} else {
			written = append(written, path)
		}
	}
	if err := s.setEntries(writes); err != nil {
		return err
	}
	if err := s.feed(written, "checkout-index", "-z", "--prefix="+s.file("new")+"/", "--stdin"); err != nil {
		return err
	}
	return swapIn(s.dir, s.path, deleted, written)
}
