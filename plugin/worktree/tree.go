package worktree

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"maestro/runtime/slp"
	"maestro/store/files"
)

// A Tree is one Peer's worktree. Calls on one Tree must not overlap; different Trees may run at once.
type Tree struct {
	Project   string
	CommonDir string // as recorded at team start; empty outside git
	Dir       string // the worktree's root, outside the project
	Ref       string // the prefix of its refs, such as refs/maestro/shop/g2/peer-api
}

// Of returns the worktree of one of a generation's Peers.
func Of(g *slp.Generation, peer slp.Actor) Tree {
	return Tree{
		Project:   g.Project,
		CommonDir: g.CommonDir,
		Dir:       filepath.Join(g.Worktrees, string(peer)),
		Ref:       fmt.Sprintf("refs/maestro/%s/g%d/%s", g.ID, g.Number, peer),
	}
}

// Begin makes the worktree if it is missing, and returns the folder in which the Peer starts.
// With keep it holds the Peer's work so far. Otherwise that is saved in a snapshot,
// and the same folder then holds the project's working tree as it stands.
func (t Tree) Begin(keep bool) (cwd string, err error) {
	if t.CommonDir == "" {
		return "", slp.Errorf(slp.WorktreeFailed, "%s was not in a git repository when the team started, so a Peer cannot have a worktree", t.Project).
			Hintf("add the work without --worktree")
	}
	if cwd, err = t.begin(keep); err != nil {
		return "", slp.Errorf(slp.WorktreeFailed, "cannot make the worktree %s: %v", t.Dir, err).
			Hintf("mend that and add the work again, or give it to another Peer without --worktree")
	}
	return cwd, nil
}

func (t Tree) begin(keep bool) (string, error) {
	if err := checkVersion(); err != nil {
		return "", err
	}
	project, err := locate(t.Project, t.CommonDir)
	if err != nil {
		return "", err
	}
	h, err := t.history()
	if err != nil {
		return "", err
	}
	if keep && t.whole(h) {
		err = t.link(h.base)
	} else {
		err = t.renew(project, h, keep)
	}
	if err != nil {
		return "", err
	}
	root, err := os.OpenRoot(t.Dir)
	if err != nil {
		return "", err
	}
	defer root.Close()
	return filepath.Join(t.Dir, project.prefix), root.MkdirAll(project.prefix, 0o700)
}

// renew fills the folder from the last snapshot or from the project. If that fails, it goes back to what was there.
func (t Tree) renew(project checkout, h history, keep bool) (err error) {
	next := h
	if !keep || h.tip == "" {
		next.number++
		if next.base, err = t.recordProject(project); err != nil {
			return err
		}
		next.tip = next.base
	}
	s, err := t.scratch(t.Dir)
	if err != nil {
		return err
	}
	defer s.close()
	occupied := t.occupied()
	if occupied {
		var nested []string
		if h, nested, err = t.save(s, h, h.base); err != nil {
			return err
		}
		if err := spareNested(s, nested, h.tip, next.tip); err != nil {
			return err
		}
	}
	if err = t.fill(s, next, project.prefix); err == nil {
		return nil
	}
	if !occupied {
		return errors.Join(err, t.erase())
	}
	if _, _, unread := s.capture(); unread == nil && h.tip != "" {
		_ = t.fill(s, h, project.prefix) // failing again leaves the folder marked, and the next call mends it
	}
	return err
}

// Snapshot records the worktree as it stands, new files included, and returns the item's part of that.
func (t Tree) Snapshot(r Return) (slp.Snapshot, error) {
	snapshot, err := t.snapshot(r)
	if err != nil {
		return slp.Snapshot{}, slp.Errorf(slp.WorktreeFailed, "cannot record the worktree %s: %v", t.Dir, err).
			Hintf("mend that and return again, or tell the Lead in a note with --blocked")
	}
	return snapshot, nil
}

