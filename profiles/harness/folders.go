package harness

import (
	"iter"
	"path/filepath"
	"strings"

	"maestro/store/files"
)

// Upwards yields a folder, and then each above it.
func Upwards(folder string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for at := folder; yield(at) && at != filepath.Dir(at); {
			at = filepath.Dir(at)
		}
	}
}

// Checkout returns a folder and each above it, up to the root of its git checkout. It also returns
// the main checkout, which for a linked worktree is elsewhere. Outside git there is only the folder itself.
func Checkout(folder string) (folders []string, main string) {
	for at := range Upwards(folder) {
		folders = append(folders, at)
		dotGit := filepath.Join(at, ".git")
		if gitDir, isLinked := strings.CutPrefix(string(ReadSettings(dotGit)), "gitdir: "); isLinked {
			main, _, _ = strings.Cut(gitDir, "/.git/worktrees/")
			return folders, main
		}
		// HEAD is looked for, since a sandbox leaves empty .git folders about.
		if files.Exists(filepath.Join(dotGit, "HEAD")) {
			return folders, at
		}
	}
	return []string{folder}, ""
}
