package e2e

import (
	"fmt"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"maestro/plugin/herdr"
	"maestro/plugin/herdr/herdrtest"
	"maestro/runtime/slp"
	"maestro/scripts/rig"
	"maestro/scripts/rig/model"
)

func faultPanes(w *rig.World) []herdr.Pane {
	snapshot, err := w.Client.Snapshot()
	w.Check(err)
	return snapshot.Panes
}

func faultGone(w *rig.World, seat string) {
	w.Wait(seat+" to be gone", func() bool { return w.Status(rig.Team).Seat(seat).State == "gone" })
}

// faultReturned waits for a seat's next launch, and checks that it has its role and conversation.
func faultReturned(t *testing.T, w *rig.World, old rig.Agent) (back rig.Agent) {
	t.Helper()
	w.Wait(old.Name+" to be launched again", func() bool { back = w.Seat(old.Name); return back.Launch.PID != old.Launch.PID })
	back.MakeAsk()
	exchanges := w.Model.Of(rig.Team, old.Name)
	first, last := exchanges[0], exchanges[len(exchanges)-1]
	if last.Session != first.Session || last.Instructions != first.Instructions || last.Instance == first.Instance {
		t.Errorf("%s came back as %s in conversation %s, want conversation %s and the same role", old.Name, last.Instance, last.Session, first.Session)
	}
	old.In(w.Room).Refused("ROLE_UNPROVEN", "status")
	return back
}

func TestADeadHolderIsReportedOnceAndANoteBringsItBack(t *testing.T) {
	w, lead, peer := faultTeam(t, rig.Options{})
	peer.Must("work", "take", "w2")
	w.Check(syscall.Kill(peer.Launch.PID, syscall.SIGKILL))
	lead.WaitPrompt("[attention] peer-api pane exited")
	w.Seat("team-supervisor").WaitPrompt("[attention] peer-api pane exited")
	faultNeeds(w, "peer-api", "is gone")
	w.Hub.Must("slp", "restore")
	if state := w.Status(rig.Team).Seat("peer-api").State; state != "gone" {
		t.Errorf("with no notice for it, the Peer is %s", state)
	}

	lead.Must("work", "note", "w2", "go on")
	peer = faultReturned(t, w, peer)
	if status := peer.Must("status"); !strings.Contains(status, "w2 ACTIVE") {
		t.Errorf("it is not shown what it holds:\n%s", status)
	}
	faultNoNeeds(w)

	w.Check(w.Client.ClosePane(peer.ID))
	w.Check(w.Client.ClosePane(lead.ID))
	var repairs sync.WaitGroup
	for range 2 {
		repairs.Go(func() {
			if result := w.Hub.Run("team", "start", w.Project); result.Exit != 0 {
				t.Errorf("repair: %v", result)
			}
		})
	}
	repairs.Wait()
	faultReturned(t, w, peer)
	faultReturned(t, w, lead)
	if flags := faultFlags(w, "w1"); !slices.Equal(flags, []string{"pane:exited", "pane:closed", "pane:closed"}) {
		t.Errorf("the card has %v", flags)
	}
	if panes := faultPanes(w); len(panes) != 4 {
		t.Errorf("want three seats and the runtime pane, got %+v", panes)
	}
}

func TestAPersonsJobInADesertedPaneOutlivesAReopeningACrashAndAStop(t *testing.T) {
	w, lead, peer := faultTeam(t, rig.Options{})
	peer.Must("work", "take", "w2")
	busy := func(pane string) bool {
		job, _ := w.Client.HasJob(pane, slp.Run{})
		return job
	}
	takeOver := func() {
		w.Check(syscall.Kill(peer.Launch.PID, syscall.SIGKILL))
		faultGone(w, "peer-api")
		peer.Type("sleep 777\n") // the killed harness has left the terminal raw
		w.Wait("the person's job", func() bool { return busy(peer.ID) })
	}
	takeOver()
	// The plugin process dies between the new pane and the old.
	var crash sync.Once
	plugin := w.PluginPID()
	w.StandIn.Intercept(func(method string, _ map[string]any) (fault herdrtest.Fault) {
		if method == "pane.rename" {
			crash.Do(func() { _ = syscall.Kill(plugin, syscall.SIGKILL) })
		}
		return fault
	})
	lead.Must("work", "note", "w2", "go on")
	peer = faultReturned(t, w, peer)
	peer.WaitPrompt("go on")
	peer.Must("status", "w2")
	takeOver()
	w.Hub.Must("team", "stop", "shop", "--emergency", "--reason", "enough")
	if panes := faultPanes(w); len(panes) != 2 || !busy(panes[0].ID) || !busy(panes[1].ID) {
		t.Errorf("want both jobs alive, got %+v", panes)
	}
}

