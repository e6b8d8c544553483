package worktree

import (
	"slices"
	"strconv"
	"strings"

	"maestro/plugin/git"
)

// A hunk replaces the lines from start up to end, counted from zero.
type hunk struct {
	start, end int
	lines      []string
}

// hunks returns git's diff between two text files. target holds the lines of the second.
func (r *repo) hunks(from, to git.Entry, target []string) ([]hunk, error) {
	out, err := r.Run("diff", "--no-ext-diff", "--no-textconv", "--no-color", "--text", "--unified=0", "--inter-hunk-context=0", from.ID, to.ID)
	if err != nil {
		return nil, err
	}
	var hunks []hunk
	for line := range strings.Lines(out) {
		if strings.HasPrefix(line, "@@ ") {
			fields := strings.Fields(line)
			start, end := parseRange(fields[1])
			first, last := parseRange(fields[2])
			hunks = append(hunks, hunk{start, end, target[first:last]})
		}
	}
	return hunks, nil
}

// parseRange reads one side of a hunk's header, such as "-3,2" or "+7".
func parseRange(text string) (start, end int) {
	first, length, found := strings.Cut(text[1:], ",")
	start, _ = strconv.Atoi(first)
	count := 1
	if found {
		count, _ = strconv.Atoi(length)
	}
	if count > 0 {
		start--
	}
	return start, start + count
}

// putBack makes the Peer's edits to a text. Each of undos would take back one loose change of that text.
// Where an edit does the same, stays is asked whether the loose change remains.
func putBack(text []string, undos, edits []hunk, stays func(added, removed []string) bool) []string {
	var result []string
	done := 0
	for _, edit := range edits {
		lines := edit.lines
		for _, undo := range undos {
			if undo.start < edit.start || undo.end > edit.end {
				continue
			}
			added := text[undo.start:undo.end]
			at := indexOf(lines, undo.lines)
			if len(undo.lines) == 0 {
				// Added lines are undone if nothing like them is left. Otherwise the Peer has worked on them.
				if slices.ContainsFunc(added, func(line string) bool { return resembles(line, edit.lines) }) {
					continue
				}
				at = min(undo.start-edit.start, len(lines))
			}
			if at >= 0 && stays(added, undo.lines) {
				lines = slices.Concat(lines[:at], added, lines[at+len(undo.lines):])
			}
		}
		result = append(result, text[done:edit.start]...)
		result = append(result, lines...)
		done = edit.end
	}
	result = append(result, text[done:]...)
	for i := range len(result) - 1 {
		if !strings.HasSuffix(result[i], "\n") { // it was a last line
			result[i] += "\n"
		}
	}
	return result
}

func indexOf(lines, run []string) int {
	for i := 0; i+len(run) <= len(lines); i++ {
		if slices.Equal(lines[i:i+len(run)], run) {
			return i
		}
	}
	return -1
}

// resembles reports whether one of the others begins and ends with two thirds of the line.
func resembles(line string, others []string) bool {
	line = strings.TrimSpace(line)
	return line != "" && slices.ContainsFunc(others, func(other string) bool {
		other = strings.TrimSpace(other)
		shorter := min(len(line), len(other))
		front, back := 0, 0
		for front < shorter && line[front] == other[front] {
			front++
		}
		for front+back < shorter && line[len(line)-1-back] == other[len(other)-1-back] {
			back++
		}
		return 3*(front+back) >= 2*len(line)
	})
}
