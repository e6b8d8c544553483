//go:build harness || live

package e2e

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"maestro/profiles"
	"maestro/scripts/rig"
	"maestro/scripts/rig/model"
)

// The conformance suite's cases on what a seat is launched with.

func TestHarnessSeatConformance(t *testing.T) { onEachLinkedHarness(t, rig.Options{}, seatConformance) }

func seatConformance(t *testing.T, options rig.Options, h linkedHarness) {
	const own = "Always sign as Ada."
	const check = "touch built && touch tested"
	options.Config = "projects:\n  ~/code/shop:\n    check: " + check + "\n"
	options.Files = map[string]string{
		h.ownInstructions:            own,
		"maestro/profiles/lead.yaml": "model: " + h.model + "\neffort: high\n",
	}
	team := startLinkedTeam(t, options, h)
	lead := team.lead

	t.Log("the profile, the role and the person's own instructions")
	last := lead.Last()
	realCheckRole(t, last)
	if !strings.Contains(string(last.Raw), own) || !strings.HasSuffix(h.model, last.Model) || last.Effort != "high" {
		t.Errorf("want %q on %s at high effort, got %s at %q", own, h.model, last.Model, last.Effort)
	}

	t.Log("Maestro's commands and the check need no approval, and talk goes through Maestro")
	realDo(team.World, lead,
		"maestro status | head -n 30",
		"maestro work note w1 '/etc/hosts is wrong' && maestro status",
		"maestro work note w1 - <<'EOF'\nTwo > one\nEOF",
		"cd "+team.Project+" && maestro status",
		check,
		`herdr agent prompt team-supervisor "A word from below"`)
	if talk := team.supervisor.WaitPrompt("A word from below"); !strings.HasPrefix(talk, "[from lead]") {
		t.Errorf("talk arrived as %q", talk)
	}
	if h.name != "claude" { // its own rules ask about a command after a here-document's &&
		realDo(team.World, lead, "maestro work note w1 - <<'EOF' && maestro status\nThree > two\nEOF")
	}
	path := realDo(team.World, lead, "printenv PATH")
	if before, _, found := strings.Cut(path, filepath.Join(team.Room, "bin")); !found || strings.Contains(before, "/usr/") {
		t.Errorf("a herdr of the system's would come before Maestro's in %s", path)
	}

	t.Log("output up to its limit reaches the model whole")
	const line = "Every one of these lines must reach the model, with nothing cut from it.\n"
	lines := profiles.OutputLimit(h.name)/len(line) - 1
	team.Write(team.Project+"/long.txt", strings.Repeat(line, lines))
	team.Write(team.Project+"/greet.sh", `cat "$1"`)
	if got := strings.Count(realDo(team.World, lead, "sh greet.sh long.txt"), line); got != lines {
		t.Errorf("%d of %d lines arrived", got, lines)
	}
	team.rest()

	t.Log(endsTurns)
	const ending = "maestro work note w1 Resting --end-turn"
	lead.Order(model.Run(ending))
	team.Wait("the note", func() bool { return strings.Contains(team.Hub.Must("status", rig.Team+":w1"), "Resting") })
	team.await("idle")
	if !h.can(endsTurns) {
		team.rest() // that idle may be from before the turn
	}
	if ended := lead.Last().Reply.Command == ending; ended != h.can(endsTurns) {
		t.Errorf("the turn ended with no request: %t", ended)
	}
	team.hears()

	t.Log(asks)
	lead.Order(model.Reply{Command: "maestro status > widened.txt", Approval: true})
	if !h.can(asks) {
		team.Wait("the command to run", func() bool { return team.Read(filepath.Join(team.Project, "widened.txt")) != "" })
		return
	}
	team.await("dialog")

	t.Log("a command between two here-documents is asked about too")
	const between = "maestro work note w1 - <<'EOF' && git tag unasked\nOne\nEOF\nmaestro work note w1 - <<'EOF'\nTwo\nEOF"
	team.supervisor.Rest()
	team.supervisor.Order(model.Reply{Command: between, Approval: true})
	team.Wait("the Team Supervisor to ask", func() bool {
		if team.Read(filepath.Join(team.Project, ".git/refs/tags/unasked")) != "" {
			team.Fatalf("this ran unasked: %s", between)
		}
		return team.Status(rig.Team).Seat("team-supervisor").Activity == "dialog"
	})
}

