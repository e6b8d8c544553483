package worktree

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"maestro/plugin/git"
	"maestro/store/files"
)

// treeOf returns a commit's tree. No commit has the empty tree.
func (r *repo) treeOf(commit string) (string, error) {
	if commit == "" {
		return r.Run("mktree")
	}
	return r.Run("rev-parse", "--verify", commit+"^{tree}")
}

// own copies into the store all that it takes to show or merge the difference between two trees. Git
// writes no object that the repository has already, and the person's git gc may remove that one.
func (r *repo) own(from, to string) ([]git.Change, error) {
	changes, err := r.Diff(from, to, "-t")
	if err != nil {
		return nil, err
	}
	entries := []git.Entry{{Mode: git.FolderMode, ID: from}, {Mode: git.FolderMode, ID: to}}
	for _, c := range changes {
		entries = append(entries, c.From, c.To)
	}
	var missing strings.Builder
	for _, e := range entries {
		if e.Exists() && e.Mode != git.SubmoduleMode && !files.Exists(r.store("objects", e.ID[:2], e.ID[2:])) {
			missing.WriteString(e.ID + "\n")
		}
	}
	changes = slices.DeleteFunc(changes, func(c git.Change) bool { return c.From.Mode == git.FolderMode || c.To.Mode == git.FolderMode })
	if missing.Len() == 0 {
		return changes, nil
	}
	return changes, r.copyObjects(r.storeOnly(), missing.String())
}

// copyObjects copies the objects that are named, one a line. They arrive unpacked, so that own can
// tell by its name that an object is there.
func (r *repo) copyObjects(to git.Runner, names string, options ...string) error {
	prefix := filepath.Join(r.temp, "copy")
	name, err := r.Line(names, slices.Concat([]string{"pack-objects", "--quiet", "--window=0"}, options, []string{prefix})...)
	if err != nil {
		return err
	}
	pack, err := os.Open(prefix + "-" + name + ".pack")
	if err != nil {
		return err
	}
	defer pack.Close()
	_, err = to.Stream(pack, "unpack-objects", "-q")
	return err
}

// edit returns the tree with the changes made.
func (r *repo) edit(tree string, changes []git.Change) (string, error) {
	if len(changes) == 0 {
		return tree, nil
	}
	g := r.In(r.top, filepath.Join(r.temp, "edit"))
	if err := g.Do("read-tree", tree); err != nil {
		return "", err
	}
	if err := g.SetEntries(changes); err != nil {
		return "", err
	}
	return g.Run("write-tree")
}

// mergeTrees merges three ways. A text file that conflicts has markers in the result; any other stays as in ours.
func (r *repo) mergeTrees(base string, ours, theirs side) (tree string, conflicts []string, err error) {
	if base == ours.tree {
		return theirs.tree, nil, nil
	}
	if base == theirs.tree || ours.tree == theirs.tree {
		return ours.tree, nil, nil
	}
	parent, err := r.Run("commit-tree", "-m", "base", base)
	if err != nil {
		return "", nil, err
	}
	args := []string{"merge-tree", "--write-tree", "-z", "--name-only", "--no-messages"}
	for _, s := range []side{ours, theirs} {
		commit, err := r.Run("commit-tree", "-m", s.name, "-p", parent, s.tree)
		if err != nil {
			return "", nil, err
		}
		// Git labels a marker with the revision as it was typed, so the name goes in that. See labelPlainly.
		args = append(args, commit[:16]+"^{/"+s.name+"}")
	}
	g := r.Runner
	if r.setting("merge.lfs.driver") == "" {
		g = g.WithConfig("merge.lfs.driver=false") // or git would put markers in a pointer
	}
	records, err := g.List(args...)
	if err != nil && (!git.SaidNo(err) || len(records) == 0) {
		return "", nil, err
	}
	conflicts = records[1:]
	if err != nil && len(conflicts) == 0 {
		conflicts = []string{"."} // a folder that the two sides renamed differently
	}
	return records[0], conflicts, nil
}
