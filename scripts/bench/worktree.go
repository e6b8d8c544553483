package main

import (
	"fmt"
	"path/filepath"
	"strings"
	"syscall"
	"time"

	"maestro/scripts/rig"
)

// source names a project's file by its number.
func source(dir string, i int) string {
	return filepath.Join(dir, fmt.Sprintf("part%d/file%d.txt", i/100, i))
}

func (b *bench) worktree() {
	w, files := b.world(rig.Options{}), b.size(20_000, 500)
	for i := range files {
		w.Write(source(w.Project, i), strings.Repeat(fmt.Sprintln("A line of file", i), 50))
	}
	user := w.Hub.In(w.Project)
	b.must(other(user, "sh", "-c", "git add . && git -c gc.auto=0 -c maintenance.auto=false commit -qm Fill && git gc -q"))
	// Git reads again every file that is no older than its index, by whole seconds.
	settle := func() {
		syscall.Sync()
		time.Sleep(1100 * time.Millisecond)
	}
	settle()
	b.must(other(user, "git", "status"))
	t, watch := startTeam(w).busy(), b.stopwatch(socket)

	var id string
	var plain rig.Caller
	adds, peers := b.size(5, 1), 0
	interleave(adds, func() {
		settle()
		plain = user.In(filepath.Join(w.Home, fmt.Sprint("plain", len(watch.times["git add"]))))
		watch.time("git add", other(user, "git", "worktree", "add", "--quiet", "--detach", plain.Dir))
	}, func() {
		settle()
		peers++
		id = workID.FindString(watch.time("add", t.lead.Command("work", "add", objective, "--to", fmt.Sprint("tree", peers), "--worktree")))
		t.peer = w.Seat(fmt.Sprint("peer-tree", peers))
	})

	edits, returns := 0, b.size(15, 3)
	edit := func(dir string) {
		edits++
		w.Write(source(dir, edits), "Changed\n")
		w.Write(source(dir, files+edits), "New\n")
	}
	t.peer.Must("work", "take", id)
	occupy(t.peer)
	settle()
	interleave(1+returns, func() {
		edit(plain.Dir)
		watch.time("git status", other(plain, "git", "status"))
	}, func() {
		edit(t.peer.Dir)
		watch.time("return", t.peer.Command("work", "return", id, "Two files differ"))
		t.lead.Must("work", "note", id, "Once more", "--rework")
		t.peer.Must("work", "take", id)
	})
	if recorded := t.lead.JSON("status", id).Returns; len(recorded[len(recorded)-1].Changed) != 2*(1+returns) {
		w.Fatalf("the last return holds other changes than were made: %v", recorded[len(recorded)-1])
	}

	// Each accept merges two files into the project, beside a git status there.
	t.peer.Must("work", "return", id, "Done")
	t.lead.Must("work", "accept", id)
	settle()
	interleave(returns, func() {
		edit(w.Project)
		watch.time("git status in the project", other(user, "git", "status"))
	}, func() {
		id = workID.FindString(t.lead.Must("work", "add", objective, "--to", fmt.Sprint("tree", peers)))
		t.peer.Must("work", "take", id)
		edit(t.peer.Dir)
		t.peer.Must("work", "return", id, "Two files differ")
		settle()
		if out := watch.time("accept", t.lead.Command("work", "accept", id)); !strings.Contains(out, "merged into the team's folder (2)") {
			w.Fatalf("the accept merged something else: %s", out)
		}
	})

	// Each start on the branch is a new generation, with a new worktree.
	b.must(abandon(w, rig.Team))
	b.must(other(user, "sh", "-c", "git add . && git -c gc.auto=0 -c maintenance.auto=false commit -qm More"))
	interleave(adds, func() {
		settle()
		watch.time("start", w.Hub.Command("team", "start", w.Project, objective))
		b.must(abandon(w, rig.Team))
	}, func() {
		settle()
		watch.time("start on a branch", w.Hub.Command("team", "start", w.Project, objective, "--branch", "cart"))
		b.must(abandon(w, rig.Team+"-cart"))
	})

	ours, theirs := watch.times["return"], watch.times["git status"]
	b.table("A repository of %d files, %d adds and %d returns. Before each return or `git status`, one file is changed and one is made.", files, adds, returns)
	b.ratio("work add --worktree, beside git worktree add", watch.median("add"), watch.median("git add"), 1.5)
	b.ratio("what --branch adds to a start, beside git worktree add", watch.median("start on a branch")-watch.median("start"), watch.median("git add"), 1.5)
	b.ratio("work return, beside git status", percentile(ours[1:], 50), percentile(theirs[1:], 50), 3)
	b.ratio("work accept, beside git status", watch.median("accept"), watch.median("git status in the project"), 5)
	b.ratio("the first return after the checkout, beside the first git status", ours[0], theirs[0], 0)
}
