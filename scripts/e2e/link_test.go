package e2e

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"maestro/scripts/rig"
	"maestro/scripts/rig/model"
)

// This file is the conformance suite: what must hold of any harness's link. To add a harness, add
// a row to linkedHarnesses, which link_real_test.go runs.

// A linkedHarness is what the suite must know of a harness.
type linkedHarness struct {
	name string
	// env has it give up at once on a request that fails.
	env []string
	// subscription has it learn when a limit lifts, which limit then tells it.
	subscription []string
	limit        func(lifts time.Time) model.Reply
	// model is one that its profile may name, and ownInstructions the person's file of those, in the home.
	model, ownInstructions string
	// lacks names what it cannot do, as the table in docs/harnesses.md does.
	lacks []ability
	// escTwice says that the first Esc only asks for a second.
	escTwice bool
	// compacted is on its screen after a compaction, if that is not the word "compacted".
	compacted string
}

// An ability is something that not every harness has. A case then checks what holds in its place.
type ability string

const (
	notesMidTurn  ability = "Notes and talk enter a running turn"
	knowsLimit    ability = "Is woken when a usage limit lifts"
	asks          ability = "Asks for approvals"
	allowsAtBoard ability = "You can allow one from the board"
	endsTurns     ability = "Ends a turn with no request"
)

func (h linkedHarness) can(a ability) bool { return !slices.Contains(h.lacks, a) }

// linkCases are run on one team, one after the other, so each leaves its Lead at rest.
var linkCases = []struct {
	name string
	run  func(*linkedTeam)
}{
	{"a draft is left alone", (*linkedTeam).leavesADraft},
	{"a note enters a turn and other notices wait", (*linkedTeam).entersATurn},
	{"Esc needs the human", (*linkedTeam).survivesEsc},
	{"a logout needs the human", (*linkedTeam).survivesALogout},
	{"a rate limit", (*linkedTeam).survivesAnError},
	{"a killed plugin process", (*linkedTeam).survivesAKill},
	{"compact and clear", (*linkedTeam).survivesCompactAndClear},
	{"a Herdr restart", (*linkedTeam).survivesARestart},
}

func TestLinkConformance(t *testing.T) {
	t.Parallel()
	linkConformance(t, rig.Options{}, linkedHarness{name: "claude"})
}

func TestALimitedSeatIsWokenWhenItsLimitLifts(t *testing.T) {
	t.Parallel()
	limitLifts(t, rig.Options{}, linkedHarness{name: "claude", limit: model.Limit})
}

func TestTheHubsNoteIsSentAgainAfterAFailedTurn(t *testing.T) {
	t.Parallel()
	hubsNoteOutlastsAFailure(t, rig.Options{}, linkedHarness{name: "claude"})
}

// hubsNoteOutlastsAFailure has a team of its own, since it needs repeats. No debt would wake the Team Supervisor again.
func hubsNoteOutlastsAFailure(t *testing.T, options rig.Options, h linkedHarness) {
	const note = "Show prices with VAT"
	options.Config = "redeliver_after: 2s\nsilence_after: 1h\nidle_after: 1h\nescalate_after: 20s\n"
	options.Harnesses = []string{h.name}
	options.Env = append(options.Env, h.env...)
	w := rig.New(t, options)
	w.Start("Fix the till")
	w.Seat("lead").Must("work", "take", "w1")
	await := func(activity string) {
		w.Wait("the Team Supervisor to be "+activity, func() bool { return w.Status(rig.Team).Seat("team-supervisor").Activity == activity })
	}
	await("idle")

	w.Use(func(r *model.Request) model.Reply {
		if strings.Contains(r.Prompt(), note) {
			return model.Fail(429)
		}
		return model.Reply{}
	})
	w.Hub.Must("work", "note", "shop:w1", note)
	await("rate-limited")
	w.Use(nil)
	w.Wait("the model to answer the note", func() bool {
		return slices.ContainsFunc(w.Model.Of(rig.Team, "team-supervisor"), func(e model.Exchange) bool {
			return strings.Contains(e.Prompt(), note) && e.Reply != nil && e.Reply.Status == 0
		})
	})
}

