package ops

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"maestro/packs"
	"maestro/profiles"
	"maestro/runtime/api"
	"maestro/runtime/attention"
	"maestro/runtime/slp"
	"maestro/store"
)

// The callers of the tests. All but the stranger, who leads blog, belong to shop.
const (
	hub      = "hub-supervisor"
	boss     = "team-supervisor"
	lead     = "lead"
	peerAPI  = "peer-api"
	web      = "peer-web"
	stranger = "stranger"
)

// A world is a Service on real stores, with no Herdr and no loop.
type world struct {
	*Service
	t     *testing.T
	dir   string
	setup Setup
	ticks atomic.Int64
}

// newWorld starts shop, whose card is w1.
func newWorld(t *testing.T) *world {
	t.Parallel()
	w := &world{t: t, dir: t.TempDir()}
	pack, err := packs.Parse("SLP.md", packs.Shipped())
	w.check(err)
	pin, err := profiles.Resolve(filepath.Join(w.dir, "none"), pack, []string{"claude"})
	w.check(err)
	w.setup = Setup{Pack: pack, Pin: pin, PeerProfile: "peer", Config: slp.DefaultConfig(), Socket: "herdr.sock", Worktrees: w.dir}
	w.restart()
	t.Cleanup(func() { w.Hub.Close() })
	w.must(hub, "start shop objective")
	return w
}

// restart forgets all that is not in the stores.
func (w *world) restart() {
	if w.Service != nil {
		w.check(w.Hub.Close())
	}
	room := slp.Room(filepath.Join(w.dir, "maestro"))
	opened, err := store.OpenHub(room.Store(), true)
	w.check(err)
	w.Service = &Service{
		Hub: opened, Room: room, Wake: func(*store.Team) {}, Observations: func(*store.Team) attention.Observations { return attention.Observations{} },
		Now:    func() time.Time { return time.Unix(1_800_000_000+w.ticks.Add(1), 0) },
		Random: func() string { return fmt.Sprintf("%016x", uint64(w.ticks.Add(1))*0x9e3779b97f4a7c15) },
	}
}

func (w *world) check(err error) {
	w.t.Helper()
	if err != nil {
		w.t.Fatal(err)
	}
}

func (w *world) team(id string) *store.Team {
	team, _ := w.Hub.Team(id)
	return team
}

func (w *world) shop() *slp.Team { return w.team("shop").View() }

func (w *world) caller(name string) api.Caller {
	switch name {
	case hub:
		return api.Caller{Cwd: string(w.Room)}
	case stranger:
		return api.Caller{Instance: w.team("blog").View().Seat(slp.Lead).Instance}
	}
	return api.Caller{Instance: w.shop().Seat(slp.Actor(name)).Instance}
}

// request reads a short form of a command line, such as "note w2 why --blocked --id=r1".
func (w *world) request(line string) *api.Request {
	words := strings.Fields(line)
	r := &api.Request{ID: w.Random()}
	texts := []*string{&r.Subject, &r.Text}
	switch r.Op = api.Op("work " + words[0]); words[0] {
	case "start", "stop":
		r.Op = api.Op("team " + words[0])
	case "status":
		r.Op = api.OpStatus
	case "decide":
		r.Op, r.Reason, texts = api.OpDecide, "because", texts[1:]
	case "add":
		texts = texts[1:]
	case "accept":
		r.Flag = slp.Accepted
	}
	values := map[string]*string{
		"--id": &r.ID, "--to": &r.To, "--profile": &r.Profile, "--work": &r.Work, "--replaces": &r.Replaces,
		"--scope": (*string)(&r.Scope), "--reason": &r.Reason, "--ready": &r.Ready, "--blocker": &r.Blocker,
	}
	switches := map[string]*bool{"--all": &r.All, "--emergency": &r.Emergency, "--worktree": &r.Worktree}
	for _, word := range words[1:] {
		if name, value, has := strings.Cut(word, "="); has {
			*values[name] = value
		} else if on := switches[word]; on != nil {
			*on = true
		} else if word == "--brief" {
			r.Form = api.AsText
		} else if flag, is := strings.CutPrefix(word, "--"); is {
			r.Flag = slp.Flag(flag)
		} else {
			*texts[0], texts = word, texts[1:]
		}
	}
	if r.Op == api.OpStart {
		r.Subject = filepath.Join(w.dir, r.Subject)
		_ = os.MkdirAll(r.Subject, 0o700)
	}
	return r
}

