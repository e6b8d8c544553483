package worktree

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"maestro/plugin/git"
	"maestro/plugin/worktree/swap"
	"maestro/runtime/slp"
	"maestro/store/failpoint"
	"maestro/store/files"
)

// A snapshot is a piece of work that can be merged: the difference between two trees.
type snapshot struct {
	Commit string     `json:"commit"`
	Item   slp.WorkID `json:"item"`
	Peer   slp.Actor  `json:"peer"`
	Start  string     `json:"start"`
	Tree   string     `json:"tree"`
	// Stays are the files whose loose changes the Peer undid, and Tree has again.
	Stays []string `json:"stays,omitempty"`
	// Sums holds the digest of each changed file as the Peer had it, before any filter.
	Sums map[string]string `json:"sums,omitempty"`
	// Earlier are the trees in which this work was returned to 0.1.0, oldest first.
	Earlier []string `json:"earlier,omitempty"`
}

func (f Folder) diffCommand(from, to string) string {
	return fmt.Sprintf("git --no-pager --git-dir %s diff --no-ext-diff --no-textconv %s %s --", slp.ShellQuote(f.store()), from, to)
}

func (f Folder) applyCommand(commit string) string {
	return "maestro slp apply " + slp.ShellQuote(f.Path) + " " + commit
}

// Return takes the snapshot that an accept will merge. held are all the items that the Peer holds.
// A request that was refused for undoing a loose change is refused again; another one confirms it.
func (t Tree) Return(item slp.WorkID, request string, held ...slp.WorkID) (result slp.Snapshot, err error) {
	err = t.with(func(w *loadedTree) error {
		result, err = w.handIn(item, request, held)
		return err
	})
	return result, failed(err, "record the worktree "+t.dir, "mend that and return again, or tell the Lead in a note with --blocked")
}

func (w *loadedTree) handIn(item slp.WorkID, request string, held []slp.WorkID) (slp.Snapshot, error) {
	if !w.occupied() || w.Last == "" {
		return slp.Snapshot{}, fmt.Errorf("it is missing; maestro work take %s restores it from its last snapshot", item)
	}
	if !files.Exists(w.admin("HEAD")) {
		if err := w.link(); err != nil {
			return slp.Snapshot{}, err
		}
	}
	head, err := w.peersHead()
	if err != nil {
		return slp.Snapshot{}, err
	}
	if err := w.refuseStrayed(item, head); err != nil {
		return slp.Snapshot{}, err
	}
	for _, other := range append(held, item) {
		if w.Starts != nil && w.Starts[other] == "" {
			w.Starts[other] = w.Last
		}
	}
	c, err := w.capture()
	if err != nil {
		return slp.Snapshot{}, err
	}
	work, err := w.review(item, c.tree)
	if err != nil {
		return slp.Snapshot{}, err
	}
	if len(w.Briefing.Markers) > 0 {
		if err := refuseMarkers(item, withMarkers(w.dir, git.PathsOf(work.changes))); err != nil {
			return slp.Snapshot{}, err
		}
	}
	if err := w.refuseUndone(item, request, work); err != nil {
		return slp.Snapshot{}, err
	}
	if head != w.Head {
		w.Returned = append(w.Returned, head)
	}
	failpoint.Hit("before snapshot")
	defer failpoint.Hit("after snapshot")
	return w.keep(work, c)
}

// keepWork stores the work in dir under a commit of its own, and describes it.
func (r *repo) keepWork(work snapshot, dir string) (slp.Snapshot, error) {
	changes, err := r.own(work.Start, work.Tree)
	if err != nil {
		return slp.Snapshot{}, err
	}
	work.Commit, err = r.Run("commit-tree", "-m", fmt.Sprintf("%s of %s\n\n%s %s", work.Item, work.Peer, work.Start, r.Home), work.Tree)
	if err != nil {
		return slp.Snapshot{}, err
	}
	if work.Sums == nil {
		work.Sums = map[string]string{}
	}
	for _, change := range changes {
		if work.Sums[change.Path] != "" { // work that is kept a second time may have left dir by now
			continue
		}
		if file, err := swap.Read(dir, change.Path); err == nil && !slices.Contains(work.Stays, change.Path) {
			work.Sums[change.Path] = file.Sum
		}
	}
	if err := writeJSON(r.store("returns", work.Commit), work); err != nil {
		return slp.Snapshot{}, err
	}
	result := slp.Snapshot{
		Commit:       work.Commit,
		Changed:      git.PathsOf(changes),
		DiffCommand:  r.diffCommand(work.Start, work.Commit),
		ApplyCommand: r.applyCommand(work.Commit),
		Stays:        work.Stays,
	}
	result.Lines, _, err = r.storeOnly().CountLines(work.Start, work.Tree)
	return result, err
}

// keep is keepWork for a Peer, whose worktree it leaves at that snapshot.
func (w *loadedTree) keep(work review, c *capture) (slp.Snapshot, error) {
	r := w.repo
	result, err := r.keepWork(work.snapshot, w.dir)
	if err != nil {
		return slp.Snapshot{}, err
	}
	result.Ignored = w.seatsIgnored(c)
	result.Repositories = repositories(r.changedRepositories(c, w.Head), c.moved)
	if work.Tree != c.tree {
		if _, err := r.own(work.Start, c.tree); err != nil {
			return slp.Snapshot{}, err
		}
	}
	w.Last = c.tree
	w.Briefing.Markers = nil
	w.Briefing.Unmarked = nil
	// Both names are in the store, so this is one step and copies nothing.
	if err := os.Rename(c.index, w.file("index")); err != nil {
		return slp.Snapshot{}, err
	}
	return result, w.save()
}

// peersHead returns the worktree's HEAD. One that began with no commit is on a branch, and has nothing to stray from.
func (w *loadedTree) peersHead() (string, error) {
	if w.Head == "" {
		return "", nil
	}
	return w.asPeer().Head()
}

// strayed reports whether the worktree's HEAD no longer descends from where it began.
func (w *loadedTree) strayed(head string) (bool, error) {
	if w.Head == "" || head == w.Head {
		return false, nil
	}
	if head == "" {
		return true, nil
	}
	err := w.asPeer().Do("merge-base", "--is-ancestor", w.Head, head)
	if git.SaidNo(err) {
		return true, nil
	}
	return false, err
}

func (w *loadedTree) refuseStrayed(item slp.WorkID, head string) error {
	strayed, err := w.strayed(head)
	if !strayed {
		return err
	}
	return slp.Errorf(slp.WorktreeFailed, "%s was not returned: the worktree's HEAD no longer descends from %.12s, where it began, so a merge would undo commits", item, w.Head).
		Hintf("commit your own changes, run git merge %s, and return again", w.Head)
}

// Diff returns the patch of a snapshot of any team below root. It reads only the snapshot, so it works in a sandbox.
func Diff(root, commit string) (string, error) {
	f, commit, err := Folder{Home: filepath.Join(root, "none")}.holding(commit)
	var work snapshot
	if err == nil {
		_, err = readJSON(f.store("returns", commit), &work)
	}
	if err == nil && work.Commit == "" {
		err = errNoSnapshot
	}
	var patch string
	if err == nil {
		patch, err = git.New(f.store(), nil).WithEnv("GIT_DIR="+f.store()).Pipe("", "diff-tree", "-r", "-p", "-M", work.Start, work.Tree)
	}
	return patch, failed(err, fmt.Sprintf("show %.64s", commit), "run the command as maestro status <id> prints it")
}
