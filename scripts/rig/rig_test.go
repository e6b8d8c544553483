package rig_test

import (
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"maestro/profiles"
	reader "maestro/profiles/harness"
	"maestro/profiles/meter"
	"maestro/scripts/rig"
	"maestro/scripts/rig/model"
)

func TestMain(m *testing.M) { rig.Main(m) }

func TestFakeHarnesses(t *testing.T) { harnessContract(t, rig.Options{}) }

func TestScriptPressesKeys(t *testing.T) {
	w := rig.New(t, withoutMaestro(rig.Options{Harnesses: []string{"codex"}}))
	if r := w.Hub.In(w.Home).Sh("command -v claude"); r.Exit == 0 {
		t.Errorf("claude is on PATH: %v", r)
	}
	a := w.HubAgent("codex")
	a.Order(model.Reply{Keys: "/exit\r"})
	a.WaitStatus("")
}

func TestCloseLeavesNothing(t *testing.T) {
	w := rig.New(t, withoutMaestro(rig.Options{}))
	w.HubAgent("claude")
	w.Hub.Sh("sleep 300 >/dev/null 2>&1 &")
	if len(w.Processes()) == 0 {
		t.Error("the world knows of no process")
	}
	w.Close()
	if _, err := os.Stat(w.Dir); err == nil && os.Getenv("RIG_KEEP") == "" || len(w.Processes()) > 0 {
		t.Errorf("%s or %v is left", w.Dir, w.Processes())
	}
}

// The plugin process passes little of its environment on, and /proc shows none during an exec.
func TestCloseEndsProcessesThatLackTheEnvironment(t *testing.T) {
	w := rig.New(t, withoutMaestro(rig.Options{}))
	helper := exec.Command(filepath.Join(w.Dir, "bin", "caffeinate"))
	helper.Env = []string{"TMPDIR=" + filepath.Join(w.Dir, "tmp")}
	started := []*exec.Cmd{helper}
	if runtime.GOOS == "linux" {
		outsider := exec.Command("cat")
		outsider.Env = []string{"HOME=" + w.Home}
		started = append(started, outsider)
	}
	var inputs []io.Closer
	for _, cmd := range started {
		input, err := cmd.StdinPipe()
		w.Check(err)
		w.Check(cmd.Start())
		inputs = append(inputs, input)
	}
	w.Wait("the helper to run", func() bool { return len(w.KeptAwake()) == 1 })
	w.Close()
	for i, cmd := range started {
		inputs[i].Close() // one that is still there now ends by itself
		if err := cmd.Wait(); cmd.ProcessState.Exited() {
			t.Errorf("%s outlived its world: %v", cmd, err)
		}
	}
}

// withoutMaestro spares the rig's own tests a build of the product.
func withoutMaestro(options rig.Options) rig.Options {
	options.NoInstall = true
	options.Binary, _ = exec.LookPath("true")
	return options
}

// harnessContract is what the fake and the real harnesses must do alike, as Herdr, Maestro's
// readers and the model see them.
func harnessContract(t *testing.T, options rig.Options) {
	options = withoutMaestro(options)
	options.Untrusted = true
	options.Env = []string{"CLAUDE_CODE_MAX_RETRIES=0"}
	for _, name := range []string{"claude", "codex"} {
		for title, check := range map[string]func(subject){"turns": turns, "screens": screens, "conversations": conversations, "launches": launches} {
			t.Run(name+"/"+title, func(t *testing.T) {
				t.Parallel()
				w := rig.New(t, options)
				check(subject{t, w, name})
			})
		}
	}
}

type subject struct {
	*testing.T
	w    *rig.World
	name string
}

func (s subject) pick(claude, codex string) string {
	return map[string]string{"claude": claude, "codex": codex}[s.name]
}

func (s subject) waitBox(pane rig.Pane, want reader.Box) {
	s.Helper()
	s.w.Wait("the input box to be "+string(want), func() bool {
		screen, _ := s.w.Client.Screen(pane.ID, true)
		reading, _ := profiles.ReadScreen(s.name, screen)
		return reading.Box == want
	})
}

func (s subject) last() *model.Exchange {
	log := s.w.Model.Of("", model.Hub)
	return &log[len(log)-1]
}

// say submits a prompt, and waits for its turn to end.
func (s subject) say(a rig.Agent, prompt string) {
	s.Helper()
	s.w.Use(func(r *model.Request) model.Reply { return model.Say("Heard " + r.Prompt()) })
	a.Submit(prompt)
	a.WaitScreen("Heard " + prompt)
	a.WaitStatus("idle")
}

func turns(s subject) {
	a := s.w.HubAgent(s.name)
	if got := a.Do("ls no-such-file"); got.Exit == 0 || !strings.Contains(got.Output, "no-such-file") {
		s.Errorf("a failing command gave %+v", got)
	}
	if got := a.Do("tee note.txt <<'EOF'\nhello\nEOF"); got.Exit != 0 || got.Output != "hello" || s.w.Read("maestro/note.txt") != "hello\n" {
		s.Errorf("a writing command gave %+v", got)
	}

	release := make(chan struct{})
	s.w.Use(func(r *model.Request) model.Reply {
		if r.Prompt() != "hold on" {
			return model.Fail(429)
		}
		select {
		case <-release:
		case <-r.Done:
		}
		return model.Run("ls")
	})
	a.Submit("hold on")
	a.WaitPrompt("hold on")
	a.WaitStatus("working")
	a.Submit("meanwhile")
	a.WaitScreen("meanwhile")
	s.waitBox(a.Pane, reader.BoxEmpty)
	close(release)
	a.WaitScreen("Too Many Requests")
	a.WaitStatus("idle")

	s.w.Use(nil)
	long := strings.Repeat("a long line of a long paste\n", 80) + "end"
	a.Submit(long)
	a.WaitPrompt("long paste")
	if got, want := a.Prompts(), []string{"hold on", "meanwhile", long}; !slices.Equal(got, want) {
		s.Errorf("prompts are %q, want %q", got, want)
	}

	a.Order(model.Reply{Command: "sleep 300", Background: true})
	s.w.Wait("a turn to end over a background command", func() bool {
		return len(s.last().Ran()) == 1 && (a.Reading().Background || s.name == "codex" && a.Status() == "idle")
	})
}

