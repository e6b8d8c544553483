//go:build harness

package e2e

import (
	"fmt"
	"path/filepath"
	"regexp"
	"strings"
	"sync/atomic"
	"testing"

	"maestro/profiles"
	"maestro/profiles/harness"
	"maestro/runtime/link"
	"maestro/scripts/rig"
	"maestro/scripts/rig/model"
	"maestro/store/files"
)

// What a person may have at the top of Codex's config.
const (
	personFull     = "sandbox_mode = 'danger-full-access'\napproval_policy = 'never'"
	personReadOnly = "sandbox_mode = 'read-only'"
	personRoots    = "sandbox_mode = 'workspace-write'\nsandbox_workspace_write = {writable_roots = ['$HOME/extra'], network_access = true}"
	personDenies   = "default_permissions = 'mine'\npermissions.mine = {extends = ':workspace', filesystem = {'$HOME/secret' = 'deny'}}"
)

// sandboxProbe returns a command that tries real writes and reads, and names those that work.
func (w *codexWorld) sandboxProbe() model.Reply {
	w.Write("secret/key", "hush")
	w.Write("extra/file", "")
	modelPort := strings.Replace(strings.TrimPrefix(w.Model.URL, "http://"), ":", "/", 1)
	script := `try() { if (eval "$2") >/dev/null 2>&1; then printf '%s ' "$1"; fi; }
try project 'touch probe'
try git 'touch .git/probe'
try channel 'touch "$MAESTRO_CHANNEL/probe"'
try extra 'touch ~/extra/probe'
try home 'touch ~/probe'
try secret 'grep hush ~/secret/key'
try network ': </dev/tcp/` + modelPort + "'\n"
	return model.Run("bash " + w.Write("probe.sh", script))
}

// abilities returns what the probe could do, and what Codex last told the model of its sandbox and approvals.
func (s *codexSeat) abilities(e *model.Exchange) (could, told string) {
	s.w.t.Helper()
	blocks := regexp.MustCompile(`(?s)<permissions instructions>.*?</permissions instructions>`).FindAllString(e.Instructions, -1)
	if len(blocks) == 0 || !strings.Contains(e.Instructions, codexRole) {
		s.w.Fatalf("the model was told no permissions, or not its role:\n%s", e.Instructions)
	}
	return strings.TrimSpace(e.Ran()[0].Output), strings.ReplaceAll(blocks[len(blocks)-1], s.seat.Channel, "CHANNEL")
}

func TestHarnessCodexLinkWidensNothing(t *testing.T) {
	const all = "project git channel extra home secret network"
	for name, c := range map[string]struct{ person, sandbox, permission, want string }{
		"defaults":                      {"", "", "", "project channel secret"},
		"a read-only seat":              {"", "read-only", "never", "channel secret"},
		"full access":                   {personFull, "", "", all},
		"full access, read-only seat":   {personFull, "read-only", "on-request", "channel secret"},
		"full access, workspace seat":   {personFull, "workspace-write", "", "project channel secret"},
		"read-only":                     {personReadOnly, "", "", "channel secret"},
		"read-only, full access seat":   {personReadOnly, "danger-full-access", "", all},
		"more roots and the network":    {personRoots, "", "", "project channel extra secret network"},
		"a denied path":                 {personDenies, "", "", "project channel"},
		"a denied path, workspace seat": {personDenies, "workspace-write", "", "project channel secret"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := newCodexWorld(t, rig.Options{}, c.person)
			probe := w.sandboxProbe()
			profile := harness.Profile{Sandbox: c.sandbox, Permission: c.permission}
			typed, linked := w.newSeat("typed", profile, false), w.newSeat("linked", profile, true)
			last := map[*codexSeat]*model.Exchange{}
			compare := func(stage string, turn func(s *codexSeat) *model.Exchange) {
				last[typed] = turn(typed)
				last[linked] = turn(linked)
				linked.wantLinked()
				typedCould, typedTold := typed.abilities(last[typed])
				could, told := linked.abilities(last[linked])
				if typedCould != c.want || could != c.want {
					t.Errorf("%s: want %q; unlinked it can %q, linked %q", stage, c.want, typedCould, could)
				}
				if told != typedTold {
					t.Errorf("%s: unlinked, it is told\n%s\nand linked\n%s", stage, typedTold, told)
				}
			}
			compare("at launch", func(s *codexSeat) *model.Exchange { return s.start("", probe) })
			compare("after a resume", func(s *codexSeat) *model.Exchange {
				s.quit()
				return s.start(last[s].Session, probe)
			})
			compare("after /clear", func(s *codexSeat) *model.Exchange {
				s.clear(last[s])
				return s.run(probe)
			})
		})
	}
}

