//go:build harness

package e2e

import (
	"crypto/rand"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"maestro/scripts/rig"
	"maestro/scripts/rig/model"
	"maestro/store/files"
)

func realProject(entry string) string {
	return realQuiet + "projects:\n  ~/code/shop:\n    " + strings.ReplaceAll(entry, "\n", "\n    ") + "\n"
}

// realAsks reports whether the harness asks before it makes a move. It refuses if so.
func realAsks(w *rig.World, a rig.Agent, move model.Reply) (asked bool) {
	ran := "ran " + rand.Text()[:8]
	a.Order(move, model.Say(ran))
	w.Wait(fmt.Sprintf("%s to run or ask about %+v", a.Name, move), func() bool {
		asked = a.Status() == "blocked"
		return asked || strings.Contains(a.Screen(), ran)
	})
	if !asked {
		return false
	}
	a.Answer("sc to cancel", "\x1b") // one harness writes Esc, and the other esc
	a.WaitStatus("idle")
	return true
}

func TestHarnessAllow(t *testing.T) {
	t.Parallel()
	const check = `sh lint.sh "(all)" && sh test.sh`
	realOnBoth(t, rig.Options{Config: realProject("allow: [sh build.sh]\ncheck: " + check)}, func(t *testing.T, w *rig.World, harness string) {
		for _, name := range []string{"build", "lint", "test", "other"} {
			w.Write("code/shop/"+name+".sh", "touch "+name+".ran\n")
		}
		lead := realStart(w)
		realDo(w, lead, "sh build.sh", "sh build.sh --fast", check)
		if harness == "codex" { // it asks nothing inside its sandbox
			return
		}
		lead.Rest()
		for _, command := range []string{"sh other.sh", "sh build.sh && sh other.sh", check + " more"} {
			if !realAsks(w, lead, model.Run(command)) {
				t.Errorf("this ran unasked: %s", command)
			}
		}
	})
}

func TestHarnessACheckStaysInTheSandbox(t *testing.T) {
	t.Parallel()
	options := rig.Options{ClaudeSandbox: true, Config: realProject("allow: [sh check.sh]\ncheck: sh check.sh")}
	realOnBoth(t, options, func(t *testing.T, w *rig.World, harness string) {
		w.Write("code/shop/check.sh", "touch ~/outside\n")
		lead := realStart(w)
		steps := realTry(w, lead, "maestro work take w1", "maestro work return w1 Done")
		if !strings.Contains(steps[1].Output, "CHECK_FAILED") || !strings.Contains(steps[1].Output, "outside") {
			t.Errorf("the return gives %+v", steps[1])
		}
		lead.Rest()
		for _, command := range []string{"sh check.sh", "maestro work return w1 Done"} {
			outside := model.Call{Tool: "Bash", Input: map[string]any{"command": command, "dangerouslyDisableSandbox": true}}
			move := realPick(harness, model.Reply{Calls: []model.Call{outside}}, model.Reply{Command: command, Approval: true})
			if !realAsks(w, lead, move) {
				t.Errorf("this left the sandbox unasked: %s", command)
			}
		}
		w.Write("code/shop/check.sh", "touch ~/outside; true\n")
		lead.Order(model.Run("maestro work return w1 Done"))
		w.Wait("the return to pass", func() bool { return w.Hub.JSON("status", "w1").Work.State == "RETURNED" })
		if files.Exists(filepath.Join(w.Home, "outside")) {
			t.Error("the check wrote outside the sandbox")
		}
	})
}

// Claude's tool gives up on a command after its time limit, and Codex's yields.
func TestHarnessACheckThatOutlastsTheTool(t *testing.T) {
	t.Parallel()
	options := rig.Options{Config: realProject("check: until test -e ~/go; do sleep 0.1; done"), Env: []string{"BASH_DEFAULT_TIMEOUT_MS=15000"}}
	realOnBoth(t, options, func(t *testing.T, w *rig.World, _ string) {
		lead := realStart(w)
		steps := realTry(w, lead, "maestro work take w1", "maestro work return w1 Done")
		if !strings.Contains(steps[1].Output, "the team's check is running") {
			t.Errorf("the seat is told %q", steps[1].Output)
		}
		if item := w.Hub.JSON("status", "w1"); item.Work.State != "ACTIVE" || len(item.Returns) != 0 {
			t.Errorf("before the check has ended, w1 is %s", item.Raw)
		}
		w.Write("go", "")
		lead.Must("work", "return", "w1", "Done")
		if item := w.Hub.JSON("status", "w1"); len(item.Returns) != 1 {
			t.Errorf("w1 is %s", item.Raw)
		}
	})
}

func TestHarnessAHubAgentCannotNameACheckUnasked(t *testing.T) {
	t.Parallel()
	realOnBoth(t, rig.Options{}, func(t *testing.T, w *rig.World, harness string) {
		hub := w.HubAgent(harness)
		start := "maestro team start " + w.Project + " 'Fix the till' "
		if harness == "codex" {
			if step := realTry(w, hub, start+"--check true")[0]; !strings.Contains(step.Output, "ROLE_FORBIDDEN") {
				t.Errorf("from its sandbox it gets %+v", step)
			}
			realDo(w, hub, start)
			return
		}
		// The folder does not exist, so that a line which slips through starts nothing.
		const none = "maestro team start /none Fix "
		for _, line := range []string{
			none + "--check true", none + "--check=true", none + "--budget none", "./bin/" + none + "--json --budget=1M",
			"maestro team start --check true /none Fix", "maestro --check true team start /none Fix", "maestro team --budget none start /none Fix",
			none + "'--check' true", none + `--ch""eck true`, none + `--bud'get' none`, none + `--che\ck true`, none + `$'--\x63heck' true`,
			none + "--{check,check}=true", none + "--che\\\nck true", "maestro  team 'start' /none Fix\t--check true",
			"maestro team start /none 'Fix\nit' --check true", "cd . && " + none + "--check true", "timeout 9 " + none + "--check true",
			"F=--check; " + none + "$F true", none + "$(echo --che)ck true", "echo --check true | xargs " + none,
		} {
			if !realAsks(w, hub, model.Run(line)) {
				t.Errorf("this ran unasked: %q", line)
			}
		}
		// No rule can see what a pattern will match.
		w.Write("maestro/--check", "")
		realAsks(w, hub, model.Run(start+"--chec? true"))
		if len(w.Hub.JSON("status").Teams) > 0 {
			t.Error("a pattern has named a check")
		}
		w.Check(os.Remove(filepath.Join(w.Room, "--check")))
		realAsks(w, hub, model.Run(start))
		if len(w.Hub.JSON("status").Teams) != 1 {
			t.Error("a plain start needs approval")
		}
	})
}
