package worktree

import (
	"crypto/sha256"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"maestro/plugin/git"
)

// Stamp returns a word that changes whenever a file below dir is written, made or removed, unless
// git ignores it. A commit leaves it as it is. It reads no file, and so costs far less than a
// snapshot. It is empty if git cannot tell.
func (f Folder) Stamp(dir string) string {
	if f.CommonDir == "" {
		return ""
	}
	g := git.New(dir, f.Env).WithoutPathBelow(f.Path, f.Home)
	paths, err := g.List("ls-files", "-z", "--cached", "--others", "--exclude-standard")
	if err != nil {
		return ""
	}
	slices.Sort(paths)
	digest := sha256.New()
	for _, path := range slices.Compact(paths) {
		info, err := os.Lstat(filepath.Join(dir, path))
		if err == nil && !info.IsDir() {
			fmt.Fprintf(digest, "%s\x00%d %d %d\x00", path, info.Mode(), info.Size(), info.ModTime().UnixNano())
		}
	}
	return fmt.Sprintf("%.16x", digest.Sum(nil))
}

// stamp changes when a file is written.
func stamp(info fs.FileInfo) string { return fmt.Sprint(info.Size(), info.ModTime().UnixNano()) }
