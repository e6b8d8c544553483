package worktree

import (
	"errors"
	"os"
	"slices"
	"strings"
)

// besideSuffix ends the name of a Peer's version of a file whose conflict cannot be shown with markers.
const besideSuffix = ".returned"

// errMarked says that a forced apply has already put this return's markers in the file.
var errMarked = errors.New("the file has conflict markers")

// merge returns what the project's file becomes, given its versions from the base to the return.
// After a conflict that is the text with markers, or the project's file as it is.
func (s scratch) merge(ours entry, versions []entry) (merged entry, clean bool, err error) {
	base, theirs := versions[0], last(versions)
	merged = theirs
	if ours.regular() && theirs.regular() && !slices.ContainsFunc(versions, func(v entry) bool { return v.regular() && v.mode != theirs.mode }) {
		merged.mode = ours.mode // only the project can have changed it
	}
	if slices.ContainsFunc(versions, func(v entry) bool { return v.id == ours.id && v.regular() == ours.regular() }) {
		return merged, true, nil
	}
	if !ours.regular() || !theirs.regular() {
		return ours, theirs == base, nil
	}
	if !slices.ContainsFunc(versions, func(v entry) bool { return v.id != base.id }) {
		return entry{merged.mode, ours.id}, true, nil
	}
	var texts []string
	for _, e := range append([]entry{ours}, versions...) {
		var text string
		if e.regular() {
			if text, err = s.pipe("", "cat-file", "blob", e.id); err != nil {
				return ours, false, err
			}
		}
		if strings.Contains(text, "\x00") {
			return ours, theirs == base, nil
		}
		texts = append(texts, text)
	}
	label := "return " + theirs.id[:8]
	if strings.Contains(texts[0], "\n>>>>>>> "+label) {
		return ours, false, errMarked
	}
	text, clean, err := s.mergeReworked(texts[0], texts[1:], label)
	if err != nil {
		return ours, false, err
	}
	id, err := s.pipe(text, "hash-object", "-w", "--no-filters", "--stdin")
	return entry{merged.mode, strings.TrimSpace(id)}, clean, err
}

func (e entry) regular() bool { return strings.HasPrefix(e.mode, "100") }

// mergeReworked merges the last version into ours. Nothing records whether an earlier one was applied, and the
// Lead may have reverted it since, so the text decides: what changed since the version nearest to ours comes in
// first, which takes back what a rework undid. The merge from the base then adds the rest and finds the conflicts.
func (s scratch) mergeReworked(ours string, versions []string, label string) (text string, clean bool, err error) {
	base, theirs := versions[0], last(versions)
	nearest := slices.MinFunc(versions, func(a, b string) int { return distance(ours, a) - distance(ours, b) })
	switch {
	case base == "" && keepsLines(ours, nearest):
		base = nearest // a new file that was applied and then added to
	case nearest != base:
		if ours, _, err = s.mergeText(ours, nearest, theirs, "--ours"); err != nil {
			return "", false, err
		}
	}
	return s.mergeText(ours, base, theirs, "-L", "project", "-L", "base", "-L", label)
}

func (s scratch) mergeText(ours, base, theirs string, options ...string) (text string, clean bool, err error) {
	files := []string{s.file("ours"), s.file("base"), s.file("theirs")}
	for i, text := range []string{ours, base, theirs} {
		if err := os.WriteFile(files[i], []byte(text), 0o600); err != nil {
			return "", false, err
		}
	}
	text, err = s.pipe("", slices.Concat([]string{"merge-file", "--stdout"}, options, files)...)
	if conflicts := exitCode(err); conflicts > 0 && conflicts < 128 {
		return text, false, nil
	}
	return text, err == nil, err
}

// distance counts the pairs of neighbouring lines that only one text has, so a moved line counts too.
func distance(a, b string) (total int) {
	pairs := map[[2]string]int{}
	for i, text := range []string{a, b} {
		previous := ""
		for line := range strings.Lines(text) {
			pairs[[2]string{previous, line}] += 1 - 2*i
			previous = line
		}
	}
	for _, n := range pairs {
		total += max(n, -n)
	}
	return total
}

// keepsLines reports whether text has every line of part, in order.
func keepsLines(text, part string) bool {
	for line := range strings.Lines(text) {
		part = strings.TrimPrefix(part, line)
	}
	return part == ""
}
