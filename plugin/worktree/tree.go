package worktree

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"

	"maestro/plugin/git"
	"maestro/runtime/slp"
)

// A Tree is one Peer's worktree. Its methods are called under its Lock.
type Tree struct {
	folder Folder
	peer   slp.Actor
	dir    string
}

// Tree returns a Peer's worktree, which need not exist yet.
func (f Folder) Tree(peer slp.Actor) Tree { return Tree{f, peer, filepath.Join(f.Home, string(peer))} }

// peers returns the Peers that have a worktree.
func (f Folder) peers() (peers []slp.Actor) {
	entries, _ := os.ReadDir(f.Home)
	for _, entry := range entries {
		if peer := slp.Actor(entry.Name()); entry.IsDir() && peer.Role() == slp.RolePeer {
			peers = append(peers, peer)
		}
	}
	return peers
}

// Lock locks the worktree. Only operations on this Peer's items wait for it, and a stop.
func (t Tree) Lock() (unlock func()) {
	home := mutexOf(t.folder.Home)
	home.RLock()
	unlockTree := lock(t.file("")) // not its path, which for a branch is the lock of the team's folder
	return func() {
		unlockTree()
		home.RUnlock()
	}
}

// A state is what Maestro remembers of a worktree. Start and Last are snapshots.
type state struct {
	// Item is the work that the worktree is for. It is zero until the add that made it has been committed.
	Item slp.WorkID `json:"item"`
	// Head and Start are the team's folder as the worktree last met it: its HEAD, and all its files.
	Head  string `json:"head"`
	Start string `json:"start"`
	Last  string `json:"last"`
	// Committed is the tree from which the loose changes in Start count.
	Committed string `json:"committed"`
	// Filling is set until the folder holds Last, and Detach if its HEAD must then be at Head.
	Filling bool `json:"filling,omitempty"`
	Detach  bool `json:"detach,omitempty"`
	// Setup holds the filling back until the project's setup has run.
	Setup setupPhase `json:"setup,omitempty"`
	// SetupIgnored are the ignored files and folders that were there at SetupEnded.
	SetupIgnored []string  `json:"setupIgnored,omitempty"`
	SetupEnded   time.Time `json:"setupEnded,omitzero"`

	Briefing   slp.Briefing `json:"briefing"`
	Submodules []string     `json:"submodules,omitempty"`
	// Included holds a stamp for each file that .worktreeinclude brought.
	Included map[string]string `json:"included,omitempty"`
	// Warned holds, for each loose change that a return has undone, the request that was refused for it.
	Warned map[string]string `json:"warned,omitempty"`
	// Returned holds the worktree's HEAD at each return for which the Peer had committed.
	Returned []string `json:"returned,omitempty"`
	// Starts stands in for Start in a worktree of 0.1.0's, which several items may share.
	Starts map[slp.WorkID]string `json:"starts,omitzero"`
	// Earlier holds there each item's snapshots from before the upgrade.
	Earlier map[slp.WorkID][]string `json:"earlier,omitempty"`
}

// A loadedTree is a Tree with its repository and its state, for the length of one call.
type loadedTree struct {
	Tree
	state
	repo *repo
}

// with opens the worktree, finishes what a crash has left half done, and calls do.
func (t Tree) with(do func(*loadedTree) error) error {
	r, err := t.folder.open()
	if err != nil {
		return err
	}
	defer r.close()
	w := &loadedTree{Tree: t, repo: r}
	found, err := readJSON(t.file("state.json"), &w.state)
	if err != nil {
		return err
	}
	if !found && t.occupied() {
		if err := w.adopt(); err != nil {
			return err
		}
	}
	if w.Filling {
		if err := w.fill(nil); err != nil {
			return err
		}
	}
	return do(w)
}

// file names one of Maestro's own files about the worktree.
func (t Tree) file(name string) string { return t.folder.store("peers", string(t.peer), name) }

// readState returns the zero state for a worktree that has none yet.
func (t Tree) readState() (s state, err error) {
	_, err = readJSON(t.file("state.json"), &s)
	return s, err
}

func (t Tree) saveState(s state) error { return writeJSON(t.file("state.json"), s) }

func (w *loadedTree) save() error { return w.saveState(w.state) }

// Begin makes the worktree match the team's folder, and returns the folder in which the Peer starts.
// What it held goes into a snapshot first. The item is zero if it has no id yet.
func (t Tree) Begin(item slp.WorkID) (cwd string, err error) {
	err = t.with(func(w *loadedTree) error {
		if err := w.begin(item); err != nil {
			return err
		}
		cwd = w.Briefing.Path
		return nil
	})
	return cwd, failed(err, "make the worktree "+t.dir, "mend that and add the work again, or give it to another Peer without --worktree")
}

