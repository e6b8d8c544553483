package e2e

import (
	"database/sql"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"

	_ "github.com/mattn/go-sqlite3"

	"maestro/scripts/rig"
)

var crashStride = flag.Int("crash-stride", 17, "the crash matrix tries every nth point; make test-crash tries them all")

// A crashPoint is the nth time that an operation comes to a failpoint.
type crashPoint struct {
	name string
	nth  int
}

// crashPoints lists both sides of each step that took effect. A call that Herdr refused is no
// step: it changed nothing, and is repeated for as long as Herdr is slow.
func crashPoints(hits []string) (points []crashPoint) {
	counts := map[string]int{}
	for _, hit := range hits {
		step, tookEffect := strings.CutPrefix(hit, "after ")
		if tookEffect {
			counts[step]++
			points = append(points, crashPoint{"before " + step, counts[step]}, crashPoint{hit, counts[step]})
		}
	}
	return points
}

// A crashMatrix runs rounds of a start, an add and a stop.
type crashMatrix struct {
	t      *testing.T
	w      *rig.World
	points map[string][]crashPoint // by operation, as the first round met them
	rounds int
	kills  int
}

// run runs an operation, and kills the plugin process at the operation's point with this index.
func (m *crashMatrix) run(name string, index, wantPanes int, operation func()) {
	w := m.w
	var point crashPoint
	if index < len(m.points[name]) {
		point = m.points[name][index]
	}
	failpoint := filepath.Join(w.Room, "failpoint")
	w.Write(failpoint, point.name+" "+strings.Repeat("*", point.nth)+"\n")
	operation()
	w.Wait(fmt.Sprintf("%d panes after a kill of %s at %v", wantPanes, name, point), func() bool { return len(faultPanes(w)) == wantPanes })
	m.settle()
	hits := strings.Split(w.Read(failpoint), "\n")[1:]
	w.Check(os.Remove(failpoint))

	switch {
	case m.rounds == 1:
		m.points[name] = crashPoints(hits)
	case point.nth == 0: // this operation has fewer points than another
	case crashCount(hits, point.name) < point.nth:
		m.t.Errorf("%s never came to %v.\nThe first round: %v\nThis round: %v", name, point, m.points[name], crashPoints(hits))
	default:
		m.kills++
	}
}

// settle waits for the steps that follow an operation's reply, so that they count as that
// operation's and not as the next one's.
func (m *crashMatrix) settle() {
	w := m.w
	w.Wait("every seat to be named", func() bool {
		for _, role := range w.Status(rig.Team).Roles {
			agent, _ := w.Client.Agent(role.PaneID)
			if role.State != "gone" && role.PaneID != "" && agent.Name != role.AgentName {
				return false
			}
		}
		return true
	})
	w.Hub.Must("slp", "restore") // it returns after a whole pass
}

func (m *crashMatrix) round(index int) {
	w := m.w
	m.rounds++
	var card string
	m.run("start", index, 4, func() {
		card = w.Start("Fix the till").Work.ID
		// The Lead's notice goes out after the reply, and its steps belong to the start.
		w.Seat("lead").WaitPrompt(card + " OPEN")
	})
	lead := w.Seat("lead")
	lead.Must("work", "take", card)
	m.run("add", index, 5, func() {
		id := lead.JSON("work", "add", "Count the coins", "--to", "api").Work.ID
		w.Seat("peer-api").WaitPrompt(id + " OPEN")
	})
	m.run("stop", index, 1, func() {
		team := w.Hub.JSON("team", "stop", "shop", "--emergency", "--reason", "next round").Team
		if team.State != "STOPPED" || team.Generation != m.rounds || team.AbandonedWorkCount != 2 {
			w.Fatalf("after kills at point %d: %+v", index, team)
		}
	})
	if launches := len(w.Launches()); launches != 1+3*m.rounds {
		w.Fatalf("after kills at point %d there have been %d launches in %d rounds", index, launches-1, m.rounds)
	}
	crashCheckStores(m.t, w)
	// The next start must make and migrate a project store too, or it would lack those points.
	w.Check(os.RemoveAll(filepath.Join(w.Project, ".git", "maestro")))
}