func TestATrustDialogIsSparedEvenWithNoCheckOfTheBox(t *testing.T) {
	t.Parallel()
	w := rig.New(t, rig.Options{Untrusted: true, Harnesses: []string{"codex"}, Config: "check_input_box: false\nredeliver_after: 10ms\n"})
	if refusal := w.Hub.Refused("SEAT_NOT_READY", "team", "start", w.Project, "Fix the till"); !strings.Contains(refusal.Message, "dialog") {
		t.Errorf("got %+v", refusal)
	}
	if w.Hub.Must("slp", "restore"); faultCalls(w, "agent.send_keys") > 0 {
		t.Error("a prompt went to the dialog")
	}
}

func TestThreeFailedLaunchesNeedTheHuman(t *testing.T) {
	w, lead, _ := faultTeam(t, rig.Options{Harnesses: []string{"claude"}})
	w.Break("claude", "no such model: clod")
	lead.Must("work", "add", "Paint it", "--to", "ui")
	for range 3 {
		launches := len(w.Launches())
		faultGone(w, "peer-ui")
		lead.Must("work", "note", "w3", "try again")
		if w.Hub.Must("slp", "restore"); launches > 6 {
			t.Errorf("%d launches so far", launches)
		}
	}
	lead.WaitPrompt("[attention] peer-ui did not start")
	if state := w.Status(rig.Team).Seat("peer-ui").State; state != "gone" {
		t.Errorf("after three failures a note made it %s", state)
	}
	if refusal := w.Hub.Refused("SEAT_NOT_READY", "team", "start", w.Project); !strings.Contains(refusal.Message, "no such model: clod") {
		t.Errorf("the error does not show the pane's last lines: %+v", refusal)
	}
	w.Break("claude", "")
	w.Hub.Must("team", "start", w.Project)
	faultNoNeeds(w)
}

func TestARestartBringsEverySeatBackAndAHandoffDisturbsNone(t *testing.T) {
	w, lead, peer := faultTeam(t, rig.Options{})
	supervisor := w.Seat("team-supervisor")
	peer.Must("work", "take", "w2")
	// Herdr's own integration resumes the Lead, without its flags. The Peer has been moved.
	w.Check(w.Client.Call("pane.report_agent_session", map[string]string{
		"pane_id": lead.ID, "source": "herdr:claude", "agent": "claude", "agent_session_id": w.Model.Of(rig.Team, "lead")[0].Session,
	}, nil))
	_, err := w.Client.MoveOut(peer.ID, "elsewhere")
	w.Check(err)
	w.Wait("the binding to follow", func() bool { return w.Status(rig.Team).Seat("peer-api").PaneID != peer.ID })
	peer.With("MAESTRO_INSTANCE").In(w.Room).Refused("ROLE_UNPROVEN", "status")

	w.Check(w.Server.Handoff())
	lead.Must("work", "note", "w2", "after the handoff")
	peer.WaitPrompt("after the handoff")
	if launches := len(w.Launches()); launches != 3 || w.Status(rig.Team).RuntimePane != "on" {
		t.Errorf("a handoff left %d launches, and %+v", launches, w.Status(rig.Team))
	}

	w.Server.Down()
	peer.Must("work", "note", "w2", "while it is down", "--blocked")
	faultNeeds(w, "runtime", "Herdr")
	w.Check(syscall.Kill(w.PluginPID(), syscall.SIGKILL)) // as in a reboot: only the startup hook is left
	w.Check(w.Server.Up())
	w.Wait("the hook to restore the seats", func() bool { return len(w.Launches()) >= 6 })
	for _, seat := range []rig.Agent{supervisor, lead, peer} {
		faultReturned(t, w, seat)
	}
	lead.WaitPrompt("[from peer-api][w2 BLOCKED] while it is down")
	w.Wait("the old panes to go, and the names to return", func() bool {
		panes := faultPanes(w)
		named := slices.DeleteFunc(slices.Clone(panes), func(p herdr.Pane) bool { return p.Name == "" })
		return len(panes) == 4 && len(named) == 3 && w.Status(rig.Team).RuntimePane == "on"
	})
	if flags := faultFlags(w, "w1"); len(flags) > 0 {
		t.Errorf("a restart was taken for a death: %v", flags)
	}
}

