package worktree

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"maestro/plugin/git"
	"maestro/runtime/slp"
	"maestro/store/files"
)

// Git's record of a worktree has that worktree's HEAD, some refs, and the whole repository of each
// submodule that was ever checked out there. This file finds the work that would go with it.

// whyKept says what only the worktree holds, or returns "". start is the commit at which it began,
// and returned are the commits whose files a reviewer has had.
func (t Tree) whyKept(r *repo, c *capture, start string, returned []string) string {
	var reasons []string
	if kept := t.keptRepositories(r, c, start); len(kept) > 0 {
		reasons = append(reasons, "no snapshot holds the repositories in it: "+slp.FileList(kept))
	}
	if r.hasStrayCommits(t.admin(), append(returned, start)) {
		reasons = append(reasons, "it has commits that no branch holds (see git reflog there)")
	}
	if len(reasons) == 0 {
		return ""
	}
	return fmt.Sprintf("the worktree is kept at %s, since %s", slp.ShellQuote(t.dir), strings.Join(reasons, "; and "))
}

// hasStrayCommits reports whether a worktree's HEAD is, or was left, at a commit that neither the
// repository's refs nor the known commits reach. What an amend or a reset has replaced does not count.
func (r *repo) hasStrayCommits(admin string, known []string) bool {
	revisions := []string{"HEAD", "--glob=refs/worktree"}
	logged, _ := r.inGitDir(admin).Run("rev-list", "--walk-reflogs", "--count", "HEAD", "--") // there may be no log
	moves, _ := strconv.Atoi(logged)
	for i := range moves {
		revisions = append(revisions, fmt.Sprintf("@{-%d}", i+1)) // where HEAD was before each checkout
	}
	revisions = append(revisions, "--not", "--branches", "--tags", "--remotes", "--glob=refs/stash*")
	return isMidway(admin) || r.hasCommits(admin, slices.Concat(revisions, known)...)
}

// isMidway reports whether an unfinished rebase or merge may hold commits, or edits that it has stashed.
func isMidway(gitDir string) bool {
	return slices.ContainsFunc([]string{"rebase-merge", "rebase-apply", "MERGE_AUTOSTASH"}, func(name string) bool {
		return files.Exists(filepath.Join(gitDir, name))
	})
}

// keptRepositories returns the submodules and nested repositories with changes, a stash or unpushed
// commits. One that is not checked out is named by the folder in which git has it.
func (t Tree) keptRepositories(r *repo, c *capture, start string) []string {
	names := map[string]string{}
	for _, gitDir := range gitDirsBelow(t.admin("modules")) {
		names[files.Real(gitDir)] = gitDir
	}
	for _, path := range c.repositories() {
		names[files.Real(r.gitDirOf(filepath.Join(c.Dir, path)))] = path
	}
	known := r.submoduleCommits(r.gitDir, start)
	for _, given := range c.given.Repositories {
		known = append(known, given.Head)
	}
	kept := r.changedRepositories(c, start)
	for gitDir, name := range names {
		if r.hasUnpushed(gitDir, known) {
			kept = append(kept, name)
		}
	}
	slices.Sort(kept)
	return slices.Compact(kept)
}

// hasUnpushed reports whether a repository, or a submodule of it, has a commit that neither its remotes
// nor the known commits reach. A tag says nothing either way, since git does not record where one came from.
func (r *repo) hasUnpushed(gitDir string, known []string) bool {
	revisions := []string{"--exclude=refs/tags/*", "--all", "--reflog", "--not", "--remotes"}
	if isMidway(gitDir) || r.hasCommits(gitDir, slices.Concat(revisions, known)...) {
		return true
	}
	return slices.ContainsFunc(gitDirsBelow(filepath.Join(gitDir, "modules")), func(below string) bool {
		return r.hasUnpushed(below, r.submoduleCommits(gitDir, "HEAD"))
	})
}

// submoduleCommits returns the commits that a revision names for its submodules.
func (r *repo) submoduleCommits(gitDir, revision string) (commits []string) {
	// With fewer known commits, a worktree is only the more likely to be kept.
	records, _ := r.inGitDir(gitDir).List("ls-tree", "-z", "-r", "-d", "--full-tree", revision)
	for _, record := range records {
		if fields := strings.Fields(record); fields[0] == git.SubmoduleMode {
			commits = append(commits, fields[2])
		}
	}
	return commits
}

// gitDirsBelow returns the repositories in a modules folder. Each part of a submodule's name is a folder there.
func gitDirsBelow(dir string) (gitDirs []string) {
	if files.Exists(filepath.Join(dir, "HEAD")) {
		return []string{dir}
	}
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		if entry.IsDir() {
			gitDirs = append(gitDirs, gitDirsBelow(filepath.Join(dir, entry.Name()))...)
		}
	}
	return gitDirs
}

// hasModules reports whether git's record of the worktree has any submodule's repository.
func (t Tree) hasModules() bool { return files.Exists(t.admin("modules")) }
