//go:build harness

package e2e

import (
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"maestro/scripts/rig"
	"maestro/scripts/rig/model"
)

func TestHarnessTrust(t *testing.T) {
	t.Parallel()
	realTrust(t, rig.Options{})
}

func TestHarnessUnsafePanes(t *testing.T) {
	t.Parallel()
	realOnBoth(t, rig.Options{Typed: true}, func(t *testing.T, w *rig.World, harness string) { realUnsafe(t, w, harness, nil) })
}

func TestHarnessLogin(t *testing.T) {
	t.Parallel()
	const key = "for-loopback-only"
	t.Run("codex", func(t *testing.T) {
		t.Parallel()
		w := realWorld(t, rig.Options{}, "harness: codex\n")
		w.Write(".codex/config.toml", strings.Replace(w.Read(".codex/config.toml"), `env_key = "ANTHROPIC_AUTH_TOKEN"`, "requires_openai_auth = true", 1))
		realAnswer(t, w, "Sign in with ChatGPT", func(pane rig.Pane) {
			pane.Type("3")
			pane.WaitScreen("> 1. Use an OpenAI API key")
			pane.Type("\r")
			pane.WaitScreen("Paste or type your API key")
			pane.Type(key)
			pane.WaitScreen(key)
			pane.Type("\r")
		})
	})
	t.Run("claude", func(t *testing.T) {
		t.Parallel()
		w := realWorld(t, rig.Options{Env: []string{"ANTHROPIC_AUTH_TOKEN", "ANTHROPIC_API_KEY=" + key}}, "harness: claude\n")
		realAnswer(t, w, "use this API key?", func(pane rig.Pane) {
			pane.Type("\x1b[A")
			pane.WaitScreen("❯ Yes")
			pane.Type("\r")
		})
	})
	t.Run("claude logged out", func(t *testing.T) {
		t.Parallel()
		w := realWorld(t, rig.Options{Env: []string{"ANTHROPIC_AUTH_TOKEN"}, Config: "redeliver_after: 5s\n"}, "harness: claude\n")
		realNotReady(t, w, "is not logged in")
		for _, seat := range realSupervising {
			realNeedsHuman(w, seat, "Not logged in")
		}
		// This is what a login leaves, in whichever terminal it was made.
		w.Write(".claude/.credentials.json", `{"claudeAiOauth":{"accessToken":"`+key+`","expiresAt":4102444800000,"scopes":["user:inference"]}}`)
		realGoesOn(w)
	})
}

// Claude has no settings at all here, and so runs in its default permission mode.
func TestHarnessOddFolderAndWords(t *testing.T) {
	t.Parallel()
	realOnBoth(t, rig.Options{Files: map[string]string{".claude/settings.json": "{}"}}, func(t *testing.T, w *rig.World, _ string) {
		w.Project = filepath.Dir(w.Write(`it's "my" $v1.0/Shop/README.md`, "Outside git.\n"))
		w.Trust(w.Project)
		lead, supervisor := realStart(w), w.Seat("team-supervisor")
		realDo(w, lead, "maestro work take w1", "maestro work note w1"+realHeredoc)
		// Each of these ends in something that a harness offers to complete, or takes for a key.
		for _, words := range []string{"see @READ", "use $ski", "try /mod", "smile :thu", `a slash \`, strings.Repeat("long ", 300) + "end"} {
			if r := supervisor.With("WORDS=" + words).Sh(`herdr agent prompt lead "$WORDS"`); r.Exit != 0 {
				w.Fatalf("%v", r)
			}
			if got := lead.WaitPrompt(words); got != "[from team-supervisor] "+words {
				t.Errorf("%q arrived as %q", words, got)
			}
			lead.Rest()
		}
	})
}

// Neither harness quits on a model that does not exist. It shows the error and rests.
func TestHarnessBadModel(t *testing.T) {
	t.Parallel()
	realOnBoth(t, rig.Options{Config: realQuiet + "ready_timeout: 8s\n"}, func(t *testing.T, w *rig.World, harness string) {
		var served atomic.Bool
		w.Use(func(r *model.Request) model.Reply {
			if r.Model == "no-such-model" && !served.Load() {
				return model.Fail(404)
			}
			return model.Ready(nil)(r)
		})
		w.WriteProfile("lead", "harness: "+harness+"\nmodel: no-such-model\n")
		shown := realPick(harness, "no-such-model", "404")
		w.Hub.Refused("SEAT_NOT_READY", "team", "start", w.Project, "Fix the till") // either seat may be the late one
		w.Seat("team-supervisor")
		pane := realNeedsHuman(w, "lead", shown)
		realNotReady(t, w, shown)
		served.Store(true)
		pane.Submit("Try again")
		realGoesOn(w)
	})
}

func TestHarnessNotOnThePanesPath(t *testing.T) {
	t.Parallel()
	w := realWorld(t, rig.Options{Files: map[string]string{".bashrc": "PATH=/nowhere\n"}}, "harness: codex\n")
	const shown = "codex is not on the PATH"
	realNotReady(t, w, shown)
	for _, seat := range realSupervising {
		realNeedsHuman(w, seat, shown)
	}
	w.Check(os.Remove(filepath.Join(w.Home, ".bashrc")))
	w.Hub.Must("team", "start", w.Project)
	realGoesOn(w)
}

// The harnesses are fake here: it is the shells that are real.
func TestHarnessBehindAnRCFile(t *testing.T) {
	t.Parallel()
	const question = "Update now? "
	for shell, rc := range map[string]struct{ file, key, line, until string }{
		"bash": {".bashrc", `read -n1 -p 'Q' a`, `read -p 'Q' a`, `until [ "$a" = no ]; do read -p 'Q' a; done`},
		"zsh":  {".zshrc", `read -k1 'a?Q'`, `read 'a?Q'`, `until [ "$a" = no ]; do read 'a?Q'; done`},
		"fish": {".config/fish/config.fish", `read -n1 -P 'Q' a`, `read -P 'Q' a`, `while test "$a" != no; read -P 'Q' a; end`},
	} {
		for kind, text := range map[string]string{"slow": "sleep 6", "key": rc.key, "line": rc.line, "until": rc.until} {
			t.Run(shell+"/"+kind, func(t *testing.T) {
				t.Parallel()
				text := strings.Replace(text, "Q", question, 1) + "\nexport FROM_RC=yes\n"
				w := rig.New(t, rig.Options{Shell: shell, Config: realQuiet, Files: map[string]string{rc.file: text}})
				if kind == "until" {
					realNotReady(t, w, "Update now?")
					for _, seat := range realSupervising {
						realNeedsHuman(w, seat, "Update now?").Type("no\r")
					}
				} else {
					w.Start("Fix the till")
				}
				realGoesOn(w)
				lead, supervisor := w.Seat("lead"), w.Seat("team-supervisor")
				supervisor.Rest()
				if got := append(lead.Prompts(), supervisor.Prompts()...); len(got) != 1 || !strings.HasPrefix(got[0], "[from ") {
					t.Errorf("the seats were sent %q", got)
				}
				if len(w.Launches()) != 2 || lead.Launch.Getenv("FROM_RC") != "yes" {
					t.Errorf("want two launches, after the rc file; got %+v", w.Launches())
				}
			})
		}
	}
}

func TestHarnessStrayCellsInABoxHoldNoNotice(t *testing.T) {
	t.Parallel()
	realOnBoth(t, rig.Options{Typed: true}, realStrayCells)
}
