package e2e

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"maestro/plugin/channel"
	"maestro/runtime/api"
	"maestro/runtime/slp"
	"maestro/scripts/rig"
	"maestro/scripts/rig/model"
)

func TestAnApprovalGivenAtTheBoardRuns(t *testing.T) {
	t.Parallel()
	approvesAtTheBoard(t, rig.Options{}, linkedHarness{name: "claude"})
}

// approvesAtTheBoard is a part of the conformance suite.
func approvesAtTheBoard(t *testing.T, options rig.Options, h linkedHarness) {
	w := nightWorld(t, options, h)
	w.Start("Fix the till")
	lead := w.Seat("lead")
	lead.WaitPrompt("w1 OPEN")
	board := w.Hub.In(w.Project).Board(80, 24)
	made := func(file string) bool { return w.Hub.In(w.Project).Sh("test -e "+file).Exit == 0 }
	ask := func(file string) {
		board.Await("nothing needs you")
		lead.Rest()
		lead.Order(model.Reply{Command: "touch " + file, Approval: true})
		board.Await("asks to run: ")
		board.Await("[a] read and decide")
		board.Press("a", "[n] refuse")
		board.Await("touch " + file)
	}

	ask("allowed")
	checkOnlyAPersonApproves(t, w, lead)
	if h.can(allowsAtBoard) {
		board.Press("y", "Approved.")
		w.Wait("the allowed command to run", func() bool { return made("allowed") })
		ask("refused")
	} else {
		board.Await("approve in pane")
	}
	board.Press("n", "Refused.")

	ask("answered")
	// A harness may hold its dialog back for as long as keys keep coming.
	var pressedAt time.Time
	w.Wait("the pane to take the answer", func() bool {
		if time.Since(pressedAt) > 3*time.Second {
			lead.Type("\r")
			pressedAt = time.Now()
		}
		return made("answered")
	})
	board.Await("This request no longer waits.")
	if made("refused") {
		t.Error("the refused command has run")
	}
}

// checkOnlyAPersonApproves sends what the board would, as those who may not.
func checkOnlyAPersonApproves(t *testing.T, w *rig.World, seat rig.Agent) {
	socket := channel.Client{Socket: slp.Room(w.Room).Socket()}
	var watched api.Reply[api.Board]
	answer, err := socket.Call(t.Context(), []byte(`{"op":"watch"}`))
	w.Check(err)
	w.Check(json.Unmarshal(answer, &watched))
	digest := watched.Data.Teams[0].Approvals[0].Digest

	for who, caller := range map[string]api.Caller{
		"a seat":          {Cwd: w.Room, Instance: seat.Launch.Getenv(slp.EnvInstance)},
		"the Hub's agent": {Cwd: w.Room, Conversations: map[string]string{"claude": "c1"}},
	} {
		request, _ := json.Marshal(api.ApproveRequest{Header: api.Header{Op: api.OpApprove, Caller: caller}, Team: rig.Team, Digest: digest, Allow: true})
		answer, err := socket.Call(t.Context(), request)
		if !strings.Contains(string(answer), string(slp.RoleForbidden)) {
			t.Errorf("%s got %s, %v", who, answer, err)
		}
	}
}