func (t Tree) snapshot(r Return) (slp.Snapshot, error) {
	h, err := t.history()
	if err != nil {
		return slp.Snapshot{}, err
	}
	if !t.whole(h) {
		return slp.Snapshot{}, fmt.Errorf("it is missing or half made; to restore it, the human closes this Peer's pane and runs: maestro team start %s",
			slp.ShellQuote(t.Project))
	}
	s, err := t.scratch(t.Dir)
	if err != nil {
		return slp.Snapshot{}, err
	}
	defer s.close()
	t.settle(s)
	h, nested, err := t.saveReturn(s, h, r)
	if err != nil {
		return slp.Snapshot{}, err
	}
	changes, err := s.diff(h.base, h.tip)
	changed := []string{}
	for _, c := range changes {
		changed = append(changed, c.path)
	}
	for _, path := range nested {
		changed = append(changed, path+"/ (a nested repository: its files are not in the snapshot)")
	}
	return slp.Snapshot{
		Commit:       h.tip,
		Changed:      changed,
		DiffCommand:  fmt.Sprintf("git --no-pager --git-dir %s diff --no-ext-diff --no-textconv %s %s --", slp.ShellQuote(t.CommonDir), h.base, h.tip),
		ApplyCommand: applyCommand(t.Project, h.tip),
	}, err
}

// Remove takes a last snapshot, removes the worktree, and says in one line how to get the work back.
// A folder that a snapshot cannot hold in full is kept. That is no error: the line says where and why.
func (t Tree) Remove() (recovery string, err error) {
	if !files.Exists(t.Dir) && !files.Exists(t.adminDir()) {
		return "", nil
	}
	h, err := t.saveLast()
	if err != nil && t.occupied() {
		return fmt.Sprintf("the worktree is kept at %s: %s", slp.ShellQuote(t.Dir), strings.ReplaceAll(err.Error(), "\n", "; ")), nil
	}
	if h.tip != "" {
		recovery = fmt.Sprintf("earlier returns are in maestro status <id>, and the last snapshot is %s; bring it into the project with: %s", t.ref(h), applyCommand(t.Project, h.tip))
	}
	if err := t.erase(); err != nil {
		return recovery, slp.Errorf(slp.WorktreeFailed, "cannot remove the worktree %s: %v", t.Dir, err).
			Hintf("remove the folder by hand, then run git worktree prune in the project")
	}
	return recovery, nil
}

// saveLast fails unless the snapshot holds all that erasing the folder would take.
func (t Tree) saveLast() (history, error) {
	h, err := t.history()
	if err != nil || !t.occupied() {
		return h, err
	}
	if _, err := os.Stat(t.Project); err != nil {
		return h, err
	}
	s, err := t.scratch(t.Dir)
	if err != nil {
		return h, err
	}
	defer s.close()
	h, nested, err := t.save(s, h, h.base)
	if err != nil {
		return h, err
	}
	if h.tip == "" && !t.marked() {
		return h, errors.New("the repository has no record of how it began")
	}
	// Git overlooks a repository that was begun in a folder of tracked files, or at the root.
	tracked, err := s.list("ls-files", "-z")
	seen := map[string]bool{}
	for _, dir := range tracked {
		for dir = filepath.Dir(dir); !seen[dir]; dir = filepath.Dir(dir) {
			if seen[dir] = true; t.holdsRepository(dir) {
				nested = append(nested, dir)
			}
		}
	}
	if len(nested) > 0 {
		return h, fmt.Errorf("a snapshot cannot hold the nested repositories %q", nested)
	}
	return h, err
}

func checkVersion() error {
	version, err := gitIn("/").run("version")
	var major, minor int
	if _, unread := fmt.Sscanf(version, "git version %d.%d", &major, &minor); unread == nil && major*1000+minor < 2032 {
		return fmt.Errorf("worktrees need git 2.32 or later, and this is %s", version)
	}
	return err
}
