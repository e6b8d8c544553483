package git

import (
	"errors"
	"slices"
	"strings"

	"maestro/runtime/slp"
)

// Head returns the commit that is checked out, or "" before the first.
func (g Runner) Head() (string, error) {
	commit, err := g.Run("rev-parse", "--quiet", "--verify", "HEAD^{commit}")
	if SaidNo(err) {
		return "", nil
	}
	return commit, err
}

// Base returns the commit that a worktree's files rest on. A commit made in the worktree is in the
// log of its HEAD. One that reaches the branch in another way is not, and leaves the files as they were.
func (g Runner) Base() (string, error) {
	// Only entries with a message count: putting HEAD back on its branch logs the tip, with none. The log may have expired.
	logged, _ := g.Run("rev-list", "--walk-reflogs", "--basic-regexp", "--grep-reflog=.", "-1", "HEAD", "--")
	if logged != "" {
		return logged, nil
	}
	return g.Run("rev-parse", "--verify", "HEAD")
}

// FreeBranch returns the branch's tip, or "" if it is new. It refuses one that is checked out anywhere but in own.
func (g Runner) FreeBranch(name, own string) (tip string, err error) {
	out, err := g.Run("for-each-ref", "--format=%(refname:lstrip=2) %(objectname) %(worktreepath)%00", "refs/heads")
	if err != nil {
		return "", err
	}
	for line := range strings.SplitSeq(strings.TrimSuffix(out, "\x00"), "\x00\n") {
		other, rest, _ := strings.Cut(line, " ")
		commit, worktree, _ := strings.Cut(rest, " ")
		switch {
		case other == name && worktree != "" && worktree != own:
			return "", slp.Errorf(slp.WorktreeFailed, "the branch %s is checked out in %s, and git allows that in only one place", name, worktree).
				Hintf("name another branch, or switch away from it there; if that folder has gone: git worktree prune")
		case other == name:
			tip = commit
		case other != "" && (Within(other, name) || Within(name, other) || strings.EqualFold(name, other)):
			return "", slp.Errorf(slp.InvalidArgument, "there cannot be a branch %s beside the branch %s", name, other).Hintf("give --branch another name")
		}
	}
	return tip, nil
}

// RemoteBranch finds the branch of a remote that git switch would continue. It returns "" if there is none.
func (g Runner) RemoteBranch(name string) (ref, tip string, err error) {
	out, err := g.Run("for-each-ref", "--format=%(refname:lstrip=2)", "refs/remotes/*/"+name)
	found := strings.Fields(out)
	if err != nil || len(found) == 0 {
		return "", "", err
	}
	chosen := found[0]
	if len(found) > 1 {
		remote, _ := g.Run("config", "checkout.defaultRemote")
		chosen = remote + "/" + name
	}
	if !slices.Contains(found, chosen) {
		return "", "", slp.Errorf(slp.InvalidArgument, "several remotes have a branch %s: %s", name, strings.Join(found, ", ")).
			Hintf("choose one, as in git branch %s %s; then run this again", slp.ShellQuote(name), slp.ShellQuote(found[0]))
	}
	ref = "refs/remotes/" + chosen
	tip, err = g.Run("rev-parse", "--verify", ref)
	return ref, tip, err
}

// CheckIdentity refuses a git that has no name and address to commit with.
func (g Runner) CheckIdentity() error {
	if errors.Join(g.Do("var", "GIT_AUTHOR_IDENT"), g.Do("var", "GIT_COMMITTER_IDENT")) == nil {
		return nil
	}
	return slp.Errorf(slp.WorktreeFailed, "the branch's commits are made in the human's name, and git does not know it").
		Hintf(`the human runs git config --global user.name "<name>" and git config --global user.email <address>; then run this again`)
}