func TestHarnessTableHasTheAbilitiesThatAreTested(t *testing.T) {
	page, err := os.ReadFile("../../docs/harnesses.md")
	if err != nil {
		t.Fatal(err)
	}
	for _, h := range linkedHarnesses {
		if profiles.Quirks(h.name).CannotEndTurn == h.can(endsTurns) {
			t.Errorf("the quirks are wrong about %s: %s", h.name, endsTurns)
		}
	}
	for _, a := range []ability{notesMidTurn, knowsLimit, asks, endsTurns} {
		_, rest, _ := strings.Cut(string(page), "| "+string(a)+" |")
		cells := strings.Split(rest, "|")
		for i, h := range linkedHarnesses {
			if i >= len(cells) || strings.HasPrefix(cells[i], " yes") != h.can(a) {
				t.Errorf("the table is wrong about %s: %s", h.name, a)
			}
		}
	}
}

func TestHarnessOpenCode1IsRefusedByName(t *testing.T) {
	w := realWorld(t, rig.Options{Harnesses: []string{"opencode"}}, "")
	program := filepath.Join(w.Dir, "bin", "opencode")
	w.Check(os.Remove(program))
	w.Check(os.Chmod(w.Write(program, "#!/bin/sh\necho 1.19.5\n"), 0o700))
	r := w.Hub.Run("team", "start", w.Project, "Fix the till")
	if r.Exit == 0 || !strings.Contains(r.Stdout+r.Stderr, "OpenCode 1 (1.19.5)") {
		t.Errorf("the start gave %v", r)
	}
}

func TestHarnessOpenCodesSubagentRunsTheSeatsCommandsUnasked(t *testing.T) {
	t.Parallel()
	const task = "Count the coins for me"
	w := realWorld(t, rig.Options{Harnesses: []string{"opencode"}}, "")
	lead := realStart(w)
	w.Use(func(r *model.Request) model.Reply {
		if !strings.Contains(r.Prompt(), task) {
			return model.Reply{}
		}
		return r.Each("maestro work take w1 && maestro work note w1 - <<'EOF'\nSeven coins\nEOF")
	})
	input := map[string]any{"description": "Count", "prompt": task, "agent": "general"}
	lead.Order(model.Reply{Calls: []model.Call{{Tool: "subagent", Input: input}}})
	w.Wait("the subagent's note", func() bool { return strings.Contains(w.Hub.Must("status", rig.Team+":w1"), "Seven coins") })
}

func TestHarnessSeatWithNoLinkIsNeverTypedInto(t *testing.T) {
	team := startLinkedTeam(t, rig.Options{RealHarnesses: true, Shell: "bash"}, linkedHarness{name: "pi"})
	folder := filepath.Dir(filepath.Dir(team.lead.Launch.Args[1]))
	team.Write(filepath.Join(folder, "harness", "extension.mjs"), "export default function () {}")
	team.lead.Submit("/reload")
	team.awaitNeed("link")
	note := team.note()
	team.awaitHeld(note, "link")
	if typed, _ := team.tap.counts(team.lead.ID); typed != team.launchLines {
		t.Errorf("Maestro typed into the pane %d times", typed-team.launchLines)
	}
}

func TestHarnessWhatIsDeniedStaysDeniedBesideAllow(t *testing.T) {
	for name, files := range map[string]map[string]string{
		"copilot": {"maestro/profiles/lead.yaml": "disallowed_tools: [shell(git tag), shell(head)]"},
		"opencode": {"code/shop/opencode.json": `{"permission": {"bash": {
			"git tag *": "deny", "head *": "deny", "maestro decide *": "deny", "touch *": "deny"}}}`},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			config := realQuiet + "projects:\n  ~/code/shop:\n    check: touch checked\n    allow: [git, expr 1]\n"
			w := rig.New(t, rig.Options{RealHarnesses: true, Shell: "bash", Harnesses: []string{name}, Files: files, Config: config})
			w.Write(".bashrc", w.Read(".bashrc")+"\nalias copilot=\"copilot --deny-tool 'shell(maestro decide:*)' 'shell(touch)'\"\n")
			lead := realStart(w)
			realDo(w, lead, "git branch allowed", "expr 1 + 1", "maestro status | tail -n 1", "maestro work note w1 'Never git tag'")
			for _, step := range realTry(w, lead, "git tag v1", "maestro status | head -n 1", "maestro decide Cash", "touch checked") {
				if !strings.Contains(step.Output, "denied") {
					t.Errorf("want a refusal, got %+v", step)
				}
			}
		})
	}
}

// If a joined line stops asking, the harness can lose its quirk.
func TestHarnessThatAsksAboutAJoinedLineIsNotToldToJoin(t *testing.T) {
	for name, files := range map[string]map[string]string{
		"copilot":  nil,
		"opencode": {"code/shop/opencode.json": `{"permission": {"bash": {"*": "ask", "cat *": "allow"}}}`},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := rig.New(t, rig.Options{RealHarnesses: true, Shell: "bash", Harnesses: []string{name}, Files: files, Config: realQuiet})
			w.Write(w.Project+"/cart.txt", "a cart")
			lead := realStart(w)
			realDo(w, lead, "maestro status", "cat cart.txt", "maestro status && maestro status w1")
			if first := lead.WaitPrompt("next: maestro work take w1"); strings.Contains(first+lead.Last().Instructions, "<your ") {
				t.Errorf("the Lead is told to join, in its role or in %q", first)
			}
			lead.Order(model.Reply{Command: "maestro status && cat cart.txt", Approval: true})
			w.Wait("the Lead to ask", func() bool {
				return slices.ContainsFunc(w.Status(rig.Team).Roles, func(r rig.Role) bool { return r.Name == "lead" && r.Activity == "dialog" })
			})
		})
	}
}

