package worktree

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"maestro/runtime/slp"
	"maestro/store/files"
)

// No snapshot holds what is inside a submodule or a nested repository. This file finds work that
// lies there. A seat can write such a repository's settings, so its files are read with ours.

// repositories lists nested repositories and submodules as one.
func repositories(nested, submodules []string) (all []string) {
	for _, path := range slices.Concat(nested, submodules) {
		all = append(all, strings.TrimSuffix(path, "/"))
	}
	slices.Sort(all)
	return slices.Compact(all)
}

// repositories returns the nested repositories, and the submodules that are not empty.
func (c *capture) repositories() []string {
	filled := slices.DeleteFunc(slices.Clone(c.submodules), func(path string) bool {
		inside, _ := os.ReadDir(filepath.Join(c.Dir, path))
		return len(inside) == 0
	})
	return repositories(c.nested, filled)
}

// changedRepositories returns those that a fresh checkout of the capture's tree would not have as they
// are, even after the setup. The submodules of start, a tree or a commit, are known to be fetchable.
func (r *repo) changedRepositories(c *capture, start string) []string {
	return slices.DeleteFunc(c.repositories(), func(path string) bool {
		difference, err := r.differenceIn(c, path, start)
		return err == nil && (difference == "" || difference == c.fromSetup[path+"/"])
	})
}

// differenceIn returns "" if the repository at path has just the files of the commit that outer
// names for it, and no unpushed commit is checked out. Otherwise it returns a text that changes with them.
func (r *repo) differenceIn(outer *capture, path, start string) (string, error) {
	if blocker := files.BlockedBy(outer.Dir, filepath.Join(path, ".git")); blocker != "" {
		return "", fmt.Errorf("%q is no folder", blocker)
	}
	inner := *r
	inner.top = filepath.Join(outer.Dir, path)
	inner.gitDir = r.gitDirOf(inner.top)
	inner.Runner = outer.Borrowing(filepath.Join(inner.gitDir, "objects"))
	c, err := inner.captureFolder()
	if err != nil {
		return "", err
	}
	// A nested repository has none of these three.
	commit, _ := outer.Run("rev-parse", "--quiet", "--verify", outer.tree+":"+path)
	tree, _ := c.Run("rev-parse", "--quiet", "--verify", commit+"^{tree}")
	fetchable, _ := outer.Run("rev-parse", "--quiet", "--verify", start+":"+path)

	deeper := r.firstCommit(inner.gitDir, "HEAD", "--not", "--remotes", fetchable)
	for _, below := range c.repositories() {
		difference, err := inner.differenceIn(c, below, c.tree)
		if err != nil {
			return "", err
		}
		deeper += difference
	}
	if c.tree == tree && deeper == "" {
		return "", nil
	}
	return commit + c.tree + deeper, nil
}

// gitDirOf follows a folder's .git, and reads none of its settings.
func (r *repo) gitDirOf(dir string) string {
	dotGit := filepath.Join(dir, ".git")
	gitDir, err := r.plain.Run("rev-parse", "--resolve-git-dir", dotGit)
	if err != nil {
		return dotGit
	}
	return gitDir
}

// firstCommit returns a commit of the range, or "". rev-list runs no program that a setting names.
func (r *repo) firstCommit(gitDir string, revisions ...string) string {
	args := slices.Concat([]string{"rev-list", "-1", "--ignore-missing"}, revisions, []string{"--"})
	commit, _ := r.plain.WithEnv("GIT_DIR=" + gitDir).Run(args...)
	return commit
}

// hasCommitsAside reports whether a repository, or a submodule below it, has a stash or an unpushed commit that is not checked out.
func (r *repo) hasCommitsAside(gitDir string) bool {
	if files.Exists(filepath.Join(gitDir, "HEAD")) {
		if r.firstCommit(gitDir, "--all", "--reflog", "--not", "HEAD", "--remotes", "--tags") != "" {
			return true
		}
		gitDir = filepath.Join(gitDir, "modules")
	}
	// A submodule's name may have several parts, each of which is a folder here.
	entries, _ := os.ReadDir(gitDir)
	return slices.ContainsFunc(entries, func(entry os.DirEntry) bool {
		return entry.IsDir() && r.hasCommitsAside(filepath.Join(gitDir, entry.Name()))
	})
}

// keptRepositories says why a worktree must outlive its team, or returns "". A stash counts too, as does any other unpushed commit.
func (r *repo) keptRepositories(c *capture, start string) string {
	changed := r.changedRepositories(c, start)
	kept := slices.DeleteFunc(c.repositories(), func(path string) bool {
		gitDir := r.gitDirOf(filepath.Join(c.Dir, path))
		return !slices.Contains(changed, path) && !r.hasCommitsAside(gitDir)
	})
	if len(kept) == 0 {
		return ""
	}
	return fmt.Sprintf("the worktree is kept at %s, since no snapshot holds the repositories in it: %s", slp.ShellQuote(c.Dir), slp.FileList(kept))
}
