package show

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"maestro/runtime/api"
	"maestro/runtime/slp"
)

// commit says what accepting a Lead's item did to the branch.
func (p *Page) commit(m *slp.Merge) {
	if len(m.Changed) == 0 {
		p.Printf("nothing new to commit; %s is at %.12s\n", Indented(m.Branch), m.Commit)
		return
	}
	p.field(fmt.Sprintf("committed to %s as %.12s (%d)", slp.Inert(m.Branch), m.Commit, len(m.Changed)), slp.FileList(m.Changed))
}

// branchLines are a summary's two lines on the branch and its diffstat.
func (p *Page) branchLines(report api.Report) {
	stat := report.Diffstat
	name := span(string(report.Team.Branch))
	if stat == nil {
		p.Printf("- Branch: %s, which is no longer in the repository\n", name)
		return
	}
	if stat.Commits == 0 {
		p.Printf("- Branch: %s at `%.12s`. Nothing is committed until the Lead's work is accepted\n", name, stat.Tip)
		return
	}
	p.Printf("- Branch: %s at `%.12s`, %s after `%.12s`", name, stat.Tip, Count(stat.Commits, "commit"), stat.Base)
	if report.Team.Check != "" && !isChecked(report, stat.Tip) {
		p.Printf("; **it holds changes that the check has not seen**")
	}
	p.Printf("\n- Diffstat: %s\n", diffstat(stat.Files))
}

// isChecked reports whether the commit holds just the files of an accepted return.
func isChecked(report api.Report, commit string) bool {
	return slices.ContainsFunc(report.Work, func(record api.ItemRecord) bool {
		done := record.Acceptance
		return done != nil && done.Merge != nil && done.Merge.Commit == commit && !done.Merge.Unchecked
	})
}

// diffstat gives the totals, and the files that changed most.
func diffstat(files map[string]slp.Lines) string {
	const listed = 5
	var total slp.Lines
	for _, lines := range files {
		total.Added += lines.Added
		total.Removed += lines.Removed
	}
	text := fmt.Sprintf("%s, +%d -%d", Count(len(files), "file"), total.Added, total.Removed)
	paths := slices.Sorted(maps.Keys(files))
	slices.SortStableFunc(paths, func(a, b string) int {
		return cmp.Compare(files[b].Added+files[b].Removed, files[a].Added+files[a].Removed)
	})
	largest := slp.FirstFew(paths, listed, func(path string) string {
		return fmt.Sprintf("%s +%d -%d", span(path), files[path].Added, files[path].Removed)
	})
	if len(largest) == 0 {
		return text
	}
	return text + ": " + strings.Join(largest, ", ")
}