func (w *world) run(name, line string) (any, error) { return w.send(w.caller(name), w.request(line)) }

func (w *world) send(caller api.Caller, r *api.Request) (any, error) {
	if err := r.Validate(); err != nil {
		return nil, err
	}
	who, err := w.Identify(caller, func(*slp.Generation, *slp.Seat) bool { return true })
	if err != nil {
		return nil, err
	}
	switch r.Op {
	case api.OpStart:
		return w.Start(who, r, w.setup)
	case api.OpStop:
		return w.Stop(who, r)
	case api.OpAdd:
		return w.Add(who, r)
	case api.OpTake:
		return w.Take(who, r)
	case api.OpNote:
		return w.Note(who, r)
	case api.OpReturn:
		return w.Return(who, r)
	case api.OpAccept:
		return w.Accept(who, r)
	case api.OpDecide:
		return w.Decide(who, r)
	}
	return w.Status(who, r)
}

func (w *world) must(name, line string) any {
	w.t.Helper()
	data, err := w.run(name, line)
	if err != nil {
		w.t.Fatalf("%s: %s: %v", name, line, err)
	}
	return data
}

func (w *world) refused(name, line string, code slp.Code) slp.Error {
	w.t.Helper()
	_, err := w.run(name, line)
	if !slp.Is(err, code) || slp.AsError(err).Hint == "" {
		w.t.Fatalf("%s: %s: got %v, want %s with a hint", name, line, err, code)
	}
	return *slp.AsError(err)
}

func (w *world) add(name, line string) string {
	w.t.Helper()
	added := w.must(name, "add "+line).(api.WorkResult).Work
	w.check(w.CatchUp(w.team(added.TeamID))) // as the loop would
	return added.ID
}

func (w *world) decide(name, line string) slp.Decision {
	w.t.Helper()
	return w.must(name, "decide "+line).(api.DecisionResult).Decision
}

// read returns one of shop's items without counting as anybody's reading of it.
func (w *world) read(id string) api.ItemRecord {
	w.t.Helper()
	record, err := w.Peek("shop:" + id)
	w.check(err)
	return record
}

// endStop does what the loop does once the workspace has gone.
func (w *world) endStop() {
	view := w.shop()
	w.check(w.team("shop").Edit(view.Generation, func(g *slp.Generation) bool {
		g.Stop.EndedAt, g.Stop.Counts = slp.Time{Time: w.Now()}, view.Counts
		return true
	}))
}

func (w *world) abandon() {
	w.must(hub, "stop shop --emergency --reason=enough")
	w.endStop()
}

// sends runs a command, and checks the notices that it commits, each as "target: line".
func (w *world) sends(name, line string, want ...string) {
	w.t.Helper()
	last := w.shop().LastNotice
	w.must(name, line)
	var got []string
	for _, n := range w.shop().Notices {
		if n.ID > last {
			got = append(got, string(n.To)+": "+n.Line)
		}
	}
	same(w.t, name+": "+line+" sends", got, want)
}

// owed checks every debt that is not suspended, each as "seat duty id".
func (w *world) owed(want ...string) {
	w.t.Helper()
	var got []string
	for _, item := range w.shop().Items {
		for debt := range item.Debts() {
			if !debt.Suspended() {
				duty := map[slp.Duty]string{slp.Take: "take", slp.Review: "review", slp.Answer: "answer"}[debt.Duty]
				got = append(got, fmt.Sprint(debt.Seat, " ", duty, " ", item.ID))
			}
		}
	}
	same(w.t, "owed", got, want)
}

func (w *world) next(name, want string) {
	w.t.Helper()
	if got := w.must(name, "status").(api.Status).Next; !strings.Contains(got, want) {
		w.t.Errorf("next for %s is %q, want %q in it", name, got, want)
	}
}

func same[T comparable](t *testing.T, what string, got, want []T) {
	t.Helper()
	if !slices.Equal(got, want) {
		t.Errorf("%s:\n got %v\nwant %v", what, got, want)
	}
}