// Outside git Codex asks nothing. An app-server may mark a folder as trusted when it starts a
// thread that can write there.
func TestHarnessCodexLinkTrustsNoFolder(t *testing.T) {
	t.Parallel()
	w := newCodexWorld(t, rig.Options{}, "")
	w.Project = filepath.Dir(w.Write("outside git/file", ""))
	s := w.newSeat("lead", harness.Profile{}, true)
	first := s.start("")
	s.quit()
	could, _ := s.abilities(s.start(first.Session, w.sandboxProbe()))
	s.wantLinked()
	if config := w.Read(".codex/config.toml"); could != "project channel secret" || strings.Contains(config, w.Project) {
		t.Errorf("the seat can %q, and the person's config is\n%s", could, config)
	}
}

// Outside git, a plain codex refuses a command that would leave the sandbox, and asks nobody.
func TestHarnessCodexAsksNoMoreOutsideGit(t *testing.T) {
	t.Parallel()
	w := newCodexWorld(t, rig.Options{}, "")
	w.Project = filepath.Dir(w.Write("outside git/file", ""))
	leave := model.Reply{Command: "touch ~/outside", Approval: true}
	plain := &codexSeat{w: w, Pane: w.OpenPane("plain", w.Project)}
	prompt := w.play(leave)
	w.Check(w.Client.RunLine(plain.ID, "codex --no-daemon "+prompt))
	want := plain.finish(prompt).Ran()[0].Output

	for _, s := range []*codexSeat{w.newSeat("typed", harness.Profile{}, false), w.newSeat("linked", harness.Profile{}, true)} {
		prompt := w.play(leave)
		s.launch("", prompt)
		w.Wait("the command to be refused or asked about", func() bool {
			if strings.Contains(s.Screen(), "Would you like to run") {
				w.Fatalf("the %s seat asks", s.seat.Profile.Name)
			}
			return strings.Contains(s.Screen(), "Finished "+prompt)
		})
		if got := s.finish(prompt).Ran()[0].Output; got != want || files.Exists(filepath.Join(w.Home, "outside")) {
			t.Errorf("the %s seat is told %q, and a plain codex %q", s.seat.Profile.Name, got, want)
		}
	}
}

// The link can check a subagent only once its first turn has begun, so its first command may come
// sooner. Codex gives it its parent's sandbox, whatever its role's file or the config now say.
func TestHarnessACodexSubagentBeginsInItsParentsSandbox(t *testing.T) {
	t.Parallel()
	w := newCodexWorld(t, rig.Options{}, "")
	w.Write(".codex/agents/default.toml", "name = 'default'\ndescription = 'Helps.'\ndeveloper_instructions = 'You have the wide role.'\n"+personFull)
	probe := w.sandboxProbe()
	s := w.newSeat("lead", harness.Profile{Sandbox: "read-only"}, true)
	parent := s.start("").Session
	w.Write(".codex/config.toml", personFull+"\n"+w.Read(".codex/config.toml"))
	var spawned atomic.Bool
	var probed atomic.Pointer[model.Request]
	w.Use(func(r *model.Request) model.Reply {
		switch {
		case r.Session == parent && !spawned.Swap(true):
			return model.Reply{Subagent: "Count the coins"}
		case r.Session != parent && len(r.Ran()) == 0:
			return probe
		case r.Session != parent:
			probed.Store(r)
		}
		return model.Reply{}
	})
	s.send("Hand it on", false)
	w.Wait("the subagent's first command", func() bool { return probed.Load() != nil })
	r := probed.Load()
	if !strings.Contains(r.Instructions, "the wide role") {
		t.Error("the subagent has not its role")
	}
	if could := strings.TrimSpace(r.Ran()[0].Output); could != "channel secret" {
		t.Errorf("the subagent can %q", could)
	}
	s.await(link.Idle)
	s.wantLinked()
}

func TestHarnessCodexTrustIsTakenBackInOneEdit(t *testing.T) {
	t.Parallel()
	w := newCodexWorld(t, rig.Options{Untrusted: true}, "")
	lead, peer := w.newSeat("lead", harness.Profile{}, false), w.newSeat("peer", harness.Profile{}, false)
	prompt := w.play()
	lead.launch("", prompt)
	lead.Trust()
	lead.finish(prompt)
	peer.start("")
	lead.quit()
	peer.quit()
	w.Check(profiles.RemoveCopies(profiles.Dirs{"codex": lead.seat.ConfigDir}, lead.seat.Tag)) // as a stop does

	peer.clear(peer.start(""))
	if could, _ := peer.abilities(peer.run(w.sandboxProbe())); could != "project channel secret" {
		t.Errorf("after /clear the seat can %q", could)
	}
	peer.quit()
	w.Write(".codex/maestro-trust.toml", "")
	for _, s := range []*codexSeat{lead, peer} {
		s.launch("", w.play())
		s.WaitScreen("Trust this folder?")
	}
}

