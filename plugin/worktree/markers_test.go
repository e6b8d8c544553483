package worktree

import (
	"testing"

	"maestro/runtime/slp"
)

func TestConflictMarkersSayWhoseSideIsWhich(t *testing.T) {
	f := setUp(t)
	j := f.add("api")
	snapshot := j.work(`edit a 1 peer; echo peer >place`)
	f.sh(f.project, `edit a 1 team; mkdir place; touch place/x`)
	briefing := j.rework()
	f.want(j.dir, "head -n 5 a; cat 'place~your work'", "<<<<<<< your work peer ======= team >>>>>>> the team's work peer")
	f.lists(briefing.Markers, "a")
	f.lists(briefing.Unmarked, "place~your work")
	for _, script := range []string{`cp a "$ROOT/marked"; grep -v '^<' "$ROOT/marked" >a`, `grep -v '^>' "$ROOT/marked" >a`} {
		_, err := j.try(script)
		f.refused(err, slp.ApplyConflict, "markers are left in: a")
	}

	f.apply("+" + snapshot.Commit)
	f.want(f.project, "head -n 5 a", "<<<<<<< the team's work team ======= peer >>>>>>> the Peer's work")
}

func TestTheLeadsConflictMarkersSayWhoseSideIsWhich(t *testing.T) {
	b := setUp(t).onBranch("cart")
	b.sh(b.dir, `edit a 1 lead`)
	b.gains(`edit a 1 other`)
	b.lists(b.take(1).Markers, "a")
	b.want(b.dir, "head -n 5 a", "<<<<<<< your work lead ======= other >>>>>>> the branch's new commits")
}
