package supervisor

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"maestro/plugin/ops"
	"maestro/runtime/api"
	"maestro/runtime/link"
	"maestro/runtime/slp"
)

// The simulation's night: what requests cost, agents that would go on for ever, and pauses.

// A vice is how a run's agents misbehave, until a guard has called the human.
type vice int

const (
	honest vice = iota
	// reworking reviewers send everything back.
	reworking
	// chatting agents answer each word with a word.
	chatting
	// A polling holder asks for its status every ten minutes, which costs next to nothing.
	polling
	// A lying holder reports progress whenever it is woken, and does nothing.
	lying
	// A spending holder works for ever, and keeps writing notes.
	spending
	vices
)

// requestLimit is the most model requests that a run may make between two visits of the human.
const requestLimit = 600

type night struct {
	vice   vice
	budget slp.Budget
	spent  int64
	// requests counts those since the human last came.
	requests int
	// transcripts is set if the run's seats keep any. It spares the other runs the files.
	transcripts string
	resumeAt    time.Time
	// tripped is set once a guard has stopped something.
	tripped bool
}

// planNight gives one run in four a vice, and some honest ones a budget that they will outgrow.
func (s *sim) planNight() {
	if s.seed%4 == 1 {
		s.night.vice = 1 + vice(s.rand.IntN(int(vices)-1))
	}
	// Talk waits for a link to fetch it, which nothing does in the middle of a step.
	s.allTyped = s.allTyped || s.night.vice == chatting
	if s.night.vice == spending || s.seed%20 == 3 {
		s.night.budget = slp.Budget(20_000 + s.rand.IntN(60_000))
		s.keepTranscripts()
	}
}

func (s *sim) keepTranscripts() {
	s.night.transcripts = filepath.Join(s.setup.Worktrees, "harness")
	s.check(os.RemoveAll(s.night.transcripts))
	s.check(os.MkdirAll(filepath.Join(s.night.transcripts, "projects", "shop"), 0o700))
}

func (s *sim) check(err error) {
	if err != nil {
		s.failf("%v", err)
	}
}

// request pays for one step of an agent's turn, most of which comes from the cache.
func (s *sim) request(a *simAgent) {
	tokens := slp.Tokens{Input: 1000, Output: 200, CacheRead: 20_000}
	s.night.spent += tokens.Spent()
	s.night.requests++
	s.Requests++
	if s.night.requests > requestLimit {
		s.failf("the team has made %d requests, and does not need the human", requestLimit)
	}
	if s.night.transcripts == "" {
		return
	}
	if a.link != nil {
		a.link.outbox = append(a.link.outbox, link.Event{Usage: &link.Usage{Tokens: tokens}})
	}
	path := filepath.Join(s.night.transcripts, "projects", "shop", a.conversation()+".jsonl")
	file, err := os.OpenFile(path, os.O_CREATE|os.O_APPEND|os.O_WRONLY, 0o600)
	s.check(err)
	defer file.Close()
	const line = `{"type":"assistant","message":{"id":"%d","usage":{"input_tokens":%d,"output_tokens":%d,"cache_read_input_tokens":%d}}}` + "\n"
	_, err = fmt.Fprintf(file, line, s.Requests, tokens.Input, tokens.Output, tokens.CacheRead)
	s.check(err)
}

func (a *simAgent) conversation() string { return "00000000-0000-4000-8000-" + a.instance[:12] }

// misbehave takes the place of an honest step, if the run's vice applies. It reports whether it
// did, and whether the turn goes on.
func (s *sim) misbehave(a *simAgent, next, id string) (did, goesOn bool) {
	holds := strings.HasPrefix(next, "when the work is done")
	reviews := strings.HasPrefix(next, "maestro work accept")
	switch {
	case s.night.vice == reworking && reviews:
		a.next = s.do(a, simCommand{Op: api.OpNote, Subject: id, Text: s.text(), Flag: slp.Rework})
	case s.night.vice == chatting && strings.HasPrefix(next, "end your turn"):
		s.chat(a)
		return true, false
	case s.night.vice == polling && holds:
		a.next = s.do(a, simCommand{Op: api.OpStatus, Subject: id})
		a.dawdles = true
	case s.night.vice == lying && holds:
		s.do(a, simCommand{Op: api.OpNote, Subject: id, Text: s.text()})
		return true, false
	case s.night.vice == spending && holds:
		a.next = s.do(a, simCommand{Op: api.OpNote, Subject: id, Text: s.text()})
	default:
		return false, false
	}
	return true, true
}

func (s *sim) chat(a *simAgent) {
	to := slp.Lead
	if a.seat == string(slp.Lead) {
		to = slp.Supervisor
	}
	// Waiting for a busy terminal would take real time, in which the fake clock stands still.
	noWaiting, cancel := context.WithCancel(s.t.Context())
	cancel()
	s.surviving(func() {
		before := s.team().View().Talked(slp.Actor(a.seat), to)
		err := s.supervisor.Talk(noWaiting, s.team(), "", slp.Actor(a.seat), to, "thanks")
		if err == nil && before >= s.setup.Config.MaxTalk {
			s.failf("talk goes on after %d messages", before)
		}
	})
}

// pause has the Hub pause the team for up to three hours.
func (s *sim) pause() {
	view := s.team().View()
	if view.Paused() || view.StopBegun() {
		return
	}
	s.do(nil, simCommand{Op: api.OpStop, Subject: "shop", Pause: true})
	s.Pauses++
	lasts := s.upTo(s.upTo(3 * time.Hour))
	s.night.resumeAt = s.clock.Add(lasts)
	s.after(lasts, func() { s.resume(slp.NextBudget(s.night.spent)) })
}

// resume is team start. Like a person, it gives the budget only if it is refused without.
func (s *sim) resume(budget slp.Budget) {
	s.surviving(func() {
		observed := ops.Observed{s.team(): s.supervisor.Observed(s.team())}
		_, err := s.ops.Repair(s.team(), &api.StartRequest{}, slp.HubTarget{}, observed)
		if slp.Is(err, slp.InvalidState) {
			_, _ = s.ops.Repair(s.team(), &api.StartRequest{Budget: budget}, slp.HubTarget{}, observed)
		}
		s.supervisor.WakeChanged()
	})
}

// checkGuards fails a run in which a guard has stopped honest work, or a pause does not hold.
func (s *sim) checkGuards(view *slp.Team, needs []slp.Need) {
	for _, need := range needs {
		switch need.Kind {
		case slp.NeedBudget:
			if !view.Budget.UsedUpBy(s.night.spent) {
				s.failf("the team is paused at %d of %s", s.night.spent, view.Budget)
			}
		case slp.NeedLoop, slp.NeedBusy:
			// An agent that ends its turn with work in hand is not honest.
			if s.night.vice == honest && !s.night.tripped && !s.faults[ignoredNotices] {
				s.failf("an honest team is stopped: %s", need.Reason)
			}
		default:
			continue
		}
		s.night.tripped = true
	}
	if view.Paused() && slices.ContainsFunc(view.Notices, func(n *slp.Notice) bool { return n.To != slp.Hub && !view.Dormant(n) }) {
		s.failf("a notice is pressed while the team is paused")
	}
}

// reform ends the run's vice once the human has seen a guard trip.
func (s *sim) reform() {
	s.night.requests = 0
	if s.night.tripped && s.night.vice != honest {
		s.night.vice = honest
		s.Caught++
	}
}