func TestHarnessCopilotWithAcceptEditsAsksOnlyAboutCommands(t *testing.T) {
	t.Parallel()
	files := map[string]string{"maestro/profiles/lead.yaml": "permission: acceptEdits"}
	w := rig.New(t, rig.Options{RealHarnesses: true, Shell: "bash", Harnesses: []string{"copilot"}, Files: files, Config: realQuiet})
	realStart(w)
	for seat, writes := range map[string]bool{"lead": true, "team-supervisor": false} {
		path := filepath.Join(w.Project, seat+".txt")
		w.Seat(seat).Order(model.Reply{Calls: []model.Call{
			{Tool: "create", Input: map[string]any{"path": path, "file_text": "a cart"}},
			{Tool: "bash", Input: map[string]any{"command": "sleep 0", "description": "A command"}},
		}}, model.Reply{Command: "git commit --allow-empty -m Cart", Approval: true})
		w.Wait(seat+" to ask", func() bool {
			return slices.ContainsFunc(w.Status(rig.Team).Roles, func(r rig.Role) bool { return r.Name == seat && r.Activity == "dialog" })
		})
		if written := w.Read(path) != ""; written != writes {
			t.Errorf("%s has written its file unasked: %t", seat, written)
		}
	}
}

func TestHarnessFiveFinishOneJob(t *testing.T) { fiveHarnesses(t, rig.Options{}) }

var diffCommand = regexp.MustCompile(`maestro slp diff \w+`)

// fiveHarnesses has a Hub agent and four seats, each on another harness, work in worktrees under a check.
func fiveHarnesses(t *testing.T, options rig.Options) {
	cast := map[string]string{"team-supervisor": "codex", "lead": "opencode", "peer-code": "pi", "peer-docs": "copilot"}
	options.Harnesses = []string{"claude", "codex", "pi", "opencode", "copilot"}
	options.Config = realQuiet + "projects:\n  ~/code/shop:\n    check: test -s README.md\n    allow: [sh greet.sh]\n"
	w := realWorld(t, options, "")
	task := rig.TaskTeam()
	w.Use(func(r *model.Request) model.Reply {
		reply := task(r)
		reply.Command = strings.Replace(reply.Command, "--to docs", "--to docs --profile docs --worktree", 1)
		if reply.Command == "cat USAGE.md" { // the file is in the worktree until it is accepted
			diffs := diffCommand.FindAllString(w.Hub.Run("status", rig.Team+":w3").Stdout, -1)
			reply.Command = diffs[len(diffs)-1]
		}
		return reply
	})
	w.Patience *= 2
	for profile, seat := range map[string]string{"team-supervisor": "team-supervisor", "lead": "lead", "peer": "peer-code", "docs": "peer-docs"} {
		w.WriteProfile(profile, "harness: "+cast[seat]+"\n")
	}
	hub := w.HubAgent("claude")
	if step := hub.Do("maestro team start " + w.Project + ` "` + rig.TaskObjective + `"`); step.Exit != 0 {
		w.Fatalf("the Hub Supervisor got %+v", step)
	}
	hub.WaitPrompt("[from team-supervisor][shop:w1 DONE]")
	w.Seat("peer-docs").WaitPrompt(rig.TaskThanks)
	for _, role := range w.Status(rig.Team).Roles {
		if got := w.Seat(role.Name).Last().Harness; got != cast[role.Name] || role.Delivery != "link" {
			t.Errorf("%s runs on %s by %s", role.Name, got, role.Delivery)
		}
		if slices.ContainsFunc(w.Model.Commands(rig.Team, role.Name), func(s model.Step) bool { return strings.HasPrefix(s.Output, "error: ") }) {
			t.Errorf("%s was refused a command", role.Name)
		}
	}
	if report := w.Hub.Must("report", rig.Team); !strings.Contains(report, "`test -s README.md` **passed") {
		t.Errorf("want the check in:\n%s", report)
	}
	if got := w.Hub.In(w.Project).Sh("sh greet.sh Ada && cat USAGE.md"); !strings.Contains(got.Stdout, "Try: sh greet.sh Ada") {
		t.Errorf("the project lacks the team's work: %v", got)
	}
}
