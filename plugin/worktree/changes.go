package worktree

// Changes returns the patch of all that has changed in the folder since the team's start, be it
// committed or loose.
func (f Folder) Changes() (string, error) {
	patch, err := f.changes()
	return patch, failed(err, "show the changes in "+f.Path, "git status")
}

func (f Folder) changes() (string, error) {
	r, err := f.open()
	if err != nil {
		return "", err
	}
	defer r.close()
	var start origin
	if _, err := readJSON(r.store("origin.json"), &start); err != nil {
		return "", err
	}
	if start.Tree == "" {
		start.Tree = "HEAD" // 0.1.0 recorded no start
	}
	now, err := r.captureFolder()
	if err != nil {
		return "", err
	}
	return r.pipe("", "diff-tree", "-r", "-p", "-M", start.Tree, now.tree)
}
