// Demo takes a team from start to stop with the real maestro binary, in a throwaway home.
// It needs no Herdr, harness or API key: the seats are scripted.
package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"maestro/scripts/rig"
	"maestro/scripts/rig/model"
)

const teamID = rig.Team + "-greet"

func main() {
	if len(os.Args) != 2 {
		fmt.Fprintln(os.Stderr, "usage: demo <path of maestro>")
		os.Exit(2)
	}
	if err := rig.Run(demo); err != nil {
		fmt.Fprintln(os.Stderr, "demo:", err)
		os.Exit(1)
	}
}

func demo(t rig.T) {
	fmt.Println("Maestro is real here. The seats are scripted and Herdr is a stand-in, so no model is called.")
	fmt.Println("Everything happens in a throwaway home, which is removed at the end.")
	w := rig.New(t, rig.Options{Binary: os.Args[1], Script: rig.TaskTeam()})
	n, began := &narrator{w: w}, time.Now()

	project := w.Hub.In(w.Project)

	heading("You start a team from the Hub room, with a branch and a check")
	n.human(w.Hub, fmt.Sprintf("maestro team start %s %q --branch greet --check %q", w.Project, rig.TaskObjective, "sh greet.sh Ada"))

	heading("The team works from its notices (<) and types its commands ($)")
	n.followUntil("the team card to be accepted", func(team rig.TeamStatus) bool { return team.WorkCounts["DONE"] == 3 })

	heading("You tell the Team Supervisor to stop")
	n.human(w.Hub, fmt.Sprintf("./bin/herdr agent prompt %s %q", w.SeatOf(teamID, "team-supervisor").AgentName, rig.TaskStop))
	n.followUntil("the team to stop", func(team rig.TeamStatus) bool { return team.State == "STOPPED" })

	heading("The panes have gone. In the project, you read the report's summary")
	n.human(project, "maestro report "+teamID+` | sed '/^<details>$/,$d'`)

	heading("Your checkout is as it was, and the branch is ready for a pull request")
	n.human(project, "git status --short --branch")
	n.human(project, "git switch greet && git --no-pager log -1 --stat")
	n.human(project, "sh greet.sh Ada")
	fmt.Printf("\nFrom start to stop in %.1f s. For a real team: make install\n", time.Since(began).Seconds())
}

func heading(text string) { fmt.Printf("\n== %s\n\n", text) }

type narrator struct {
	w    *rig.World
	told int // entries of the model's log
}

// human runs a command and shows it with its output.
func (n *narrator) human(who rig.Caller, line string) {
	r := who.Sh(line + " 2>&1")
	if r.Exit != 0 {
		n.w.Fatalf("%v", r)
	}
	fmt.Print(strings.ReplaceAll("$ "+line+"\n"+r.Stdout, n.w.Home+string(filepath.Separator), "~/"))
}

func (n *narrator) followUntil(what string, done func(rig.TeamStatus) bool) {
	n.w.Wait(what, func() bool {
		finished := done(n.w.Status(teamID))
		for _, e := range n.w.Model.Log()[n.told:] {
			if e.Reply == nil {
				return false
			}
			n.told++
			tell(e)
		}
		return finished
	})
}

// tell shows what a seat was sent and what it did, leaving out how it got ready and what it read.
func tell(e model.Exchange) {
	for _, step := range e.New {
		if !strings.HasPrefix(step.Prompt, "slp team ") {
			for line := range strings.Lines(step.Prompt) {
				fmt.Printf("%-15s < %s\n", e.Seat, strings.TrimSpace(line))
			}
		}
	}
	if command := e.Reply.Command; command != "" && !strings.HasPrefix(command, "maestro status") {
		fmt.Printf("%-15s $ %s\n", e.Seat, strings.ReplaceAll(command, "\n", fmt.Sprintf("\n%18s", "")))
	}
}