func TestAStrangerWhoInheritsTheIdsIsLeftAlone(t *testing.T) {
	t.Parallel()
	w := rig.New(t, rig.Options{})
	team := w.Start("Fix the till").Team
	// The team is kept from opening again, or it might take the ids itself.
	w.StandIn.Intercept(func(method string, params map[string]any) (fault herdrtest.Fault) {
		if label, _ := params["label"].(string); method == "workspace.create" && strings.Contains(label, "#") {
			fault.Code = "timeout"
		}
		return fault
	})
	w.Check(w.Client.Call("workspace.close", map[string]string{"workspace_id": team.WorkspaceID}, nil))
	w.Server.Down()
	w.Check(w.Server.Up())
	stranger := w.OpenPane("shop g1", w.Room)
	w.Hub.With("HERDR_PANE_ID="+team.Seat("team-supervisor").PaneID).Must("team", "stop", "shop", "--emergency", "--reason", "lost")
	if panes := faultPanes(w); len(panes) != 1 || panes[0].ID != stranger.ID {
		t.Errorf("want only the stranger's %s, got %+v", stranger.ID, panes)
	}
}

func TestAnErrorFromHerdrKillsNobody(t *testing.T) {
	w, lead, peer := faultTeam(t, rig.Options{})
	w.StandIn.Intercept(func(string, map[string]any) herdrtest.Fault { return herdrtest.Fault{Code: "timeout"} })
	lead.Must("work", "note", "w2", "in the dark")
	faultNeeds(w, "runtime", "Herdr does not answer")
	w.StandIn.Intercept(nil)
	peer.WaitPrompt("in the dark")
	faultNoNeeds(w)
	if flags := faultFlags(w, "w1"); len(flags) > 0 || len(w.Launches()) != 3 {
		t.Errorf("the card has %v, after %d launches", flags, len(w.Launches()))
	}
}

func TestAStopThatFailsHalfwayGoesOnAndSparesAPersonsPane(t *testing.T) {
	w, lead, peer := faultTeam(t, rig.Options{})
	supervisor, team := w.Seat("team-supervisor"), w.Status(rig.Team)
	if refusal := supervisor.Refused("TEAM_UNFINISHED", "team", "stop", "shop"); !strings.Contains(refusal.Message, "w2 OPEN") {
		t.Errorf("the refusal does not list the work: %+v", refusal)
	}
	lead.Must("work", "accept", "w2", "--outcome", "cancelled")
	lead.Must("work", "return", "w1", "nothing to do")
	supervisor.Must("work", "accept", "w1")
	theirs, err := w.Client.CreateTab(team.WorkspaceID, "mine", w.Project, nil)
	w.Check(err)

	w.StandIn.Intercept(func(method string, params map[string]any) (fault herdrtest.Fault) {
		if method == "pane.close" && params["pane_id"] == team.RuntimePaneID {
			fault.Code = "internal_error"
		}
		return fault
	})
	w.Hub.Refused("TEAM_STOP_INCOMPLETE", "team", "stop", "shop")
	supervisor.Refused("TEAM_STOP_IN_PROGRESS", "work", "add", "one more")
	if state := w.Status(rig.Team).State; state != "RUNNING" {
		t.Errorf("half stopped, it is %s", state)
	}
	w.StandIn.Intercept(nil)
	w.Hub.Must("team", "stop", "shop")

	var closed []string
	for _, call := range w.StandIn.Calls() {
		if id, _ := call.Params["pane_id"].(string); call.Method == "pane.close" {
			closed = append(closed, id)
		}
	}
	if want := []string{peer.ID, lead.ID, team.RuntimePaneID, supervisor.ID}; !slices.Equal(slices.Compact(closed), want) {
		t.Errorf("closed %v, want %v", closed, want)
	}
	if panes := faultPanes(w); len(panes) != 1 || panes[0].TerminalID != theirs.TerminalID || panes[0].WorkspaceID == team.WorkspaceID {
		t.Errorf("want the person's pane alive in another workspace, got %+v", panes)
	}
}

