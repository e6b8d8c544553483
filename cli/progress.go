package cli

import (
	"fmt"
	"os"
	"strings"
	"sync"
	"time"

	"golang.org/x/term"

	"maestro/runtime/api"
	"maestro/runtime/show"
	"maestro/runtime/slp"
)

// A progress shows a start or stop on standard error: as one live line on a terminal, and
// otherwise as a plain line for each change.
type progress struct {
	title string
	live  bool
	ended chan struct{}

	mutex  sync.Mutex
	states map[slp.Actor]slp.SeatState
	line   string
}

func startProgress(doing string, team api.TeamView) *progress {
	p := &progress{
		title: doing + " " + show.TeamName(team), live: capable(os.Stderr),
		ended: make(chan struct{}), states: map[slp.Actor]slp.SeatState{},
	}
	for _, role := range team.Roles {
		p.states[role.Name] = role.State
	}
	p.update(team)
	if p.live {
		go p.spin()
	} else {
		fmt.Fprintln(os.Stderr, p.title)
	}
	return p
}

func (p *progress) update(team api.TeamView) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	var states []string
	for _, role := range team.Roles {
		state := seatProgress(team, role)
		states = append(states, string(role.Name)+" "+state)
		if p.states[role.Name] != role.State && !p.live {
			fmt.Fprintf(os.Stderr, "%s: %s\n", role.Name, state)
		}
		for _, need := range team.NeedsHuman {
			if need.Seat == role.Name && role.State == slp.NeedsHuman && p.states[role.Name] != role.State {
				p.clear()
				fmt.Fprintf(os.Stderr, "%s %s. Answer it in pane %s (tab %[1]s of the workspace %[4]s), and the team goes on:\n%s",
					need.Seat, need.Reason, need.PaneID, show.TeamName(team), show.Quoted(need.LastLines, "  "))
			}
		}
		p.states[role.Name] = role.State
	}
	p.line = p.title + ": " + strings.Join(states, ", ")
}

func seatProgress(team api.TeamView, role api.RoleView) string {
	switch {
	case role.SettingUp && !team.Stopping:
		return "runs setup in pane " + string(role.PaneID)
	case !team.Stopping && team.State != api.Stopped:
		return string(role.State)
	case role.State == slp.Gone:
		return "closed"
	}
	return "closing"
}

func (p *progress) spin() {
	frames := []rune("⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏")
	for frame := 0; ; frame++ {
		width, _, _ := term.GetSize(int(os.Stderr.Fd()))
		p.mutex.Lock()
		if p.line != "" {
			p.clear()
			fmt.Fprintf(os.Stderr, "%c %s", frames[frame%len(frames)], slp.Shorten(p.line, max(width, 40)-3))
		}
		p.mutex.Unlock()
		select {
		case <-p.ended:
			return
		case <-time.After(100 * time.Millisecond):
		}
	}
}

func (p *progress) clear() {
	if p.live {
		fmt.Fprint(os.Stderr, "\r\x1b[K")
	}
}

func (p *progress) end() {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	close(p.ended)
	p.line = ""
	p.clear()
}
