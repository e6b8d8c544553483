package worktree

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"maestro/plugin/git"
	"maestro/runtime/slp"
	"maestro/store/failpoint"
	"maestro/store/files"
)

// This file makes the worktree of a team's branch, and gives the branch back at the stop.

// branchTree names that worktree among the Peers'.
const branchTree slp.Actor = "branch"

// A Branch is the worktree that is the team's folder. Its methods are called under its Lock.
type Branch struct{ tree Tree }

// OnBranch returns the worktree of a team that has a branch.
func (f Folder) OnBranch() Branch { return Branch{f.Tree(branchTree)} }

// Lock locks the branch. Only operations on the Lead's items wait for it, and a stop.
func (b Branch) Lock() (unlock func()) { return b.tree.Lock() }

// BranchRoot is the root of the branch's worktree in a team's Home.
func BranchRoot(home string) string { return Folder{Home: home}.Tree(branchTree).dir }

func (f Folder) ref() string { return "refs/heads/" + f.Branch.Name }

// checkout returns the person's own checkout.
func (f Folder) checkout() Folder {
	if f.Branch.Name != "" {
		f.Path = f.Project
	}
	return f
}

// PlanBranch checks that a team can work on the branch, and changes nothing. The result's Folder is
// relative to the BranchRoot.
func PlanBranch(project, name string, env []string) (slp.Branch, error) {
	branch, err := planBranch(git.New(project, env).WithoutPathBelow(project), name, env)
	return branch, failed(err, "use the branch "+name, "git -C "+slp.ShellQuote(project)+" status")
}

func planBranch(g git.Runner, name string, env []string) (slp.Branch, error) {
	err := g.Do("check-ref-format", "refs/heads/"+name)
	if git.SaidNo(err) || strings.HasPrefix(name, "-") || strings.HasPrefix(name, "refs/") || name == "HEAD" || name == "@" {
		return slp.Branch{}, slp.Errorf(slp.InvalidArgument, "%q cannot name a branch", slp.Shorten(name, 60)).
			Hintf("use letters, digits, - and /, as in --branch fix/vat-rounding")
	}
	if err != nil {
		return slp.Branch{}, err
	}
	head, err := g.Head()
	if err != nil {
		return slp.Branch{}, err
	}
	tip, err := g.FreeBranch(name, "")
	if err != nil {
		return slp.Branch{}, err
	}
	if tip == "" {
		_, tip, err = g.RemoteBranch(name)
		if err != nil {
			return slp.Branch{}, err
		}
	}
	if tip == "" && head == "" {
		return slp.Branch{}, slp.Errorf(slp.WorktreeFailed, "%s has no commit for a branch to begin at", g.Dir).Hintf("commit the project first, or leave --branch out")
	}
	if err := g.AsPerson(env).CheckIdentity(); err != nil {
		return slp.Branch{}, err
	}
	branch := slp.Branch{Name: name, Start: head, Base: head}
	if tip != "" {
		branch.Start = tip
		branch.Base, err = g.Run("merge-base", "HEAD", tip)
		if err != nil { // they share no commit
			branch.Base = tip
		}
	}
	branch.Folder, err = g.Run("rev-parse", "--show-prefix")
	return branch, err
}

// createBranch makes the branch at its start. One that continues a remote's tracks that.
func (r *repo) createBranch() error {
	start := r.Branch.Start
	ref, tip, err := r.plain.RemoteBranch(r.Branch.Name)
	if err == nil && tip == start { // PlanBranch has refused a name that several remotes have
		start = ref
	}
	return r.plain.Do("branch", r.Branch.Name, start)
}

// Made reports whether the worktree is there. It runs no git.
func (b Branch) Made() bool {
	return files.Exists(b.tree.file("made")) && files.Exists(filepath.Join(b.tree.dir, ".git")) && files.Exists(b.tree.admin("HEAD"))
}

// Make makes the branch and its worktree, or brings back a worktree that was deleted. It can be repeated from any point.
func (b Branch) Make() error {
	return failed(b.make(), "make a worktree for the branch "+b.tree.folder.Branch.Name, "mend that, then: "+b.tree.folder.repairCommand())
}

