//go:build harness

package e2e

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"golang.org/x/sys/unix"

	"maestro/plugin/proc"
	"maestro/plugin/shell"
	"maestro/scripts/rig"
)

// rcFiles are by shell. The harnesses are fake in most tests here: it is the shells that are real.
var rcFiles = map[string]string{
	"bash": ".bashrc", "zsh": ".zshrc", "fish": ".config/fish/config.fish", "nu": ".config/nushell/config.nu", "tcsh": ".tcshrc",
}

func shellWorld(t *testing.T, shell, rc string, options rig.Options) *rig.World {
	options.Shell = shell
	options.Files = map[string]string{rcFiles[shell]: rc + "\n", ".bash_profile": ". ~/.profile; . ~/.bashrc\n"}
	return rig.New(t, options)
}

// Each command gives the harness another account and a rule.
func TestHarnessStartsAsThePersonsCommandStartsIt(t *testing.T) {
	t.Parallel()
	const flags = " --append-system-prompt 'Never push.'"
	const account = "CLAUDE_CONFIG_DIR=$HOME/work "
	for name, c := range map[string]struct {
		rc     string
		hidden bool // the harness is in ~/tools, and not on PATH
	}{
		"bash/alias":          {rc: `alias claude="` + account + `claude` + flags + `"`},
		"bash/alias of path":  {rc: "tools=~/tools\n" + `alias claude="` + account + `\$tools/claude` + flags + `"`, hidden: true},
		"bash/lazy function":  {rc: `claude() { PATH=~/tools:$PATH; ` + account + `command claude` + flags + ` "$@"; }`, hidden: true},
		"bash/script on PATH": {rc: "PATH=~/scripts:$PATH", hidden: true},
		"zsh/function":        {rc: `claude() { command claude --version; ` + account + `command claude` + flags + ` "$@"; }`},
		"zsh/alias of path":   {rc: `alias claude="` + account + `~/tools/claude` + flags + `"`, hidden: true},
		"fish/alias":          {rc: `alias claude="` + account + `command claude` + flags + `"`},
		"fish/function of path": {
			rc: "function claude\nset -lx CLAUDE_CONFIG_DIR ~/work\n~/tools/claude" + flags + " $argv\nend", hidden: true,
		},
		"nu/command": {rc: `def --wrapped claude [...a] { with-env {CLAUDE_CONFIG_DIR: ($env.HOME + /work)} { ^claude` + flags + ` ...$a } }`},
		"tcsh/alias": {rc: `alias claude "env ` + account + `claude` + flags + `"`},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			shell, _, _ := strings.Cut(name, "/")
			w := shellWorld(t, shell, c.rc, rig.Options{Harnesses: []string{"claude"}})
			w.Write("work/.claude.json", w.Read(".claude.json"))
			writeProgram(w, "scripts/claude", "export "+account+"\nexec ~/tools/claude"+flags+` "$@"`)
			if c.hidden {
				hideClaude(w)
			}
			w.Start("Fix the till")
			lead := w.Seat("lead")
			lead.WaitPrompt("w1 OPEN")
			if got := lead.Launch.Getenv("CLAUDE_CONFIG_DIR"); got != filepath.Join(w.Home, "work") {
				t.Errorf("the Lead's config folder is %q", got)
			}
			if told := lead.Last().Instructions; strings.Count(told, "Never push.") != 1 || !strings.Contains(told, "You are the Lead") {
				t.Errorf("the Lead is told %q", told)
			}
			// The seat is resumed only if Maestro knows where the account keeps its conversations.
			w.Check(w.Client.ClosePane(lead.ID))
			w.Hub.Must("team", "start", w.Project)
			resumes := func(arg string) bool { return strings.HasPrefix(arg, "--resume=") }
			if args := w.Seat("lead").Launch.Args; !slices.ContainsFunc(args, resumes) {
				t.Errorf("the Lead was reopened with %q", args)
			}
		})
	}
}