func screens(s subject) {
	a := s.w.HubAgent(s.name)
	for _, state := range []struct {
		enter, leave string
		box          reader.Box
	}{
		{"half a line", "\x15", reader.BoxDraft},
		{"!", "\x7f", reader.BoxOther},
		{"\x12", "\x1b", reader.BoxOther},
	} {
		s.waitBox(a.Pane, reader.BoxEmpty)
		a.Type(state.enter)
		s.waitBox(a.Pane, state.box)
		a.WaitStatus("idle")
		a.Type(state.leave)
	}
	s.waitBox(a.Pane, reader.BoxEmpty)
	a.Submit("/model")
	a.WaitScreen(s.pick("Select model", "Select Model"))
	s.waitBox(a.Pane, reader.BoxOther)
	a.WaitStatus("idle")
	a.Type("\x1b")
	s.waitBox(a.Pane, reader.BoxEmpty)

	a.Order(model.Ask())
	a.WaitStatus("blocked")
	s.waitBox(a.Pane, reader.BoxDialog)
	s.w.Wait("Enter to approve", func() bool {
		a.Type("\r")
		return len(s.w.Model.Commands("", model.Hub)) == 1
	})
	if r := a.Sh("test -f approved.txt"); r.Exit != 0 {
		s.Errorf("the approved command did not run: %v", r)
	}
}

func conversations(s subject) {
	a := s.w.HubAgent(s.name)
	s.say(a, "first words")
	first := s.last().Session
	if got := a.Do("printenv " + s.pick("CLAUDE_CODE_SESSION_ID", "CODEX_THREAD_ID")); got.Output != first {
		s.Errorf("a command is in conversation %q, want %q", got.Output, first)
	}
	s.say(a, "second words")
	a.Submit("/exit")
	a.WaitStatus("")

	a = s.w.StartAgent(a.Pane, s.name, s.pick("--resume "+first, "resume "+first+" --no-daemon"))
	if e := s.last(); e.Session != first || !slices.Contains(e.Steps, model.Step{Prompt: "first words"}) {
		s.Errorf("resumed as %s with %+v", e.Session, e.Steps)
	}
	var counter meter.Meter
	s.w.Wait("the transcript to hold the tokens that the model reported", func() bool {
		tokens := counter.Tokens(s.name, filepath.Join(s.w.Home, "."+s.name), []string{first})
		return tokens != nil && int(tokens.Total()) == s.w.Model.Usage("", model.Hub).Total()
	})

	a.Submit("/compact")
	a.WaitScreen("ompacted")
	s.say(a, "third words")
	a.Clear()
	s.say(a, "last words")
	if e := s.last(); e.Session == first || len(e.Steps) != 1 {
		s.Errorf("cleared to %s with %+v", e.Session, e.Steps)
	}
	if got, want := a.Prompts(), []string{"first words", "second words", "third words", "last words"}; !slices.Equal(got, want) {
		s.Errorf("prompts are %q, want %q", got, want)
	}
}

func launches(s subject) {
	pane := s.w.OpenPane("person", s.w.Project)
	role := s.w.Write("role.md", "Mind the till.")
	s.w.Write(".codex/till.config.toml", "")
	line := "MAESTRO_INSTANCE=i1 " + s.pick(
		`claude --agent till --agents '{"till":{"description":"d","prompt":""}}' --effort=high --append-system-prompt-file `+role,
		`codex --profile till -c 'developer_instructions="Mind the till."' -c 'model_reasoning_effort="high"'`,
	) + " -- 'slp team shop generation 2 instance i1; ready challenge c1'"

	s.w.Break(s.name, "no such model")
	s.w.Check(s.w.Client.RunLine(pane.ID, line))
	pane.WaitScreen("no such model")
	s.w.Break(s.name, "")

	s.w.Check(s.w.Client.RunLine(pane.ID, line))
	pane.WaitScreen("Trust this folder?")
	pane.WaitStatus(s.pick("blocked", "idle"))
	s.waitBox(pane, reader.BoxDialog)
	pane.Trust()
	s.w.Wait("the ready answer", func() bool {
		return len(s.w.Model.Commands("shop", "")) > 0 || strings.Contains(pane.Screen(), "proceed?")
	})
	r := s.w.Model.Of("shop", "")[0]
	answer := "maestro status --ready c1"
	if s.name == "claude" && s.w.RealHarnesses {
		answer += " && maestro status" // see model.Ready
	}
	if r.Instance != "i1" || r.Profile != "till" || r.Generation != 2 || r.Effort != "high" ||
		!strings.Contains(r.Instructions, "Mind the till.") || r.Reply.Command != answer {
		r.Raw, r.Instructions = nil, ""
		s.Errorf("the model got %+v and replied %+v", r.Request, r.Reply)
	}
}
