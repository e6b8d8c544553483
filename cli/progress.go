package cli

import (
	"fmt"
	"os"
	"slices"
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
	// asks is set if the command waits for the person to answer a dialog. Otherwise its error names that.
	asks bool

	mutex  sync.Mutex
	states map[slp.Actor]slp.SeatState
	line   string
	// named has the seats whose need has been told, and quoted the dialogs that have been shown.
	named  map[slp.Actor]bool
	quoted map[string]bool
}

func startProgress(doing string, team api.TeamView, asks bool) *progress {
	p := &progress{
		title: doing + " " + show.TeamName(team), live: capable(os.Stderr), asks: asks,
		ended: make(chan struct{}), states: map[slp.Actor]slp.SeatState{}, named: map[slp.Actor]bool{}, quoted: map[string]bool{},
	}
	for _, role := range team.Roles {
		p.states[role.Name] = role.State
	}
	if p.live {
		go p.spin()
	} else {
		fmt.Fprintln(os.Stderr, p.title)
	}
	p.update(team)
	return p
}

func (p *progress) update(team api.TeamView) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	var states []string
	for _, role := range team.Roles {
		state := seatProgress(team, role)
		states = append(states, string(role.Name)+" "+state)
		if role.State == slp.NeedsHuman {
			p.ask(team, role)
		} else if p.states[role.Name] != role.State && !p.live {
			fmt.Fprintf(os.Stderr, "%s: %s\n", role.Name, state)
		}
		p.named[role.Name] = p.named[role.Name] && role.State == slp.NeedsHuman
		p.states[role.Name] = role.State
	}
	p.line = p.title + ": " + strings.Join(states, ", ")
}

// ask sends the person to a seat's pane. Seats that have the same question share one picture of it.
func (p *progress) ask(team api.TeamView, role api.RoleView) {
	at := slices.IndexFunc(team.NeedsHuman, func(need slp.Need) bool { return need.Seat == role.Name })
	if !p.asks || at < 0 || p.named[role.Name] {
		return
	}
	need := team.NeedsHuman[at]
	p.named[role.Name] = true
	p.clear()
	fmt.Fprintf(os.Stderr, "%s %s. Answer in pane %s (tab %[1]s of the workspace %[4]s).\n", role.Name, need.Reason, need.PaneID, show.TeamName(team))
	dialog := role.Harness + " " + need.Reason
	if !p.quoted[dialog] && len(need.LastLines) > 0 {
		p.quoted[dialog] = true
		fmt.Fprint(os.Stderr, show.Quoted(need.LastLines, "  "))
	}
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
