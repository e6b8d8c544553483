package worktree

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"maestro/store/files"
)

// An entry is what a tree holds at a path. The zero entry is no file.
type entry struct{ mode, id string }

const (
	submoduleMode = "160000"
	folderMode    = "040000"
)

func (e entry) exists() bool  { return e != entry{} }
func (e entry) regular() bool { return strings.HasPrefix(e.mode, "100") }

// A change is one path's difference between two trees.
type change struct {
	path     string
	from, to entry
}

func (c change) submodule() bool { return c.from.mode == submoduleMode || c.to.mode == submoduleMode }

func pathsOf(changes []change) []string {
	paths := make([]string, len(changes))
	for i, c := range changes {
		paths[i] = c.path
	}
	return paths
}

func (g git) diff(from, to string, options ...string) ([]change, error) {
	if from == to {
		return nil, nil
	}
	return g.changes(slices.Concat([]string{"diff-tree", "-z", "-r", "--ignore-submodules=none"}, options, []string{from, to})...)
}

// changes runs a command that prints git's raw diff format.
func (g git) changes(args ...string) ([]change, error) {
	records, err := g.list(args...)
	if err != nil {
		return nil, err
	}
	var changes []change
	for pair := range slices.Chunk(records, 2) {
		fields := strings.Fields(pair[0][1:])
		c := change{pair[1], entry{fields[0], fields[2]}, entry{fields[1], fields[3]}}
		if c.from.mode == "000000" {
			c.from = entry{}
		}
		if c.to.mode == "000000" {
			c.to = entry{}
		}
		changes = append(changes, c)
	}
	return changes, nil
}

// treeOf returns a commit's tree. No commit has the empty tree.
func (r *repo) treeOf(commit string) (string, error) {
	if commit == "" {
		return r.run("mktree")
	}
	return r.run("rev-parse", "--verify", commit+"^{tree}")
}

// own copies into the store all that it takes to show or merge the difference between two trees. Git
// writes no object that the repository has already, and the person's git gc may remove that one.
func (r *repo) own(from, to string) ([]change, error) {
	changes, err := r.diff(from, to, "-t")
	if err != nil {
		return nil, err
	}
	entries := []entry{{folderMode, from}, {folderMode, to}}
	for _, c := range changes {
		entries = append(entries, c.from, c.to)
	}
	var missing strings.Builder
	for _, e := range entries {
		if e.exists() && e.mode != submoduleMode && !files.Exists(r.store("objects", e.id[:2], e.id[2:])) {
			missing.WriteString(e.id + "\n")
		}
	}
	changes = slices.DeleteFunc(changes, func(c change) bool { return c.from.mode == folderMode || c.to.mode == folderMode })
	if missing.Len() == 0 {
		return changes, nil
	}
	return changes, r.copyObjects(r.storeOnly(), missing.String())
}

// copyObjects copies the objects that are named, one a line. They arrive unpacked, so that own can
// tell by its name that an object is there.
func (r *repo) copyObjects(to git, names string, options ...string) error {
	prefix := filepath.Join(r.temp, "copy")
	name, err := r.line(names, slices.Concat([]string{"pack-objects", "--quiet", "--window=0"}, options, []string{prefix})...)
	if err != nil {
		return err
	}
	pack, err := os.Open(prefix + "-" + name + ".pack")
	if err != nil {
		return err
	}
	defer pack.Close()
	_, err = to.stream(pack, "unpack-objects", "-q")
	return err
}

// setEntries makes the changes in the index.
func (g git) setEntries(changes []change) error {
	var gone, records []string
	for _, c := range changes {
		if c.to.exists() {
			records = append(records, fmt.Sprintf("%s %s\t%s", c.to.mode, c.to.id, c.path))
		} else {
			gone = append(gone, fmt.Sprintf("0 %s\t%s", c.from.id, c.path))
		}
	}
	return g.feed(append(gone, records...), "update-index", "-z", "--index-info")
}

// edit returns the tree with the changes made.
func (r *repo) edit(tree string, changes []change) (string, error) {
	if len(changes) == 0 {
		return tree, nil
	}
	g := r.in(r.top, filepath.Join(r.temp, "edit"))
	if err := g.do("read-tree", tree); err != nil {
		return "", err
	}
	if err := g.setEntries(changes); err != nil {
		return "", err
	}
	return g.run("write-tree")
}

// A side is a tree to merge, with the name that it gets in conflict markers.
type side struct{ tree, name string }

const (
	teamSide = "the team"
	peerSide = "the Peer"
	leadSide = "the Lead"
)

// mergeTrees merges three ways. A text file that conflicts has markers in the result; any other stays as in ours.
func (r *repo) mergeTrees(base string, ours, theirs side) (tree string, conflicts []string, err error) {
	if base == ours.tree {
		return theirs.tree, nil, nil
	}
	if base == theirs.tree || ours.tree == theirs.tree {
		return ours.tree, nil, nil
	}
	parent, err := r.run("commit-tree", "-m", "base", base)
	if err != nil {
		return "", nil, err
	}
	args := []string{"merge-tree", "--write-tree", "-z", "--name-only", "--no-messages"}
	for _, s := range []side{ours, theirs} {
		commit, err := r.run("commit-tree", "-m", s.name, "-p", parent, s.tree)
		if err != nil {
			return "", nil, err
		}
		// Git labels a marker with the revision as it was typed.
		args = append(args, commit[:16]+"^{/"+s.name+"}")
	}
	g := r.git
	if r.setting("merge.lfs.driver") == "" {
		g = g.withConfig("merge.lfs.driver=false") // or git would put markers in a pointer
	}
	records, err := g.list(args...)
	if err != nil && (!saidNo(err) || len(records) == 0) {
		return "", nil, err
	}
	conflicts = records[1:]
	if err != nil && len(conflicts) == 0 {
		conflicts = []string{"."} // a folder that the two sides renamed differently
	}
	return records[0], conflicts, nil
}
