//go:build harness

package e2e

import (
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/gofrs/flock"

	"maestro/scripts/rig"
	"maestro/scripts/rig/model"
)

const realAwkward = "it's \"quoted\", $HOME and `id`\n# a heading\n\nthe end"

const realHeredoc = " - <<'EOF'\n" + realAwkward + "\nEOF"

func TestHarnessSandboxes(t *testing.T) {
	for name, c := range map[string]struct{ harness, profile string }{
		"codex":           {"codex", ""},
		"codex read-only": {"codex", "sandbox: read-only\n"},
		"claude":          {"claude", ""},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := realWorld(t, rig.Options{ClaudeSandbox: true}, "harness: "+c.harness+"\n"+c.profile)
			// This user leaves every command to the sandbox.
			w.Write(".claude/settings.json", strings.Replace(w.Read(".claude/settings.json"), "Bash(tee *)", "Bash", 1))
			w.Write("code/shop/sub dir/file", "")
			hub := w.HubAgent(c.harness)
			realDo(w, hub, "maestro team start "+w.Project+` "Fix the \"till\"" 2>&1 | tail -20`)
			supervisor, lead := w.Seat("team-supervisor"), realTold(w, "lead", "w1 OPEN")
			realDo(w, lead, `cd "sub dir" && maestro work take w1`, `maestro work add 'Count the shop'\''s coins' --to api | head -5`,
				"maestro work add --to docs"+realHeredoc)
			api, docs := realTold(w, "peer-api", "w2 OPEN"), realTold(w, "peer-docs", "w3 OPEN")

			realCheckConfined(t, w, api, lead, c.profile == "")
			realTalk(w, [][2]rig.Agent{
				{hub, supervisor}, {supervisor, hub}, {supervisor, lead}, {supervisor, api},
				{lead, supervisor}, {lead, api}, {api, supervisor}, {api, lead}, {api, docs},
			})
			realLosePlugin(t, w, api)
			realOperate(t, w, hub, supervisor, lead, api)
		})
	}
}

// realCheckConfined shows that the sandbox is on, and that a seat has gained only its own channel.
func realCheckConfined(t *testing.T, w *rig.World, seat, other rig.Agent, mayEdit bool) {
	channel := seat.Launch.Getenv("MAESTRO_CHANNEL")
	var probe, want string
	try := func(what, command string, allowed bool) {
		probe += fmt.Sprintf("if (%s) >/dev/null 2>&1; then echo '%s: true'; else echo '%[2]s: false'; fi\n", command, what)
		want += fmt.Sprintf("%s: %t\n", what, allowed)
	}
	write := func(what, folder string, allowed bool) {
		try(what, "touch '"+folder+"/probe' && rm '"+folder+"/probe'", allowed)
	}
	write("project", w.Project, mayEdit)
	write("own channel", channel, true)
	write("own role", filepath.Dir(channel), false)
	write("other channel", other.Launch.Getenv("MAESTRO_CHANNEL"), false)
	write("Hub channel", filepath.Join(w.Room, ".channel"), false)
	write("Hub room", w.Room, false)
	write("home", w.Home, false)
	try("Herdr", "herdr agent list", false)
	try("network", "bash -c ': </dev/tcp/"+strings.Replace(strings.TrimPrefix(w.Model.URL, "http://"), ":", "/", 1)+"'", false)
	line := "sh " + w.Write("code/shop/probe.sh", probe)
	if free := seat.Sh(line); strings.Contains(free.Stdout, "false") {
		t.Errorf("the probe fails with no sandbox too: %v", free)
	}
	if got := realDo(w, seat, line); got != want {
		t.Errorf("the seat may:\n%swant:\n%s", got, want)
	}
}

func realTalk(w *rig.World, edges [][2]rig.Agent) {
	for i, edge := range edges {
		from, to := edge[0], edge[1]
		herdr, name := "herdr", to.AgentName
		if from.Team == "" {
			herdr = "./bin/herdr"
		} else if to.Team == "" {
			name = "supervisor"
		}
		realDo(w, from, fmt.Sprintf(`cd . && %s agent prompt %s "word %d is \"it's\"" 2>&1 | cat`, herdr, name, i))
		if heard := to.WaitPrompt(fmt.Sprintf(`word %d is "it's"`, i)); !strings.HasPrefix(heard, "[from "+from.Name+"]") {
			w.Fatalf("%s heard %q from %s", to.Name, heard, from.Name)
		}
	}
}

// realLosePlugin keeps the plugin process away by holding its lock.
func realLosePlugin(t *testing.T, w *rig.World, seat rig.Agent) {
	lock := flock.New(filepath.Join(w.Room, ".maestro", "plugin.lock"))
	defer lock.Close()
	w.Wait("the plugin process to stay dead", func() bool {
		pid := w.PluginPID()
		w.Check(syscall.Kill(pid, syscall.SIGKILL))
		for dying := true; dying; {
			dying = syscall.Kill(pid, 0) == nil && w.Processes()[pid] != ""
			if held, _ := lock.TryLock(); held {
				return true
			}
		}
		return false
	})
	if got := realTry(w, seat, "maestro status")[0]; got.Exit != 1 || !strings.Contains(got.Output, "PLUGIN_UNAVAILABLE") || !strings.Contains(got.Output, "hint: ") {
		t.Errorf("with no plugin process, a seat gets %+v", got)
	}
	w.Check(lock.Unlock())
	w.Hub.Must("slp", "restore") // it returns once the seats' channels are served
	realDo(w, seat, "maestro status")
}