// These shells have no trace that would show what such a command adds.
func TestHarnessByItsPathStartsWithAWarning(t *testing.T) {
	t.Parallel()
	for shell, rc := range map[string]string{"nu": "alias claude = ~/tools/claude --verbose", "tcsh": "alias claude ~/tools/claude --verbose"} {
		t.Run(shell, func(t *testing.T) {
			w := shellWorld(t, shell, rc, rig.Options{Harnesses: []string{"claude"}})
			hideClaude(w)
			started := w.Hub.Must("team", "start", w.Project, "Fix the till")
			if args := w.Seat("lead").Launch.Args; args[0] != "--verbose" || !strings.Contains(started, "lead may override") {
				t.Errorf("the Lead has %q, and the start says:\n%s", args, started)
			}
			for _, name := range []string{"team-supervisor", "lead"} {
				seat, _ := proc.Describe(w.Seat(name).Launch.PID)
				session, _ := unix.Getsid(seat.PID)
				if seat.Group != seat.FrontGroup || seat.Group == session {
					t.Errorf("%s is not a job of its own, in front of the shell %d: %+v", name, session, seat)
				}
			}
		})
	}
}

func TestHarnessFromAVersionManagerThatIsActivatedLate(t *testing.T) {
	t.Parallel()
	w := shellWorld(t, "zsh", "zmodload zsh/sched; sched +2 'path=(~/tools $path)'", rig.Options{Harnesses: []string{"claude"}})
	w.Hub.Env = w.Hub.With("PATH=" + hideClaude(w) + ":/usr/bin:/bin").Env
	w.Start("Fix the till")
}

func TestHarnessLineIsNotTypedIntoTmux(t *testing.T) {
	t.Parallel()
	for name, rc := range map[string]string{"exec": "exec ", "as a child": "sleep 1; "} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			const tmux = "tmux -S ~/tmux.sock "
			w := shellWorld(t, "bash", rc+tmux+"attach", rig.Options{})
			if r := w.Hub.With("SHELL=/bin/sh").Sh(tmux + "new -d 'cat >~/typed'"); r.Exit != 0 {
				t.Fatal(r)
			}
			refusal := w.Hub.Refused("SEAT_NOT_READY", "team", "start", w.Project, "Fix the till")
			if strings.Count(refusal.Message, "handed the pane to tmux") != 2 || !strings.Contains(refusal.Hint, "MAESTRO_LAUNCHER") {
				t.Errorf("got %+v", refusal)
			}
			if typed := w.Read("typed"); typed != "" {
				t.Errorf("the person's program was sent %q", typed)
			}
			// The hint works.
			w.Write(".bashrc", `[ -n "$MAESTRO_LAUNCHER" ] || exec `+tmux+"attach\n")
			for _, role := range w.Status(rig.Team).Roles {
				w.Check(w.Client.ClosePane(role.PaneID))
			}
			w.Hub.Must("team", "start", w.Project)
		})
	}
}

