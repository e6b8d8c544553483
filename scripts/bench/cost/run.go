package cost

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"maestro/scripts/rig"
	"maestro/scripts/rig/model"
)

// quiet is how long nobody must have asked the model before the team counts as resting.
const quiet = 2500 * time.Millisecond

// A run plays the model for every agent of one job.
type run struct {
	Job
	world *rig.World
	// play decides an agent's next move, and leadRests says whether its harness has ended the turn.
	play      func(*agent, *model.Request) (move, error)
	leadRests func() bool

	mu      sync.Mutex
	agents  map[string]*agent // by conversation
	ledger  Ledger
	handled int       // how many chores the lead has dealt with
	busyAt  time.Time // of the latest request or reply
	told    bool      // the human has the outcome
	failure error
}

// An agent is what one conversation's model remembers.
type agent struct {
	name string
	part *Part  // a worker's
	seen string // all that it was sent, as words
	done map[chore]bool

	hint     string   // on Maestro: the latest instruction
	checking []string // the items or parts whose check has just run
	resting  bool     // its last reply ended the turn
}

// A move is a reply, with its place in the job.
type move struct {
	model.Reply
	kind     string
	commands []string // on Maestro: what the reply is made from
	after    chore    // held back until it is this chore's turn
	handles  int      // how many chores the lead deals with by it
}

func words(text string) string { return strings.Join(strings.Fields(text), " ") }

func (a *agent) hasRead(text string) bool { return text != "" && strings.Contains(a.seen, words(text)) }

// due returns a worker's next chore, and counts it as done.
func (a *agent) due() (chore, bool) {
	wanted := map[string]bool{
		"ask":   a.part.Question != "",
		"build": a.part.Question == "" || a.hasRead(a.part.Answer),
		"fix":   a.hasRead(a.part.Rework),
	}
	for _, kind := range []string{"ask", "build", "fix"} {
		next := chore{kind, a.part.Name}
		if wanted[kind] && !a.done[next] {
			a.done[next] = true
			return next, true
		}
	}
	return chore{}, false
}

func newRun(w *rig.World, job Job) *run {
	for name, script := range job.scripts() {
		w.Check(os.Chmod(w.Write(filepath.Join(w.Project, name), script), 0o700))
	}
	r := &run{Job: job, world: w, agents: map[string]*agent{}, busyAt: time.Now()}
	w.Use(r.reply)
	return r
}

func (r *run) reply(request *model.Request) model.Reply {
	next := r.decide(request)
	// Real work takes minutes, so news reaches a resting lead one piece at a time.
	for next.after != (chore{}) && !r.hasTurn(next.after) {
		select {
		case <-request.Done:
			return model.Reply{}
		case <-time.After(200 * time.Millisecond):
		}
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	r.busyAt = time.Now()
	return next.Reply
}

func (r *run) decide(request *model.Request) move {
	r.mu.Lock()
	defer r.mu.Unlock()
	a := r.agents[request.Session]
	if a == nil {
		a = &agent{done: map[chore]bool{}}
		r.agents[request.Session] = a
	}
	a.seen += " " + words(request.Fresh)
	next, err := r.play(a, request)
	if err != nil && r.failure == nil {
		r.failure = fmt.Errorf("%s %w, after:\n%s", a.name, err, tail(request.Fresh, 1500))
	}
	a.resting = next.Command == "" && next.Calls == nil
	if a.resting && next.Text == "" {
		next.Text = "Waiting."
	}
	r.handled += next.handles
	r.busyAt = time.Now()
	r.told = r.told || next.kind == "tell"
	r.ledger = append(r.ledger, entry{agent: a, move: next, request: request})
	return next
}

// recognise gives a worker the part whose brief it has read.
func (r *run) recognise(a *agent) {
	for i, part := range r.Parts {
		if a.hasRead(part.Brief) {
			a.name, a.part = part.Name, &r.Parts[i]
		}
	}
}

func (r *run) hasTurn(c chore) bool {
	r.mu.Lock()
	due := r.handled >= slices.Index(r.chores(), c) && time.Since(r.busyAt) > quiet
	r.mu.Unlock()
	return due && r.leadRests()
}

// finish waits for the job's end, and makes sure that it was done as it is defined.
func (r *run) finish() Ledger {
	w := r.world
	for {
		r.mu.Lock()
		idle, told, failure, ledger := time.Since(r.busyAt), r.told, r.failure, r.ledger
		r.mu.Unlock()
		switch {
		case failure != nil:
			w.Fatalf("%s\n%v", ledger.Listing(), failure)
		case idle > w.Patience:
			w.Fatalf("%s\nthe job has come to a halt", ledger.Listing())
		case told && idle > 2*quiet:
			checked := w.Hub.In(w.Project).Sh(r.checkAll())
			if checked.Exit != 0 {
				w.Fatalf("%s\n%v", ledger.Listing(), checked)
			}
			return ledger
		}
		time.Sleep(200 * time.Millisecond)
	}
}

// A Stage builds a world, with the Herdr and the binary that the caller wants.
type Stage func(rig.Options) *rig.World

// options has the real harnesses, and a user of Claude Code who has allowed the job's two commands.
func options(denied []string) rig.Options {
	settings, _ := json.Marshal(map[string]any{
		"permissions": map[string]any{
			"defaultMode": "manual", "allow": []string{"Bash(./make *)", "Bash(./check *)"}, "deny": append([]string{}, denied...),
		},
		"promptSuggestionEnabled": false,
		"disableBundledSkills":    len(denied) > 0,
	})
	return rig.Options{
		RealHarnesses: true,
		Harnesses:     []string{"claude", "codex", "pi"},
		Shell:         "bash",
		Files:         map[string]string{".claude/settings.json": string(settings)},
	}
}

func tail(text string, n int) string { return text[max(0, len(text)-n):] }
