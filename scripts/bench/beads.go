package main

import (
	"fmt"
	"regexp"
	"strings"

	"maestro/scripts/rig"
)

var issueID = regexp.MustCompile(`\btill-\w+`)

func (b *bench) beads() {
	const version, faster = "1.3.0", 30
	if !onPath("bd") {
		b.lacks("`bd`, of Beads " + version + ", on PATH")
		return
	}
	t := startTeam(b.world(rig.Options{})).busy()
	user := t.Hub.In(t.NewProject("beads")).With("BD_DISABLE_METRICS=1", "BD_DISABLE_EVENT_FLUSH=1", "DO_NOT_TRACK=1")
	found := strings.TrimSpace(b.must(other(user, "bd", "version")).output)
	b.must(other(user, "bd", "init", "--prefix", "till", "--quiet", "--non-interactive", "--skip-hooks", "--skip-agents"))

	theirs, rounds := b.stopwatch(socket), b.size(11, 2)
	sides := []func(){func() {
		id := issueID.FindString(theirs.time("create", other(user, "bd", "create", objective, "--silent")))
		theirs.time("update --claim", other(user, "bd", "update", id, "--claim"))
		theirs.time("comments add", other(user, "bd", "comments", "add", id, "Half of them are counted"))
		theirs.time("show", other(user, "bd", "show", id))
		theirs.time("close", other(user, "bd", "close", id))
	}}
	var watches []*stopwatch
	for _, c := range carriers() {
		ours := b.stopwatch(c)
		watches, sides = append(watches, ours), append(sides, func() { t.round(ours.time) })
	}
	interleave(rounds, sides...)

	for _, ours := range watches {
		b.table("Over %s, %d times each, beside `%s` with its default store and its metrics off.", ours.carrier, rounds, found)
		if !strings.Contains(found, " "+version+" ") {
			b.excuse = "not Beads " + version
		}
		for _, pair := range [][2]string{
			{"work add", "create"}, {"work take", "update --claim"}, {"work note", "comments add"}, {"decide", "comments add"},
			{"work return", "close"}, {"work accept", "close"}, {"status w2", "show"},
		} {
			measured, beside := ours.median(pair[0]), theirs.median(pair[1])
			ratio := float64(beside) / float64(measured)
			b.row(pair[0]+", beside bd "+pair[1], ms(measured), ms(beside), number(ratio), fmt.Sprint("at least ", faster, " times faster"), ratio >= faster)
		}
	}
}
