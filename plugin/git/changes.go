package git

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"maestro/runtime/slp"
)

// An Entry is what a tree holds at a path. The zero entry is no file.
type Entry struct{ Mode, ID string }

const (
	SubmoduleMode = "160000"
	FolderMode    = "040000"
)

func (e Entry) Exists() bool { return e != Entry{} }

func (e Entry) Regular() bool { return strings.HasPrefix(e.Mode, "100") }

// A Change is one path's difference between two trees.
type Change struct {
	Path     string
	From, To Entry
}

func (c Change) Submodule() bool { return c.From.Mode == SubmoduleMode || c.To.Mode == SubmoduleMode }

func PathsOf(changes []Change) []string {
	paths := make([]string, len(changes))
	for i, c := range changes {
		paths[i] = c.Path
	}
	return paths
}

func ByPath(changes []Change) map[string]Change {
	found := make(map[string]Change, len(changes))
	for _, c := range changes {
		found[c.Path] = c
	}
	return found
}

// Diff returns the changes between two trees or commits.
func (g Runner) Diff(from, to string, options ...string) ([]Change, error) {
	if from == to {
		return nil, nil
	}
	return g.Changes(slices.Concat([]string{"diff-tree", "-z", "-r", "--ignore-submodules=none"}, options, []string{from, to})...)
}

// Changes runs a command that prints git's raw diff format.
func (g Runner) Changes(args ...string) ([]Change, error) {
	records, err := g.List(args...)
	if err != nil {
		return nil, err
	}
	var changes []Change
	for pair := range slices.Chunk(records, 2) {
		fields := strings.Fields(pair[0][1:])
		c := Change{pair[1], Entry{fields[0], fields[2]}, Entry{fields[1], fields[3]}}
		if c.From.Mode == "000000" {
			c.From = Entry{}
		}
		if c.To.Mode == "000000" {
			c.To = Entry{}
		}
		changes = append(changes, c)
	}
	return changes, nil
}

// WriteBlob stores the text as it is, with no filter, and returns its id.
func (g Runner) WriteBlob(text string) (string, error) {
	return g.Line(text, "hash-object", "-w", "--no-filters", "--stdin")
}

// SetEntries makes the changes in the index.
func (g Runner) SetEntries(changes []Change) error {
	var gone, records []string
	for _, c := range changes {
		if c.To.Exists() {
			records = append(records, fmt.Sprintf("%s %s\t%s", c.To.Mode, c.To.ID, c.Path))
		} else {
			gone = append(gone, fmt.Sprintf("0 %s\t%s", c.From.ID, c.Path))
		}
	}
	return g.Feed(append(gone, records...), "update-index", "-z", "--index-info")
}

// CountLines counts the changes to each text file, and names the others.
func (g Runner) CountLines(from, to string) (counts map[string]slp.Lines, binary []string, err error) {
	records, err := g.List("diff-tree", "-z", "-r", "--numstat", from, to)
	counts = map[string]slp.Lines{}
	for _, record := range records {
		fields := strings.SplitN(record, "\t", 3)
		if added, err := strconv.Atoi(fields[0]); err == nil {
			removed, _ := strconv.Atoi(fields[1])
			counts[fields[2]] = slp.Lines{Added: added, Removed: removed}
		} else {
			binary = append(binary, fields[2])
		}
	}
	return counts, binary, err
}