func linkConformance(t *testing.T, options rig.Options, h linkedHarness) {
	team := startLinkedTeam(t, options, h)
	for _, c := range linkCases {
		t.Log(c.name)
		c.run(team)
		team.rest()
		if n := strings.Count(team.lead.Last().Instructions, "You are the Lead of a Maestro team"); n != 1 {
			t.Fatalf("the Lead is told its role %d times", n)
		}
		if typed, _ := team.tap.counts(team.lead.ID); team.tapped && typed != team.launchLines {
			t.Fatalf("Maestro typed into the Lead's pane %d times", typed-team.launchLines)
		}
	}
	for _, note := range team.notes {
		if n := strings.Count(strings.Join(team.lead.Prompts(), "\n"), note); n != 1 {
			team.Fatalf("%q arrived %d times", note, n)
		}
	}
	team.checkTokens()
}

// A linkedTeam has a Lead who holds the card, and to whom its Team Supervisor writes notes.
type linkedTeam struct {
	*rig.World
	t                *testing.T
	harness          linkedHarness
	lead, supervisor rig.Agent
	notes            []string
	// failure is the Lead's model's answer while it is set.
	failure atomic.Pointer[model.Reply]

	tap         *realTap
	tapped      bool
	launchLines int
}

func startLinkedTeam(t *testing.T, options rig.Options, h linkedHarness) *linkedTeam {
	// Each notice has one chance, so that no repeat hides a lost one.
	options.Config += "dialog_after: 200ms\nredeliver_after: 1h\nsilence_after: 1h\nidle_after: 1h\nescalate_after: 2h\n"
	options.Harnesses = []string{h.name}
	options.Env = append(options.Env, h.env...)
	team := &linkedTeam{World: rig.New(t, options), t: t, harness: h, tapped: true}
	team.Model.CompactionUsage = model.Usage{Input: 7001, Output: 90, CacheRead: 5000}
	team.Use(model.Ready(func(r *model.Request) model.Reply {
		if failure := team.failure.Load(); failure != nil && r.Seat == "lead" {
			return *failure
		}
		return model.Reply{}
	}))
	team.tap = realTapHerdr(t, team.World)
	team.Start("Fix the till")
	team.lead = team.Seat("lead")
	team.supervisor = team.Seat("team-supervisor")
	team.launchLines, _ = team.tap.counts(team.lead.ID)
	team.lead.WaitPrompt("w1 OPEN")
	team.lead.Must("work", "take", "w1")
	team.rest()
	return team
}

func (team *linkedTeam) await(activity string) {
	team.Wait("the Lead to be linked and "+activity, func() bool {
		role := team.Status(rig.Team).Seat("lead")
		return role.Delivery == "link" && role.Activity == activity
	})
}

func (team *linkedTeam) rest() {
	team.Wait("the Lead's last words", func() bool {
		reply := team.lead.Last().Reply
		return reply != nil && reply.Command == ""
	})
	team.await("idle")
	team.Wait("nothing to need the human", func() bool { return len(team.Status(rig.Team).NeedsHuman) == 0 })
}

func (team *linkedTeam) awaitNeed(words string) {
	team.Wait("the Lead to need the human: "+words, func() bool {
		needs := team.Status(rig.Team).NeedsHuman
		return len(needs) == 1 && needs[0].Seat == "lead" && strings.Contains(needs[0].Reason, words)
	})
}

func (team *linkedTeam) awaitHeld(note, reason string) {
	team.Wait("the note to wait for: "+reason, func() bool {
		return slices.ContainsFunc(team.Hub.JSON("slp", "status").Pending, func(q rig.Queued) bool {
			return strings.Contains(q.Line, note) && strings.Contains(q.Reason, reason)
		})
	})
}

// note writes the Lead a note, and returns words that only its notice holds.
func (team *linkedTeam) note() string {
	note := fmt.Sprintf("Mind number %02d", len(team.notes))
	team.notes = append(team.notes, note)
	team.supervisor.Must("work", "note", "w1", note)
	return note
}

// hears waits for the receipt too: a link may lag so far that it still says idle after the model's reply.
func (team *linkedTeam) hears() {
	note := team.note()
	team.lead.WaitPrompt(note)
	team.Wait("the note's receipt", func() bool {
		return !slices.ContainsFunc(team.Hub.JSON("slp", "status").Pending, func(q rig.Queued) bool { return strings.Contains(q.Line, note) })
	})
	team.rest()
}

func (team *linkedTeam) hasHeard(words string) bool {
	return strings.Contains(strings.Join(team.lead.Prompts(), "\n"), words)
}

