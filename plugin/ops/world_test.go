package ops

import (
	"encoding/json"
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
func newWorld(t *testing.T) *world { return newWorldOn(t, "claude") }

func newWorldOn(t *testing.T, harness string) *world {
	t.Parallel()
	w := &world{t: t, dir: t.TempDir()}
	pack, err := packs.Parse("SLP.md", packs.Shipped())
	w.check(err)
	pin, err := profiles.Resolve(filepath.Join(w.dir, "none"), pack, []string{harness})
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
		Hub: opened, Room: room,
		Now:    func() time.Time { return time.Unix(1_800_000_000+w.ticks.Add(1), 0).UTC() },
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
func (w *world) request(line string) api.Request {
	words := strings.Fields(line)
	request := map[string]api.Request{
		"start": &api.StartRequest{}, "stop": &api.StopRequest{}, "status": &api.StatusRequest{},
		"add": &api.AddRequest{}, "take": &api.TakeRequest{}, "note": &api.NoteRequest{}, "return": &api.ReturnRequest{},
		"accept": &api.AcceptRequest{Outcome: slp.Accepted}, "decide": &api.DecideRequest{Why: "because"},
	}[words[0]]
	positions := []string{"subject", "text"}
	if words[0] == "add" || words[0] == "decide" {
		positions = positions[1:]
	}
	fields := map[string]any{"id": w.Random()}
	for _, word := range words[1:] {
		flag, isFlag := strings.CutPrefix(word, "--")
		name, value, hasValue := strings.Cut(flag, "=")
		switch {
		case !isFlag:
			fields[positions[0]] = word
			positions = positions[1:]
		case hasValue:
			fields[name] = value
		case flag == "all", flag == "emergency", flag == "pause", flag == "worktree":
			fields[flag] = true
		case flag == "brief":
			fields["form"] = api.AsText
		default:
			fields["flag"] = flag
		}
	}
	encoded, err := json.Marshal(fields)
	w.check(err)
	w.check(json.Unmarshal(encoded, request))
	if start, ok := request.(*api.StartRequest); ok {
		start.Project = filepath.Join(w.dir, start.Project)
		_ = os.MkdirAll(start.Project, 0o700)
	}
	return request
}

func (w *world) run(name, line string) (any, error) { return w.send(w.caller(name), w.request(line)) }

func (w *world) send(caller api.Caller, r api.Request) (any, error) {
	if err := r.Validate(); err != nil {
		return nil, err
	}
	who, err := w.Identify(caller, func(*slp.Generation, *slp.Seat) bool { return true })
	if err != nil {
		return nil, err
	}
	switch r := r.(type) {
	case *api.StartRequest:
		return w.Start(who, r, w.setup)
	case *api.StopRequest:
		return w.Stop(who, r, nil)
	case *api.AddRequest:
		return w.Add(who, r)
	case *api.TakeRequest:
		return w.Take(who, r)
	case *api.NoteRequest:
		return w.Note(who, r)
	case *api.ReturnRequest:
		return w.Return(who, r)
	case *api.AcceptRequest:
		return w.Accept(who, r)
	case *api.DecideRequest:
		return w.Decide(who, r)
	}
	result, err := w.Status(who, r.(*api.StatusRequest), nil)
	switch {
	case err != nil:
		return nil, err
	case result.Item != nil:
		return *result.Item, nil
	case result.Decision != nil:
		return *result.Decision, nil
	}
	return *result.Overview, nil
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
	w.check(w.FinishFollowUps(w.team(added.TeamID))) // as the loop would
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