func (w *loadedTree) begin(item slp.WorkID) error {
	if err := w.repo.checkTracked(); err != nil {
		return err
	}
	if err := w.folder.checkOriginForSetup(); err != nil {
		return err
	}
	var held *capture
	if w.occupied() && w.Setup == "" {
		var err error
		held, err = w.capture()
		if err != nil {
			return err
		}
		if err := w.setAside(held.tree); err != nil {
			return err
		}
	}
	next := state{Item: item, Included: w.Included, SetupIgnored: w.SetupIgnored, SetupEnded: w.SetupEnded, Returned: w.Returned, Detach: true}
	team, err := w.snapshotTeamFolder(&next)
	if err != nil {
		return err
	}
	next.Last = next.Start
	if err := w.moveTo(next, held); err != nil {
		// A worktree that was deleted may have left its submodules' commits in git's record.
		if held == nil && !w.hasModules() {
			return errors.Join(err, w.erase())
		}
		return err
	}
	if w.Setup != "" {
		return nil
	}
	return w.include(w.repo, team)
}

// checkTracked refuses a folder that 0.1.0 took to be in git, and that no longer counts as such.
func (r *repo) checkTracked() error {
	if r.prefix == "." || r.Branch.Name != "" {
		return nil
	}
	dir, err := git.CommonDir(r.Path, r.Env)
	if err == nil && dir == "" {
		return fmt.Errorf("the repository at %s tracks nothing of %s", r.top, r.Path)
	}
	return err
}

// snapshotTeamFolder takes a snapshot of the team's folder, and notes it in s as the worktree's new start.
func (w *loadedTree) snapshotTeamFolder(s *state) (*capture, error) {
	r := w.repo
	unlock, err := r.lockFolder()
	if err != nil {
		return nil, err
	}
	defer unlock()
	team, err := r.captureFolder()
	if err != nil {
		return nil, err
	}
	s.Head, err = r.Head()
	if err != nil {
		return nil, err
	}
	committed, err := r.treeOf(s.Head)
	if err != nil {
		return nil, err
	}
	loose, err := r.own(committed, team.tree)
	if err != nil {
		return nil, err
	}
	s.Start = team.tree
	s.Committed = committed
	s.Submodules = team.submodules
	s.Briefing = slp.Briefing{Path: filepath.Join(w.dir, r.prefix), Folder: r.Path, Loose: git.PathsOf(loose)}
	s.Briefing.Missing = slices.DeleteFunc(slices.Concat(team.ignored, team.nested, team.submodules), isMaestros)
	return team, r.keepOrigin(origin{Committed: committed, Tree: team.tree})
}

// isMaestros reports whether an ignored path is one of Maestro's own in the team's folder.
func isMaestros(path string) bool { return filepath.Base(filepath.Dir(path)) == ".maestro" }

// Claim gives the worktree to the item whose add has just made it.
func (t Tree) Claim(item slp.WorkID) error {
	var s state
	found, err := readJSON(t.file("state.json"), &s)
	if !found || err != nil || s.Item != 0 {
		return err
	}
	s.Item = item
	return t.saveState(s)
}

// Mend brings back a worktree that was deleted, from its last snapshot.
func (t Tree) Mend() error {
	return failed(t.with((*loadedTree).mend), "restore the worktree "+t.dir, "mend that, then: "+t.folder.repairCommand())
}

func (w *loadedTree) mend() error {
	if w.Last == "" {
		if err := w.adopt(); err != nil {
			return err
		}
	}
	if w.Last == "" {
		return w.begin(0)
	}
	if w.occupied() {
		return w.link()
	}
	next := w.state
	next.Detach = true
	if err := w.moveTo(next, nil); err != nil {
		return err
	}
	if w.Setup != "" {
		return nil
	}
	return w.include(w.repo, nil)
}

// capture takes a snapshot of the worktree. Maestro's own index says what belongs to it, so that
// nothing which the Peer does to git's can make a file look deleted.
func (w *loadedTree) capture() (*capture, error) {
	c, err := w.repo.newCapture(w.dir, w.file("index"))
	if err != nil {
		return nil, err
	}
	if err := c.scan(); err != nil {
		return nil, err
	}
	paths := c.changed
	c.submodules = w.Submodules
	// Only ignored files and submodules need a look at the Peer's index.
	if len(c.ignored)+len(w.Submodules) > 0 {
		staged, err := w.staged()
		if err != nil {
			return nil, err
		}
		for _, change := range staged {
			// "git add -A" stages a submodule that was left behind.
			behind := change.To.Exists() && change.To.ID == c.given.Repositories[change.Path].Head
			if change.From.Mode == git.SubmoduleMode && !behind {
				c.moved = append(c.moved, change.Path)
			}
		}
		forced := c.ignoredAmong(git.PathsOf(slices.DeleteFunc(staged, func(c git.Change) bool { return !c.To.Exists() })))
		paths = append(paths, forced...)
	}
	paths = slices.DeleteFunc(paths, func(path string) bool { return w.Included[path] != "" })
	if err := c.record(paths); err != nil {
		return nil, err
	}
	recorded := setOf(paths)
	c.ignored = slices.DeleteFunc(c.ignored, func(path string) bool { return recorded[path] })
	return c, nil
}

// staged returns how the Peer's own index differs from where it began.
func (w *loadedTree) staged() ([]git.Change, error) {
	committed, err := w.repo.treeOf(w.Head)
	if err != nil {
		return nil, err
	}
	return w.asPeer().Changes("diff-index", "-z", "--cached", "--ignore-submodules=none", committed)
}
