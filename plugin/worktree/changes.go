package worktree

import (
	"cmp"

	"maestro/store/files"
)

// Changes returns the patch of all that has changed in the folder, be it committed or loose: since
// the team's start, or since its branch left the person's HEAD.
func (f Folder) Changes() (string, error) {
	patch, err := f.changes()
	return patch, failed(err, "show the changes in "+f.Path, "git status")
}

func (f Folder) changes() (string, error) {
	// A branch outlives its worktree.
	if f.Branch.Name != "" && !files.Exists(f.Path) {
		return f.commonGit().Pipe("", "diff-tree", "-r", "-p", "-M", f.Branch.Base, f.ref())
	}
	r, err := f.open()
	if err != nil {
		return "", err
	}
	defer r.close()
	var start origin
	if _, err := readJSON(r.store("origin.json"), &start); err != nil {
		return "", err
	}
	base := cmp.Or(f.Branch.Base, start.Tree, "HEAD") // 0.1.0 recorded no start
	now, err := r.captureFolder()
	if err != nil {
		return "", err
	}
	return r.Pipe("", "diff-tree", "-r", "-p", "-M", base, now.tree)
}