// TestCrashMatrix kills the plugin process before and after each commit and each Herdr call of a
// start, an add and a stop. The commands must succeed all the same, and nothing may be doubled.
func TestCrashMatrix(t *testing.T) {
	t.Parallel()
	w := rig.New(t, rig.Options{})
	bystander := w.HubAgent("claude")
	w.Check(w.Client.RenameAgent(bystander.ID, "lead-shop"))

	m := &crashMatrix{t: t, w: w, points: map[string][]crashPoint{}}
	m.round(0) // with no points yet, it only lists them
	most := 0
	for name, points := range m.points {
		if len(points) == 0 {
			t.Errorf("%s has no points", name)
		}
		most = max(most, len(points))
	}
	for index := *crashStride - 1; index < most; index += *crashStride {
		m.round(index)
	}
	t.Logf("%d kills in %d rounds", m.kills, m.rounds)

	// Of all those teams nothing is left, and the bystander with the Lead's name lives.
	w.Wait("the seats' processes to end", func() bool {
		for _, command := range w.Processes() {
			if strings.Contains(command, "slp team") || strings.Contains(command, "slp runtime") {
				return false
			}
		}
		return true
	})
	if left, _ := os.ReadDir(filepath.Join(w.Room, ".maestro", "run")); len(left) > 0 {
		t.Errorf("temporary folders are left: %v", left)
	}
	if agent, err := w.Client.Agent("lead-shop"); err != nil || agent.ID != bystander.ID {
		t.Errorf("the bystander is %+v, %v", agent, err)
	}
}

func crashCount(hits []string, name string) int {
	return strings.Count(strings.Join(hits, "\n")+"\n", name+"\n")
}

func crashCheckStores(t *testing.T, w *rig.World) {
	t.Helper()
	for _, path := range []string{filepath.Join(w.Room, ".maestro", "hub.db"), filepath.Join(w.Project, ".git", "maestro", "shop.db")} {
		db, err := sql.Open("sqlite3", "file:"+path+"?mode=ro")
		w.Check(err)
		var verdict string
		w.Check(db.QueryRow("PRAGMA integrity_check").Scan(&verdict))
		if verdict != "ok" {
			t.Errorf("%s: %s", path, verdict)
		}
		w.Check(db.Close())
	}
}

// crashCheckNotes checks that each acknowledged note is stored once, and any other at most once.
func crashCheckNotes(t *testing.T, w *rig.World, acknowledged *sync.Map) {
	t.Helper()
	stored := map[string]int{}
	for _, note := range w.Hub.JSON("status", "w1").Notes {
		stored[note.Body]++
	}
	for text, ok := range acknowledged.Range {
		if count := stored[text.(string)]; count > 1 || ok.(bool) && count == 0 {
			t.Errorf("%.20q was acknowledged: %v, and is stored %d times", text, ok, count)
		}
	}
	crashCheckStores(t, w)
}

func TestThirtyTwoWritersUnderRandomKills(t *testing.T) {
	w := rig.New(t, rig.Options{})
	w.Start("Fix the till")
	lead := w.Seat("lead")
	const writers, each, killEvery = 32, 3, 8
	var acknowledged sync.Map
	var written atomic.Int32
	var killing sync.Mutex
	killed := map[int]bool{}
	kill := func() {
		killing.Lock()
		defer killing.Unlock()
		result := w.Hub.Run("slp", "status", "--json")
		status, err := rig.ParseData(result.Stdout)
		if err != nil || status.Service.PID <= 0 {
			t.Errorf("no plugin process to kill: %v", result)
			return
		}
		if err := syscall.Kill(status.Service.PID, syscall.SIGKILL); err != nil {
			t.Error(err)
		}
		killed[status.Service.PID] = true
	}
	var all sync.WaitGroup
	for writer := range writers {
		all.Go(func() {
			for n := range each {
				text := fmt.Sprint("note ", writer, " ", n)
				result := lead.Run("work", "note", "w1", text)
				acknowledged.Store(text, result.Exit == 0)
				if result.Exit != 0 {
					t.Errorf("a writer saw a failure: %v", result)
				}
				// The other writers are at any point of their calls.
				count := written.Add(1)
				if count%killEvery == 1 {
					kill()
				}
			}
		})
	}
	all.Wait()
	if want := writers * each / killEvery; len(killed) != want {
		t.Errorf("%d plugin processes were killed, want %d", len(killed), want)
	}
	crashCheckNotes(t, w, &acknowledged)
}