func TestAnEmergencyStopNeedsNoHerdrAndNoProject(t *testing.T) {
	w, _, _ := faultTeam(t, rig.Options{})
	w.Server.Down()
	w.Hub.Sh("rm -rf " + w.Project)
	w.Hub.Refused("STORE_MISSING", "team", "stop", "shop")
	if team := w.Hub.JSON("team", "stop", "shop", "--emergency", "--reason", "all gone").Team; team.State != "STOPPED" || team.AbandonedWorkCount != 2 {
		t.Errorf("got %+v", team)
	}
	w.Check(w.Server.Up())
	w.Wait("restore to close what Herdr brought back", func() bool { return len(faultPanes(w)) == 0 })
}

func TestAnEmergencyStopEndsTheAgentsOfAHerdrThatDoesNotAnswer(t *testing.T) {
	w, _, _ := faultTeam(t, rig.Options{})
	w.StandIn.Intercept(func(string, map[string]any) herdrtest.Fault { return herdrtest.Fault{Code: "timeout"} })
	refusal := w.Hub.Refused("TEAM_STOP_INCOMPLETE", "team", "stop", "shop", "--emergency", "--reason", "it hangs")
	if !strings.Contains(refusal.Hint, "agents have been ended") {
		t.Errorf("got %+v", refusal)
	}
	for _, launch := range w.Launches() {
		w.Wait("a harness to end", func() bool { return syscall.Kill(launch.PID, 0) != nil })
	}

	w.StandIn.Intercept(nil)
	w.Wait("the stop to go on", func() bool { return w.Status(rig.Team).State == "STOPPED" })
	if panes := faultPanes(w); len(panes) > 0 {
		t.Errorf("left %+v", panes)
	}
}

func TestAStopThatIsHeldUpKeepsToTheBudget(t *testing.T) {
	t.Parallel()
	const budget = 20_000
	w := nightWorld(t, rig.Options{}, linkedHarness{name: "claude"})
	w.Start("Fix the till", "--budget", "20k")
	w.Seat("lead").WaitPrompt("w1 OPEN")
	supervisor := w.Seat("team-supervisor")
	supervisor.Must("work", "accept", "w1", "--outcome", "cancelled")
	w.StandIn.Intercept(func(method string, _ map[string]any) (fault herdrtest.Fault) {
		if method == "pane.close" {
			fault.Code = "internal_error"
		}
		return fault
	})
	w.Use(func(*model.Request) model.Reply { return model.Run("maestro team stop shop") })
	supervisor.Submit("Stop the team")

	w.Wait("the budget to be used up", func() bool {
		spent, _ := spending(w, budget)
		return spent >= budget
	})
	w.Wait("the Team Supervisor to give up", func() bool {
		if _, late := spending(w, budget); late > 1 {
			w.Fatalf("%d requests came after the one that reached the budget", late)
		}
		return supervisor.Status() != "working"
	})
}

func TestAStopRacingALaunchLeavesNothing(t *testing.T) {
	w, lead, _ := faultTeam(t, rig.Options{})
	creating, release := make(chan struct{}), make(chan struct{})
	tell := sync.OnceFunc(func() { close(creating) })
	w.StandIn.Intercept(func(method string, _ map[string]any) (fault herdrtest.Fault) {
		if began := time.Now(); method == "tab.create" {
			tell()
			// A call that its caller has given up on would leave a pane that nobody waits for.
			if <-release; time.Since(began) > 4*time.Second {
				fault.Code = "timeout"
			}
		}
		return fault
	})
	lead.Must("work", "add", "Too late", "--to", "late") // it returns, though the launch hangs
	<-creating
	stop := w.Hub.Command("team", "stop", "shop", "--emergency", "--reason", "now")
	w.Check(stop.Start())
	w.Wait("the fence", func() bool {
		fenced := strings.Contains(lead.Run("work", "note", "w1", "x").Stderr, "TEAM_STOP_IN_PROGRESS")
		return fenced || w.Status(rig.Team).State == "STOPPED" // the call may have timed out by now
	})
	close(release)
	w.Check(stop.Wait())
	if panes := faultPanes(w); len(panes) > 0 {
		t.Errorf("left %+v", panes)
	}
}