// occupy has the Lead run a command until release is called, and then the others.
func (team *linkedTeam) occupy(then ...model.Reply) (release func()) {
	gate := fmt.Sprintf("%s/gate%d", team.Project, len(team.notes))
	team.Write(team.Project+"/greet.sh", `touch "$1.begun"; until [ -e "$1" ]; do sleep 0.05; done`)
	team.lead.Order(append([]model.Reply{model.Run("sh greet.sh " + gate)}, then...)...)
	team.Wait("the command to begin", func() bool { return team.Hub.Sh("test -e "+gate+".begun").Exit == 0 })
	team.await("working")
	return func() { team.Write(gate, "") }
}

func (team *linkedTeam) leavesADraft() {
	team.lead.Type("half a thought")
	team.lead.WaitScreen("half a thought")
	team.hears()
	if !strings.Contains(team.lead.Screen(), "half a thought") || team.hasHeard("half a thought") {
		team.Fatalf("the draft was not left alone")
	}
	team.lead.Type("\x15")
	team.Wait("the draft to go", func() bool { return !strings.Contains(team.lead.Screen(), "half a thought") })
}

func (team *linkedTeam) entersATurn() {
	id := team.lead.JSON("work", "add", "Count the coins", "--to", "api").Work.ID
	peer := team.Seat("peer-api")
	peer.Must("work", "take", id)
	release := team.occupy(model.Run("sleep 0.2"))
	peer.Must("work", "return", id, "Counted")
	note := team.note()
	team.awaitHeld(note, "receipt")
	if r := team.supervisor.Sh(`herdr agent prompt lead "A word in passing"`); r.Exit != 0 {
		team.Fatalf("%v", r)
	}
	release()
	team.lead.WaitPrompt(id + " RETURNED")

	steps := team.lead.Last().Steps
	at := func(words string) int {
		return slices.IndexFunc(steps, func(s model.Step) bool { return strings.Contains(s.Prompt+s.Command, words) })
	}
	second := at("sleep 0.2")
	midTurn := team.harness.can(notesMidTurn)
	for words, early := range map[string]bool{note: midTurn, "in passing": midTurn, id + " RETURNED": false} {
		if at(words) < 0 || at(words) < second != early {
			team.Fatalf("want %q before the turn's second command: %t, in %+v", words, early, steps)
		}
	}
	team.lead.Must("work", "accept", id)
}

func (team *linkedTeam) survivesEsc() {
	release := team.occupy()
	defer release()
	team.lead.Type("\x1b")
	if team.harness.escTwice {
		team.lead.WaitScreen("again")
		team.lead.Type("\x1b")
	}
	team.await("stopped")
	team.awaitNeed("Esc")
	note := team.note()
	team.awaitHeld(note, "Esc")
	team.lead.Order()
	team.lead.WaitPrompt(note)
}

func (team *linkedTeam) survivesALogout() {
	team.failure.Store(new(model.Fail(401)))
	team.lead.WaitPrompt(team.note())
	team.awaitNeed("not logged in")
	team.failure.Store(nil)
	team.hears()
}

func (team *linkedTeam) survivesAnError() {
	team.failure.Store(new(model.Fail(429)))
	team.lead.WaitPrompt(team.note())
	team.await("rate-limited")
	team.failure.Store(nil)
	team.hears()
}

// The note is with the harness when the process dies, and its receipt goes to the next.
func (team *linkedTeam) survivesAKill() {
	release := team.occupy()
	note := team.note()
	team.awaitHeld(note, "receipt")
	team.Check(syscall.Kill(team.PluginPID(), syscall.SIGKILL))
	team.await("working")
	release()
	team.lead.WaitPrompt(note)
	team.rest()
	team.hears()
}

func (team *linkedTeam) survivesCompactAndClear() {
	team.lead.Submit("/compact")
	done := cmp.Or(team.harness.compacted, "compacted")
	team.Wait("the compaction", func() bool { return strings.Contains(strings.ToLower(team.lead.Screen()), done) })
	team.hears()
	before := team.lead.Last().Session
	team.lead.Clear()
	team.hears()
	if team.lead.Last().Session == before {
		team.Fatalf("the note went to the conversation from before /clear")
	}
}

