package e2e

import (
	"database/sql"
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"

	_ "github.com/mattn/go-sqlite3"

	"maestro/scripts/rig"
)

var crashStride = flag.Int("crash-stride", 17, "the crash matrix tries every nth point; make test-crash tries them all")

// TestCrashMatrix kills the plugin process before and after each commit and each Herdr call of a
// start, an add and a stop. The commands must succeed all the same, and nothing may be doubled.
func TestCrashMatrix(t *testing.T) {
	t.Parallel()
	w := rig.New(t, rig.Options{})
	bystander := w.HubAgent("claude")
	w.Check(w.Client.RenameAgent(bystander.ID, "lead-shop"))
	failpoint := filepath.Join(w.Room, "failpoint")
	// The first round only lists each operation's points. Each later one kills at one of them.
	points, kills, missed := map[string][]string{}, 0, []string{}
	rounds, most := 0, 0
	for point := -1; point < most; point += *crashStride {
		rounds++
		under := func(name string, wantPanes int, operation func()) {
			order := "none"
			if 0 <= point && point < len(points[name]) {
				at := points[name][point]
				order = at + " " + strings.Repeat("*", crashCount(points[name][:point+1], at))
			}
			w.Write(failpoint, order+"\n")
			operation()
			w.Wait(fmt.Sprintf("%d panes after a kill of %s %s", wantPanes, name, order), func() bool { return len(faultPanes(w)) == wantPanes })
			w.Hub.Must("slp", "restore") // it returns after a whole pass
			hits := strings.Split(strings.TrimSpace(w.Read(failpoint)), "\n")[1:]
			w.Check(os.Remove(failpoint))
			if point < 0 {
				// A rename is repeated for as long as Herdr is slow to see the agent.
				renames := 0
				hits = slices.DeleteFunc(hits, func(hit string) bool {
					if strings.HasSuffix(hit, "agent.rename") {
						renames++
					}
					return strings.HasSuffix(hit, "agent.rename") && renames > 4
				})
				points[name], most = hits, max(most, len(hits))
			} else if order != "none" && crashCount(hits, strings.TrimRight(order, " *")) >= strings.Count(order, "*") {
				kills++
			} else if order != "none" {
				missed = append(missed, name+": "+order) // a call that is repeated only when Herdr is slow
			}
		}
		var card string
		under("start", 4, func() { card = w.Start("Fix the till").Work.ID })
		lead := w.Seat("lead")
		lead.Must("work", "take", card)
		under("add", 5, func() {
			id := lead.JSON("work", "add", "Count the coins", "--to", "api").Work.ID
			w.Seat("peer-api").WaitPrompt(id + " OPEN")
		})
		under("stop", 1, func() {
			team := w.Hub.JSON("team", "stop", "shop", "--emergency", "--reason", "next round").Team
			if team.State != "STOPPED" || team.Generation != rounds || team.AbandonedWorkCount != 2 {
				w.Fatalf("after kills at point %d: %+v", point, team)
			}
		})
		if launches := len(w.Launches()); launches != 1+3*rounds {
			w.Fatalf("after kills at point %d there have been %d launches in %d rounds", point, launches-1, rounds)
		}
	}
	if 2*kills <= len(missed) {
		t.Errorf("only %d kills; never reached: %v", kills, missed)
	}
	t.Logf("%d kills in %d rounds; not reached again: %q", kills, rounds, missed)
	crashCheckStores(t, w)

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
		if w.Check(db.QueryRow("PRAGMA integrity_check").Scan(&verdict)); verdict != "ok" {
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
	const writers, each, mostKills = 32, 3, 5
	var acknowledged sync.Map
	var kills atomic.Int32
	var pid atomic.Int64
	pid.Store(int64(w.PluginPID()))
	var all sync.WaitGroup
	for writer := range writers {
		all.Go(func() {
			random := rand.New(rand.NewPCG(1, uint64(writer)))
			for n := range each {
				text := fmt.Sprint("note ", writer, " ", n)
				result := lead.Run("work", "note", "w1", text)
				if acknowledged.Store(text, result.Exit == 0); result.Exit != 0 {
					t.Errorf("a writer saw a failure: %v", result)
				}
				if random.IntN(10) > 0 || kills.Load() >= mostKills {
					continue
				}
				// The swap keeps a pid from being killed twice.
				if victim := pid.Swap(0); victim != 0 {
					_ = syscall.Kill(int(victim), syscall.SIGKILL)
					kills.Add(1)
					next, _ := rig.ParseData(w.Hub.Run("slp", "status", "--json").Stdout)
					pid.Store(int64(next.Service.PID))
				}
			}
		})
	}
	all.Wait()
	if kills.Load() == 0 {
		t.Error("the plugin process was never killed")
	}
	crashCheckNotes(t, w, &acknowledged)
}
