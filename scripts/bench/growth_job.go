package main

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"time"

	"maestro/scripts/rig"
)

// The usual size of a job on a branch.
const (
	usualFiles   = 1000
	usualChanged = 10
	usualOutput  = 100_000 // bytes that the check prints
	usualPeers   = 3
)

const (
	jobBranch = "cart"
	jobTeam   = rig.Team + "-" + jobBranch
)

var diffCommand = regexp.MustCompile(`slp diff \w+`)

// A job is a project whose team on a branch does scale times the usual work.
type job struct {
	*rig.World
	*stopwatch
	scale, edits     int
	lead, supervisor rig.Agent
}

func (b *bench) jobGrowth() {
	usual := b.job(1)
	tenfold := b.job(10)
	interleave(b.size(5, 1), usual.generation, tenfold.generation)

	b.table("The same for a job on a branch. The usual one has %d files, of which a Peer changes %d, a check that prints %d bytes, and %d more Peers.",
		usualFiles, usualChanged, usualOutput, usualPeers)
	for _, name := range usual.names {
		b.ratio(name, tenfold.median(name), usual.median(name), 10)
	}
}

func (b *bench) job(scale int) *job {
	j := &job{World: b.world(rig.Options{}), stopwatch: b.stopwatch(socket), scale: scale}
	j.WriteConfig(j.Config + fmt.Sprintf("notify: cat >>~/told\nprojects:\n  ~/code/shop:\n    setup: mkdir deps\n    check: yes | head -c %d\n", usualOutput*scale))
	for i := range usualFiles * scale {
		j.Write(source(j.Project, i), strings.Repeat(fmt.Sprintln("A line of file", i), 50))
	}
	b.must(other(j.Hub.In(j.Project), "sh", "-c",
		"git config user.name Owner && git config user.email owner@localhost && git add . && git -c gc.auto=0 -c maintenance.auto=false commit -qm Fill && git gc -q"))
	return j
}

// generation takes a team from its start to its stop.
func (j *job) generation() {
	syscall.Sync()
	j.time("team start --branch, with a setup", j.Hub.Command("team", "start", j.Project, objective, "--branch", jobBranch))
	j.lead = j.SeatOf(jobTeam, "lead")
	j.supervisor = j.SeatOf(jobTeam, "team-supervisor")
	card := workID.FindString(j.lead.Must("status"))
	j.lead.Must("work", "take", card)
	occupy(j.lead)
	occupy(j.supervisor)

	j.peerWork()
	j.ask(card)
	j.time("the Lead's return, with the check", j.lead.Command("work", "return", card, "Counted"))
	j.time("work accept, which commits", j.supervisor.Command("work", "accept", card))
	j.time("report, with the diffstat", j.Hub.Command("report", jobTeam))

	for i := range usualPeers * j.scale {
		openPeer(j.lead, fmt.Sprint("extra", i))
	}
	j.Wait("the Peers to be ready", func() bool {
		ready := 0
		for _, role := range j.Status(jobTeam).Roles {
			if role.State == "ready" {
				ready++
			}
		}
		return ready == 3+usualPeers*j.scale
	})
	j.time("team stop --pause", j.Hub.Command("team", "stop", jobTeam, "--pause"))
	j.time("team start, which resumes", j.Hub.Command("team", "start", j.Project, "--branch", jobBranch))
	j.time("team stop", j.Hub.Command("team", "stop", jobTeam))
}

// peerWork takes one item through a worktree, with a conflict on the way.
func (j *job) peerWork() {
	id := workID.FindString(j.time("work add --worktree", j.lead.Command("work", "add", objective, "--to", "tree", "--worktree")))
	peer := j.SeatOf(jobTeam, "peer-tree")
	j.time("its take", peer.Command("work", "take", id))
	occupy(peer)
	j.edit(peer.Dir)
	j.time("its return, with the check", peer.Command("work", "return", id, "Changed"))
	status := j.time("status of that item", j.lead.Command("status", id))
	j.time("slp diff", j.lead.Command(strings.Fields(diffCommand.FindString(status))...))

	j.edit(j.lead.Dir)
	j.lead.Refused("APPLY_CONFLICT", "work", "accept", id)
	j.lead.Must("work", "note", id, "Resolve the conflicts", "--rework")
	j.time("a rework's take, with every change in conflict", peer.Command("work", "take", id))
	j.edit(peer.Dir)
	peer.Must("work", "return", id, "Resolved")
	j.time("work accept, which merges", j.lead.Command("work", "accept", id))
}

// edit adds the same files' last line anew.
func (j *job) edit(dir string) {
	j.edits++
	for i := range usualChanged * j.scale {
		j.Write(source(dir, i), strings.Repeat(fmt.Sprintln("A line of file", i), 50)+fmt.Sprintln("Edit", j.edits))
	}
}

// ask times a question until the notify command has it, and has it answered.
func (j *job) ask(card string) {
	question := fmt.Sprint("Which coins, after edit ", j.edits, "?")
	began := time.Now()
	j.supervisor.Must("work", "note", card, question, "--blocked")
	for {
		told, _ := os.ReadFile(filepath.Join(j.Home, "told"))
		if strings.Contains(string(told), question) {
			break
		}
		if time.Since(began) > patience {
			j.Fatalf("the notify command was not told of the question")
		}
		time.Sleep(time.Millisecond)
	}
	j.add("a question, until notify has it", time.Since(began))
	j.time("its answer", j.Hub.Command("work", "note", jobTeam+":"+card, "All of them"))
	j.supervisor.Must("status", card)
	j.lead.Must("status", card)
}