func TestBackFromBreakfastTheBoardIsEnough(t *testing.T) {
	t.Parallel()
	w := rig.New(t, rig.Options{Harnesses: []string{"claude"}, Config: "notify: cat >> notified\nredeliver_after: 1h\n"})
	notified := func() []string {
		content, _ := os.ReadFile(filepath.Join(w.Room, "notified"))
		return slices.Collect(strings.Lines(string(content)))
	}
	awaitCall := func(n int, text string) {
		t.Helper()
		w.Wait("notification of "+text, func() bool { return len(notified()) >= n })
		if all := notified(); !strings.Contains(all[n-1], text) {
			t.Fatalf("number %d is not about %q: %q", n, text, all)
		}
	}
	awaitAwake := func(want bool) {
		t.Helper()
		w.Wait(fmt.Sprint("keep-awake to be ", want), func() bool { return len(w.KeptAwake()) > 0 == want })
	}

	w.Hub.In(w.Project).Refused("ROLE_UNPROVEN", "team", "start", ".", "Fix the till")
	treeSays(t, w.Hub.In(w.Project).Must("--hub", "status"), "To start one: maestro --hub team start")
	w.Hub.In(w.Project).Must("--hub", "team", "start", ".", "Fix the till", "--budget", "2M")
	supervisor := w.Seat("team-supervisor")
	supervisor.Refused("ROLE_FORBIDDEN", "--hub", "team", "stop", rig.Team, "--pause")
	awaitAwake(true)

	supervisor.Must("work", "note", "w1", "Which till?", "--blocked")
	supervisor.Must("work", "note", "w1", "In euros?", "--blocked")
	awaitCall(2, "In euros?")
	if status := w.Hub.In(w.Project).Must("--hub", "status"); !strings.Contains(status, "→ maestro --hub work note shop:w1") {
		t.Errorf("outside the Hub room, status prints:\n%s", status)
	}
	awaitAwake(false)
	w.Wait("both to be noted as sent", func() bool { return !strings.Contains(w.Read("maestro/.maestro/notify.json"), "queue") })
	w.Check(syscall.Kill(w.PluginPID(), syscall.SIGTERM))

	board := w.Hub.In(w.Project).Board(80, 30)
	board.Await(" of 2M")
	board.Await("[a] answer")
	board.Press("a", "Your answer")
	board.Type("The old one\r")
	supervisor.WaitPrompt("The old one")
	if needs := w.Status(rig.Team).NeedsHuman; len(needs) != 1 || !strings.Contains(needs[0].Reason, "In euros?") {
		t.Fatalf("after one answer, the needs are %+v", needs)
	}
	w.Wait("the first question to go", func() bool { return !board.Shows("asks: Which till?") && board.Shows("[a] answer") })
	board.Press("a", "Your answer")
	board.Type("Yes\r")
	board.Await("nothing needs you")
	awaitAwake(true)

	w.Write(filepath.Join(w.Project, "till.txt"), "counted\n")
	board.Press("d", "+counted")
	board.Type("q")
	board.Press("p", "‖ shop")
	awaitAwake(false)
	board.Press("r", "shop has resumed.")
	awaitAwake(true)

	shown := 0
	for _, call := range w.StandIn.Calls() {
		if call.Method == "notification.show" {
			shown++
		}
	}
	if shown != 2 {
		t.Errorf("Herdr has shown %d notifications for two questions", shown)
	}

	w.Server.Down()
	awaitCall(3, "no Herdr server listens")
	w.Check(w.Server.Up())
	w.WriteConfig("notify: no-such-notifier\n")
	w.Wait("Herdr to be back", func() bool { return len(w.Status(rig.Team).NeedsHuman) == 0 })
	w.Hub.Must("team", "stop", rig.Team, "--emergency", "--reason", "enough")
	board.Await("abandoned")
	w.Wait("doctor to show the failure", func() bool { return strings.Contains(w.Hub.Run("doctor").Stdout, "no-such-notifier") })
	w.WriteConfig("notify: cat >> notified\n")
	awaitCall(4, `"outcome":"abandoned"`)
}

func TestAFailingNotifyStopsNothingAndKeepAwakeEndsWithThePlugin(t *testing.T) {
	t.Parallel()
	w := rig.New(t, rig.Options{Harnesses: []string{"claude"}, Config: "notify: no-such-notifier\n"})
	w.Start("Fix the till")
	w.Seat("team-supervisor").Must("work", "note", "w1", "Which till?", "--blocked")
	w.Wait("a need for the command", func() bool { return strings.Contains(w.Hub.Must("status"), "no-such-notifier") })
	w.Hub.Must("work", "note", "shop:w1", "The old one")

	w.Wait("the machine to be kept awake", func() bool { return len(w.Status(rig.Team).NeedsHuman) == 1 && len(w.KeptAwake()) == 1 })
	holder := w.KeptAwake()[0]
	w.Check(syscall.Kill(w.PluginPID(), syscall.SIGKILL))
	w.Wait("its holder to end", func() bool { return !slices.Contains(w.KeptAwake(), holder) })
}

func TestKeepAwakeCanBeTurnedOff(t *testing.T) {
	t.Parallel()
	w := rig.New(t, rig.Options{Harnesses: []string{"claude"}, Config: "keep_awake: false\n"})
	w.Start("Fix the till")
	w.Seat("lead").WaitPrompt("w1 OPEN")
	if held := w.KeptAwake(); len(held) > 0 {
		t.Errorf("held by %v", held)
	}
}

func TestTheBoardShowsAPeersDiffAndABranchsAfterItsStop(t *testing.T) {
	t.Parallel()
	w := rig.New(t, rig.Options{Harnesses: []string{"claude"}})
	w.Start("Add a cart", "--branch", "cart")
	lead := w.SeatOf("shop-cart", "lead")
	lead.Must("work", "take", "w1")
	lead.Must("work", "add", "Count", "--to", "api", "--worktree")
	peer := w.SeatOf("shop-cart", "peer-api")
	peer.Must("work", "take", "w2")
	peer.Sh("echo counted > till.txt")
	peer.Must("work", "return", "w2", "Counted")

	board := w.Hub.Board(80, 30)
	board.Await("d diff")
	board.Press("p", "‖ shop-cart")
	board.Press("r", "shop-cart has resumed.")
	board.Await("RETURNED")
	board.Type("ljjjd") // past the three seats
	board.Await("w2, as peer-api returned it")
	board.Await("+counted")
	board.Type("qh")

	lead.Must("work", "accept", "w2")
	lead.Must("work", "return", "w1", "The cart is in")
	w.SeatOf("shop-cart", "team-supervisor").Must("work", "accept", "w1")
	w.Hub.Must("team", "stop", "shop-cart")
	board.Await("stopped at")
	board.Await("Result: The cart is in")
	board.Type("d")
	board.Await("The branch cart")
	board.Await("+counted")
}