// The person's command turns to another account, whose rule and model must reach the real harness.
func TestHarnessKeepsThePersonsRulesAndTalksThroughMaestro(t *testing.T) {
	for name, c := range map[string]struct{ shell, harness, profile, rc, delivery string }{
		"claude":                 {"zsh", "claude", "", `alias claude="claude --append-system-prompt 'Never push.' --model haiku"`, "link"},
		"codex":                  {"zsh", "codex", "", `codex() { CODEX_HOME=~/work command codex -m small --search "$@"; }`, "link"},
		"claude, with settings":  {"bash", "claude", "", `alias claude="claude --append-system-prompt 'Never push.' --settings '{\"model\":\"haiku\"}'"`, "link"},
		"codex, by path alone":   {"zsh", "codex", "model: small\n", `alias codex="CODEX_HOME=~/work $RIG_DIR/bin/codex"`, "link"},
		"codex, with no sandbox": {"bash", "codex", "", `alias codex="CODEX_HOME=~/work codex --yolo -m small"`, "link"},
		"codex, typed":           {"bash", "codex", "link: false\n", `alias codex="CODEX_HOME=~/work codex -m small"`, "typed"},
		"codex, by path":         {"bash", "codex", "", `alias codex="CODEX_HOME=~/work $RIG_DIR/bin/codex -m small -s workspace-write"`, "typed"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := shellWorld(t, c.shell, c.rc, rig.Options{RealHarnesses: true, Slow: true, Config: realQuiet, Env: []string{"BASH_ENV=$HOME/.zshenv"}})
			w.Write(".zshenv", "export PATH=$RIG_DIR/bin:$PATH FROM_STARTUP=yes\n") // which holds the real herdr
			w.Write("work/config.toml", "developer_instructions = 'Never push.'\n"+w.Read(".codex/config.toml"))
			w.WriteProfile("lead", c.profile+"harness: "+c.harness+"\n")
			w.WriteProfile("team-supervisor", c.profile+"harness: "+c.harness+"\n")
			lead := realStart(w)
			last := lead.Last()
			realCheckRole(t, last)
			if !strings.Contains(last.Instructions, "Never push.") || !strings.Contains(last.Model, realPick(c.harness, "haiku", "small")) {
				t.Errorf("the Lead has the model %s, and is told %q", last.Model, last.Instructions)
			}
			if got := w.Status(rig.Team).Seat("lead"); got.Delivery != c.delivery {
				t.Errorf("the Lead is %+v", got)
			}
			if got := realDo(w, lead, "printenv FROM_STARTUP", `herdr agent prompt team-supervisor "All is well"`); !strings.Contains(got, "yes") {
				t.Errorf("the person's start-up file was not read: %s", got)
			}
			if got := w.Seat("team-supervisor").WaitPrompt("All is well"); !strings.Contains(got, "[from lead]") {
				t.Errorf("talk came as %q", got)
			}
		})
	}
}

// A bind mount gives a folder a second real path, as a disk that ignores case does.
func TestHarnessAFolderIsOneProjectHoweverItIsSpelled(t *testing.T) {
	t.Parallel()
	w := rig.New(t, rig.Options{})
	for _, name := range []string{"Code", "Maestro"} {
		w.Check(os.Mkdir(filepath.Join(w.Home, name), 0o700))
	}
	// The plugin process must see the mounts too, so it is started anew among them.
	old := w.PluginPID()
	w.Check(syscall.Kill(old, syscall.SIGTERM))
	w.Wait("the plugin process to end", func() bool { return w.Processes()[old] == "" })
	got := w.Hub.Sh(`exec unshare --map-current-user --keep-caps --mount sh -ec '
		mount --bind ~/code ~/Code; mount --bind ~/maestro ~/Maestro
		maestro team start ~/code/shop "Fix the till"
		cd ~/Maestro; maestro team start ~/Code/shop "Fix the till"'`)
	if got.Exit != 0 || !strings.Contains(got.Stdout, "shop was already running") {
		t.Errorf("%v", got)
	}
}

func TestHarnessNuTakesAnyInstanceAsText(t *testing.T) {
	t.Parallel()
	for _, instance := range []string{"2f51b463e8efeb1b", "0012345678901234", "1234567890123e12", "0b10110101010101"} {
		start := shell.Start{Folder: t.TempDir(), Instance: instance, Program: "agent"}
		line, err := start.Write(shell.Nu, "/usr/bin/true")
		if err != nil {
			t.Fatal(err)
		}
		nu := exec.Command("nu", "--no-config-file", "--commands", "def --wrapped agent [...words] { print ($words | str join ' ') }; "+line)
		nu.Env = []string{"HOME=" + start.Folder, "PATH=/usr/bin:/bin"}
		output, err := nu.CombinedOutput()
		if err != nil || !strings.HasPrefix(string(output), "--version "+instance+"\n") {
			t.Errorf("%s: %v\n%s", instance, err, output)
		}
	}
}