// The seat has run no command since /clear, so only its link has named the conversation.
func (team *linkedTeam) survivesARestart() {
	old, conversation := team.lead, team.lead.Last().Session
	team.tapped = false // a new server makes its own socket
	team.tap.remove(team.World)
	team.Server.Down()
	team.Check(team.Server.Up())
	team.Wait("the seats to come back", func() bool {
		team.lead = team.Seat("lead")
		return team.lead.Launch.PID != old.Launch.PID
	})
	team.supervisor = team.Seat("team-supervisor")
	team.rest()
	team.hears()
	if got := team.lead.Last().Session; got != conversation {
		team.Fatalf("the Lead left conversation %s, and is back in %s", conversation, got)
	}
}

func (team *linkedTeam) checkTokens() {
	var want, got int
	defer func() { team.t.Logf("tokens: counted %d, and the model reported %d", got, want) }()
	team.Wait("the report to count every request", func() bool {
		want = team.Model.Usage(rig.Team, "lead").Total()
		for _, e := range team.Model.Log() {
			if e.Compaction { // a fake needs no request for that, and pi may make two
				want += team.Model.CompactionUsage.Total()
			}
		}
		var report struct {
			Team struct {
				Roles []struct {
					Name   string
					Tokens model.Usage
				}
			}
		}
		team.Check(json.Unmarshal(team.Hub.JSON("report", rig.Team).Raw, &report))
		for _, role := range report.Team.Roles {
			if role.Name == "lead" {
				got = role.Tokens.Total()
			}
		}
		return got == want
	})
}

// limitLifts wants no request while a limit lasts, and one as soon as it has lifted.
func limitLifts(t *testing.T, options rig.Options, h linkedHarness) {
	options.Env = h.subscription
	team := startLinkedTeam(t, options, h)
	// Even a busy machine must get the note to the model, and the refusal back, while the limit lasts.
	lifts := time.Now().Add(15 * time.Second).Truncate(time.Second)
	team.failure.Store(new(h.limit(lifts)))
	team.lead.WaitPrompt(team.note())
	team.await("rate-limited")
	team.failure.Store(nil)
	team.lead.WaitPrompt("limit has lifted")
	team.rest()
	for _, e := range team.Model.Of(rig.Team, "lead") {
		if strings.Contains(e.Prompt(), "limit has lifted") && e.At.Before(lifts) {
			t.Errorf("the Lead was woken %v before its limit lifted", lifts.Sub(e.At))
		}
	}
}

func TestASeatIsTypedToWhileItsLinkIsSilent(t *testing.T) {
	t.Parallel()
	team := startLinkedTeam(t, rig.Options{}, linkedHarness{name: "claude"})
	team.lead.Submit("/hang-up")
	team.lead.WaitScreen("Hung up")
	team.lead.WaitPrompt(team.note())
	if typed, _ := team.tap.counts(team.lead.ID); typed != team.launchLines+1 {
		t.Errorf("want one prompt typed, got %d", typed-team.launchLines)
	}
	const why = "its link has gone silent"
	if status, doctor := team.Hub.Must("status"), team.Hub.Run("doctor").Stdout; !strings.Contains(status, why) || !strings.Contains(doctor, why) {
		t.Errorf("want both to say %q:\n%s\n%s", why, status, doctor)
	}

	team.lead.Rest()
	team.lead.Submit("/dial")
	team.await("idle")
	team.leavesADraft()
}

func TestAStartFailsIfASeatCannotBeWoken(t *testing.T) {
	t.Parallel()
	w := rig.New(t, rig.Options{Typed: true, Harnesses: []string{"claude"}})
	ready := model.Ready(nil)
	// Each seat is in shell mode before it answers its challenge.
	w.Use(func(r *model.Request) model.Reply {
		for _, launch := range w.Launches() {
			if launch.Getenv("MAESTRO_INSTANCE") == r.Instance && len(r.Steps) == 1 {
				_ = w.Client.Call("pane.send_text", map[string]string{"pane_id": launch.Getenv("HERDR_PANE_ID"), "text": "!"}, nil)
				return model.Run("sleep 0.5")
			}
		}
		return ready(r)
	})
	refusal := w.Hub.Refused("SEAT_NOT_READY", "team", "start", w.Project, "Fix the till")
	if !strings.Contains(refusal.Message, "cannot be woken") || !strings.Contains(refusal.Message, "link: false") || !strings.Contains(refusal.Message, "shell mode") {
		t.Errorf("the refusal does not name both causes: %s", refusal.Message)
	}
}