func TestTheSidebarShowsRolesItemsAndNeeds(t *testing.T) {
	w, lead, peer := faultTeam(t, rig.Options{})
	said := func(method, field string, text any) {
		t.Helper()
		w.Wait(fmt.Sprint(method, " with ", text), func() bool {
			return slices.ContainsFunc(w.StandIn.Calls(), func(c herdrtest.Call) bool { return c.Method == method && c.Params[field] == text })
		})
	}
	var done atomic.Int32
	w.StandIn.Intercept(func(_ string, params map[string]any) (fault herdrtest.Fault) {
		if params["title"] == "shop is done" && done.Add(1) == 1 {
			fault.Code = "busy"
		}
		return fault
	})
	said("tab.rename", "label", "peer-api")
	said("pane.report_metadata", "display_agent", "peer-api · w2")
	supervisor := w.Seat("team-supervisor")
	supervisor.Must("work", "note", "w1", "Which till?", "--blocked")
	said("pane.report_metadata", "display_agent", "! team-supervisor needs you")
	said("notification.show", "title", "shop needs you")
	w.Hub.Must("work", "note", "shop:w1", "The old one")
	peer.Must("work", "take", "w2")
	peer.Must("work", "return", "w2", "counted")
	lead.Must("work", "accept", "w2")
	lead.Must("status", "w1")
	lead.Must("work", "return", "w1", "fixed")
	supervisor.Must("status", "w1")
	supervisor.Must("work", "accept", "w1")
	said("workspace.rename", "label", "✓ shop g1 done")
	w.Wait("a notification that was refused to be raised again", func() bool { return done.Load() > 1 })
	w.Check(syscall.Kill(peer.Launch.PID, syscall.SIGKILL))
	said("pane.report_metadata", "clear_display_agent", true)
}

func TestAStopGoesOnWhereHerdrWantsToAsk(t *testing.T) {
	w, _, _ := faultTeam(t, rig.Options{})
	w.StandIn.Intercept(func(method string, _ map[string]any) (fault herdrtest.Fault) {
		if method == "pane.close" {
			fault.Code = "confirmation_required"
		}
		return fault
	})
	w.Hub.Must("team", "stop", "shop", "--emergency", "--reason", "enough")
	if panes := faultPanes(w); len(panes) > 0 {
		t.Errorf("left %+v", panes)
	}
}

func TestAStartEndsWhenHerdrKeepsFailingToMakePanes(t *testing.T) {
	t.Parallel()
	w := rig.New(t, rig.Options{Config: "ready_timeout: 3s\n"})
	w.StandIn.Intercept(func(method string, _ map[string]any) (fault herdrtest.Fault) {
		if method == "workspace.create" {
			fault.Code = "timeout"
		}
		return fault
	})
	w.Hub.Refused("HERDR_UNAVAILABLE", "team", "start", w.Project, "Fix the till")
	faultNeeds(w, "runtime", "Herdr does not answer")
	w.StandIn.Intercept(nil)
	w.Seat("lead")
}

func TestTheLauncherIsNotTypedIntoAHarnessThatThePersonStarts(t *testing.T) {
	t.Parallel()
	asks := "until [ \"$answer\" = yes ]; do printf 'Go on? '; read -r answer; done\n"
	w := rig.New(t, rig.Options{Shell: "bash", Untrusted: true, Files: map[string]string{".bashrc": asks + "claude\n", ".bash_profile": ". ~/.bashrc\n"}})
	w.Hub.Refused("SEAT_NOT_READY", "team", "start", w.Project, "Fix the till")
	faultNeeds(w, "lead", "waits for an answer")
	pane := w.Pane(w.Status(rig.Team).Seat("lead").PaneID)
	pane.Type("yes\r")
	pane.WaitScreen("Trust this folder?")
	before, asked := len(w.StandIn.Input(pane.ID)), faultCalls(w, "pane.process_info")
	// The screen must stand for a second before a line is typed, and then Herdr is asked what runs.
	w.Wait("two looks at what runs in the pane", func() bool { return faultCalls(w, "pane.process_info") >= asked+2 })
	if input := w.StandIn.Input(pane.ID)[before:]; len(input) > 0 {
		t.Errorf("the dialog received %q", input)
	}
}
