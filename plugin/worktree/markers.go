package worktree

import (
	"bufio"
	"errors"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"maestro/plugin/git"
	"maestro/runtime/slp"
)

// This file labels conflict markers, and finds those that a seat has left in.

// The labels of the sides of a merge.
const (
	yourSide   = "your work"
	teamSide   = "the team's work"
	peerSide   = "the Peer's work"
	branchSide = "the branch's new commits"
)

// A side is a tree to merge, with the label that it gets in conflict markers.
type side struct{ tree, name string }

// labelPlainly leaves only the sides' names in a merge that is to be written out with its conflicts. Git labels
// a marker, and a file that it moves out of a folder's way, with the whole revision that mergeTrees gave it.
func (r *repo) labelPlainly(ours, merged string, conflicts []string) (tree string, renamed []string, err error) {
	if len(conflicts) == 0 {
		return merged, nil, nil
	}
	revision := regexp.MustCompile(`[0-9a-f]{16}\^\{[/_]([A-Za-z' ]+)\}`)
	for _, path := range conflicts {
		renamed = append(renamed, revision.ReplaceAllString(path, "$1"))
	}
	changes, err := r.Diff(ours, merged)
	if err != nil {
		return "", nil, err
	}
	var edits []git.Change
	for _, c := range changes {
		at := slices.Index(conflicts, c.Path)
		if at < 0 || !c.To.Exists() {
			continue
		}
		plain := c.To
		if plain.Regular() {
			plain.ID, err = r.replaceInBlob(plain.ID, revision)
			if err != nil {
				return "", nil, err
			}
		}
		edits = append(edits, git.Change{Path: c.Path, From: c.To}, git.Change{Path: renamed[at], To: plain})
	}
	tree, err = r.edit(merged, edits)
	return tree, renamed, err
}

// replaceInBlob returns the blob with each match replaced by its first group.
func (r *repo) replaceInBlob(id string, pattern *regexp.Regexp) (string, error) {
	text, err := r.Pipe("", "cat-file", "blob", id)
	if err != nil {
		return "", err
	}
	return r.WriteBlob(pattern.ReplaceAllString(text, "$1"))
}

func refuseMarkers(item slp.WorkID, marked []string) error {
	if len(marked) == 0 {
		return nil
	}
	return slp.Errorf(slp.ApplyConflict, "%s was not returned, since conflict markers are left in: %s", item, slp.FileList(marked)).
		Hintf("resolve each, keeping what both sides meant, and return again")
}

// withMarkers returns those of the paths that hold a conflict marker from a take.
func withMarkers(dir string, paths []string) (marked []string) {
	for _, path := range paths {
		if hasMarkers(filepath.Join(dir, path)) {
			marked = append(marked, path)
		}
	}
	return marked
}

func hasMarkers(path string) bool {
	if info, err := os.Lstat(path); err != nil || !info.Mode().IsRegular() {
		return false
	}
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer file.Close()
	for lines := bufio.NewReader(file); ; {
		start, err := lines.ReadSlice('\n')
		if isMarker(string(start)) {
			return true
		}
		if err != nil && !errors.Is(err, bufio.ErrBufferFull) {
			return false
		}
	}
}

// isMarker reports whether a line opens or closes a conflict from a take. A project may set the markers' length.
func isMarker(line string) bool {
	signs, label, _ := strings.Cut(line, " ")
	if strings.HasPrefix(signs, "<<<") {
		return strings.HasPrefix(label, yourSide)
	}
	return strings.HasPrefix(signs, ">>>") && (strings.HasPrefix(label, teamSide) || strings.HasPrefix(label, branchSide))
}