func (b Branch) make() error {
	if b.Made() {
		return nil
	}
	f := b.tree.folder
	if files.Exists(f.stopFile()) {
		return errors.New("the team has stopped")
	}
	if files.Exists(b.tree.file("made")) && b.tree.occupied() {
		return fmt.Errorf("%s is no longer a worktree; move it away", b.tree.dir)
	}
	r, err := f.checkout().open()
	if err != nil {
		return err
	}
	defer r.close()
	if err := errors.Join(os.RemoveAll(b.tree.file("made")), os.RemoveAll(f.givenFile(b.tree.dir))); err != nil {
		return err
	}
	failpoint.Hit("before making a branch")
	w := &loadedTree{Tree: b.tree, repo: r, state: state{Head: f.Branch.Start, Filling: true}}
	if err := w.attach(); err != nil {
		return err
	}
	failpoint.Hit("after making a branch")
	c, err := w.checkOut(w.Head)
	if err != nil {
		return err
	}
	if err := errors.Join(os.MkdirAll(f.Path, 0o700), copyIndex(c.index, w.admin("index"))); err != nil {
		return err
	}
	if err := w.include(r, nil); err != nil {
		return err
	}
	if err := r.keepOrigin(origin{Committed: c.tree, Tree: c.tree}); err != nil {
		return err
	}
	if err := files.Write(b.tree.file("restore"), nil, 0o600); err != nil {
		return err
	}
	// A setup must see the files as the team found them, so FinishSetup restores after it.
	if f.Setup == "" && files.Exists(b.tree.file("journal.json")) {
		if err := b.open((*loadedBranch).restore); err != nil {
			return err
		}
	}
	defer failpoint.Hit("after filling a branch's worktree")
	return files.Write(b.tree.file("made"), nil, 0o600)
}

// attach makes the branch if it is new, and gives it to the worktree.
func (w *loadedTree) attach() error {
	f := w.folder
	// Two teams in one repository may want the same branch.
	defer lock(f.CommonDir)()
	tip, err := w.repo.plain.FreeBranch(f.Branch.Name, filepath.Join(files.Real(f.Home), string(branchTree)))
	if err != nil {
		return err
	}
	if tip == "" {
		if err := w.repo.createBranch(); err != nil {
			return err
		}
	}
	if err := w.link(); err != nil {
		return err
	}
	return f.noteBase(w.repo.plain.WithEnv("GIT_DIR="+w.admin()), f.Branch.Start)
}

// noteBase puts HEAD on the branch, and a commit in HEAD's log as the one that the files rest on.
func (f Folder) noteBase(g git.Runner, commit string) error {
	if err := g.Do("update-ref", "--no-deref", "--create-reflog", "-m", "maestro: checked out", "HEAD", commit); err != nil {
		return err
	}
	return g.Do("symbolic-ref", "HEAD", f.ref())
}

// stop frees the branch. If there is uncommitted work, it returns a line on how to get that back.
func (b Branch) stop() (line string) {
	f := b.tree.folder
	defer b.release()
	if !files.Exists(b.tree.file("made")) || b.setupDue() && !files.Exists(b.tree.file("journal.json")) {
		return ""
	}
	where := "kept at " + slp.ShellQuote(b.tree.dir)
	err := b.with(func(o *loadedBranch) error {
		c, err := o.captureFolder()
		if err != nil {
			return err
		}
		line = b.tree.whyKept(o.repo, c, f.Branch.Start, nil)
		if c.tree == o.baseTree {
			return nil
		}
		kept, err := o.keepWork(snapshot{Peer: slp.Lead, Start: o.baseTree, Tree: c.tree}, o.top)
		if line != "" {
			line += "; "
		}
		line += fmt.Sprintf("uncommitted work is %s; to bring it into the project, switch to %s there, then: %s",
			where, f.Branch.Name, f.checkout().applyCommand(kept.Commit))
		return err
	})
	if err != nil {
		return fmt.Sprintf("the worktree is %s, with no last snapshot: %v", where, err)
	}
	return line
}

// release detaches the worktree's HEAD, so that the branch can be checked out elsewhere.
func (b Branch) release() {
	f := b.tree.folder
	failpoint.Hit("before freeing a branch")
	defer failpoint.Hit("after freeing a branch")
	g := f.commonGit().WithEnv("GIT_DIR=" + b.tree.admin())
	os.Remove(b.tree.admin("HEAD.lock")) // the seats have gone
	base, err := g.Base()
	if err == nil {
		err = g.Do("update-ref", "--no-deref", "HEAD", base)
	}
	if (err != nil || !b.tree.occupied()) && !b.tree.hasModules() {
		os.RemoveAll(b.tree.admin())
	}
}

// Diffstat returns what the branch holds, or nil if it has gone.
func (f Folder) Diffstat() *slp.Diffstat {
	g := f.commonGit()
	tip, err := g.Run("rev-parse", "--verify", f.ref())
	if err != nil {
		return nil
	}
	commits, err := g.List("log", "-z", "--no-show-signature", "--format=%H", f.Branch.Base+".."+tip, "--")
	if err != nil {
		return nil
	}
	lines, binary, err := g.CountLines(f.Branch.Base, tip)
	if err != nil {
		return nil
	}
	for _, path := range binary {
		lines[path] = slp.Lines{}
	}
	return &slp.Diffstat{Base: f.Branch.Base, Tip: tip, Commits: len(commits), Files: lines}
}

// commonGit reads the repository through none of its checkouts.
func (f Folder) commonGit() git.Runner {
	return git.New(f.CommonDir, f.Env).WithoutPathBelow(f.checkout().Path, f.Home).WithEnv("GIT_DIR=" + f.CommonDir)
}