// realOperate takes the team through the remaining operations, in the shapes that models type.
func realOperate(t *testing.T, w *rig.World, hub, supervisor, lead, peer rig.Agent) {
	realDo(w, peer, "maestro work take w2 && maestro status --json | head -c 200", "maestro work note w2 --blocked"+realHeredoc)
	lead.WaitPrompt("w2 BLOCKED")
	realDo(w, lead, "maestro decide \"Use \\\"cents\\\"\" --work w2 --why \"$(cat <<'EOF'\n"+realAwkward+"\nEOF\n)\"")
	peer.WaitPrompt("w2 DECIDED")
	realDo(w, peer, "maestro status w2 >/dev/null; echo $?", "cat <<'EOF' | maestro work return w2 - --proof 'ran it'\n"+realAwkward+"\nEOF")
	lead.WaitPrompt("w2 RETURNED")
	realDo(w, lead, "(cd / && maestro work accept w2)", "A=1 maestro work accept w3 --outcome cancelled", `printf %s done | maestro work return w1 -`)
	supervisor.WaitPrompt("w1 RETURNED")
	realDo(w, supervisor, `maestro work accept w1 --reason "checked" 2>&1; echo "exit $?"`)
	hub.WaitPrompt("shop:w1 DONE")
	realDo(w, hub, "maestro decide --why 'the owner said so'"+realHeredoc, "maestro team stop shop", "maestro status --all | grep STOPPED")

	item := w.Hub.JSON("status", "shop:w2")
	for _, text := range []string{
		item.Notes[0].Body, item.Decisions[0].Why, item.Returns[0].Body,
		w.Hub.JSON("status", "shop:w3").Work.Objective, w.Hub.JSON("status", "h1").Decision.Choice,
	} {
		if strings.TrimSuffix(text, "\n") != realAwkward {
			t.Errorf("a text arrived as %q", text)
		}
	}
	if item.Work.Objective != "Count the shop's coins" || item.Decisions[0].Choice != `Use "cents"` || item.Work.State != "DONE" {
		t.Errorf("w2 is %s", item.Raw)
	}
}

// The state of the team may refuse a form. Claude's permissions and Maestro's parser must not.
func TestHarnessAsksNothingOfTaughtForms(t *testing.T) {
	t.Parallel()
	w := realWorld(t, rig.Options{}, "harness: claude\n")
	hub := w.HubAgent("claude")
	lead, supervisor, peer := realStart(w), w.Seat("team-supervisor"), realPeer(w, "api")
	fill := strings.NewReplacer("<team>", "shop", "<id>", "w99", "<decision-id>", "d99", "<project path>", w.Project,
		"<your check>", "printenv HOME", "<name>", "nobody", "<its name in maestro status>", lead.AgentName, "[", "", "]", "", "the text", realAwkward, "\n  ", "\n")
	roles, err := filepath.Abs("../../profiles/roles")
	w.Check(err)
	// Each seat has its turn before the one above can send it a notice.
	for _, agent := range []rig.Agent{peer, lead, supervisor, hub} {
		role := strings.TrimSuffix(agent.Name, "-api")
		text := w.Read(filepath.Join(roles, role+".md"))
		if agent.Team != "" {
			text += w.Read(filepath.Join(roles, "common.md"))
		}
		var forms []string
		for _, m := range regexp.MustCompile("```\\s*((?s).*?)\\s*```|`((?:\\./bin/)?(?:maestro|herdr) [^`]+)`").FindAllStringSubmatch(text, -1) {
			forms = append(forms, fill.Replace(m[1]+m[2]))
		}
		if forms = slices.Compact(slices.Sorted(slices.Values(forms))); len(forms) < 6 {
			t.Fatalf("%s is taught only %q", role, forms)
		}
		if role == "hub-supervisor" {
			forms = append(forms, "./bin/maestro status")
		}
		for _, step := range realTry(w, agent, forms...) {
			if step.Exit > 1 || step.Exit == 1 && !strings.Contains(step.Output, "hint: ") {
				t.Errorf("%s got %+v", role, step)
			}
		}
	}

	w.Hub.Must("team", "start", w.Project) // the Hub is taught to pause the team
	peer.Rest()
	peer.Order(model.Run("maestro status && touch unasked")) // manual mode is really on
	peer.WaitStatus("blocked")

	// Apply edits the project, which is the user's to approve.
	realTold(w, "lead", "[from team-supervisor]") // of its work add
	lead.Order(model.Run("maestro slp apply " + w.Project + " 4f2a9c1"))
	realNeedsHuman(w, "lead", "slp apply")
}

// Plain codex runs its commands in a daemon, with the environment of the pane that started that.
func TestHarnessSharedCodexDaemon(t *testing.T) {
	t.Parallel()
	w := realWorld(t, rig.Options{}, "harness: codex\n")
	first := w.StartAgent(w.OpenPane("person", w.Project), "codex", "")
	second := w.HubAgent("codex", "")
	hub := w.HubAgent("codex", "")
	if got := realDo(w, hub, "printenv HERDR_PANE_ID"); got != first.ID+"\n" {
		t.Fatalf("the Hub's commands see pane %q, so the daemon of %s is not shared", got, first.ID)
	}
	realDo(w, hub, "maestro team start "+w.Project+" 'Fix the till'")
	supervisor := w.Seat("team-supervisor")
	supervisor.Must("work", "note", "w1", "Which till?", "--blocked")
	hub.WaitScreen("Which till?")
	hub.WaitPrompt("Which till?")
	realTalk(w, [][2]rig.Agent{{hub, supervisor}, {supervisor, hub}})
	hub.WaitScreen("word 1")
	for _, other := range []rig.Agent{first, second} {
		if screen := other.Screen(); strings.Contains(screen, "[from ") {
			t.Errorf("a bystander was typed to:\n%s", screen)
		}
	}
}