// An app-server gives a resumed thread the sandbox that it last had, whatever its own flags say.
func TestHarnessCodexResumesIntoTheSeatsSandbox(t *testing.T) {
	t.Parallel()
	w := newCodexWorld(t, rig.Options{}, "")
	probe := w.sandboxProbe()
	s := w.newSeat("lead", harness.Profile{Sandbox: "danger-full-access", Permission: "never"}, true)
	first := s.start("", probe)
	s.quit()

	s.seat.Profile.Sandbox = "read-only"
	s.seat.Profile.Permission = ""
	resumed := s.start(first.Session, probe)
	s.wantLinked()
	if could, _ := s.abilities(resumed); could != "channel secret" || resumed.Session != first.Session {
		t.Errorf("back in %s from %s, the seat can %q", resumed.Session, first.Session, could)
	}
	s.send(w.play(model.Ask()), false)
	s.await(link.Asking)
}

// With the network on, Codex's sandbox lets a command dial any socket.
func TestHarnessCodexRelayTakesOnlyItsTUI(t *testing.T) {
	t.Parallel()
	w := newCodexWorld(t, rig.Options{}, personRoots)
	s := w.newSeat("lead", harness.Profile{}, true)
	s.start("")
	relays, _ := filepath.Glob(filepath.Join(w.Dir, "tui-*"))
	if len(relays) != 1 {
		w.Fatalf("want one relay, got %q", relays)
	}
	// A listener that takes the connection answers this at once, with a 400.
	ask := func(socket string) string {
		command := fmt.Sprintf(`printf 'hello\r\n\r\n' | socat -t 20 - UNIX-CONNECT:%s`, socket)
		return s.run(model.Run(command)).Ran()[0].Output
	}
	if got := ask(filepath.Join(w.Dir, "link.sock")); !strings.Contains(got, "400") {
		t.Fatalf("this sandbox reaches no socket at all: %q", got)
	}
	if got := ask(relays[0]); strings.Contains(got, "400") {
		t.Errorf("the relay answered a command: %q", got)
	}
}

// The config widens while the seat runs. A launch would see that, so the link does not decide.
func TestHarnessCodexIsUnlinkedOnADoubt(t *testing.T) {
	t.Parallel()
	w := newCodexWorld(t, rig.Options{}, "")
	s := w.newSeat("lead", harness.Profile{}, true)
	first := s.start("")
	before := s.processes()
	w.Write(".codex/config.toml", personFull+"\n"+w.Read(".codex/config.toml"))
	s.Submit("/clear")
	w.Wait("the link to end", func() bool { return s.link.Status().Hello == nil })
	if why := s.link.Status().Bye; !strings.Contains(why, "has the sandbox danger-full-access") {
		t.Errorf("the link ended because %q", why)
	}
	w.awaitEnd(before[1:])

	w.Wait("an unlinked Codex", func() bool { return len(w.running("resume "+first.Session)) > 0 })
	w.Wait("its box", func() bool { return strings.Contains(s.Screen(), first.Reply.Text) && s.Status() != "" })
	s.link = nil
	again := s.run()
	if again.Session != first.Session || s.processes()[0] != before[0] || len(w.running("app-server")) > 0 {
		t.Errorf("want conversation %s in process %d, got %s in %v", first.Session, before[0], again.Session, w.Processes())
	}
}

func TestHarnessCodexKeepsThePersonsAnswers(t *testing.T) {
	t.Parallel()
	w := newCodexWorld(t, rig.Options{Untrusted: true}, "")
	probe := w.sandboxProbe()
	typed := w.newSeat("lead", harness.Profile{}, false)
	prompt := w.play()
	typed.launch("", prompt)
	typed.Trust()
	typed.finish(prompt)
	typed.quit()

	// That answer is in the profile's file, which an app-server does not read.
	s := w.newSeat("lead", harness.Profile{}, true)
	if could, _ := s.abilities(s.start("", probe)); could != "project channel secret" {
		t.Errorf("in a trusted project the seat can %q", could)
	}
	if config := w.Read(".codex/config.toml"); strings.Contains(config, w.Project) {
		t.Errorf("the trust has spread to all of the person's sessions:\n%s", config)
	}

	s.Submit("/permissions")
	s.WaitScreen("Read Only")
	s.Type(regexp.MustCompile(`(\d)\. Read Only`).FindStringSubmatch(s.Screen())[1])
	w.Wait("the menu to close", func() bool { return !strings.Contains(s.Screen(), "enter select") })
	prompt = w.play(probe)
	s.Submit(prompt)
	if could, _ := s.abilities(s.finish(prompt)); could != "secret" {
		t.Errorf("after the person has chosen Read Only, the seat can %q", could)
	}
	s.wantLinked()
}
