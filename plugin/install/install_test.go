package install

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"maestro/packs"
	"maestro/plugin"
	"maestro/profiles"
	"maestro/runtime/api"
	"maestro/runtime/slp"
)

func (h *home) linkPlugin(folder, id string) {
	h.put(filepath.Join(folder, manifestName), strings.Replace(string(plugin.Manifest), `id = "maestro"`, `id = "`+id+`"`, 1))
	must(runHerdr("plugin", "link", h.path(folder)))
}

// editEntry changes the registry's one entry, as commands that need a server or GitHub would.
func (h *home) editEntry(key string, value any) {
	var entries []map[string]any
	h.ok(json.Unmarshal([]byte(h.read(".config/herdr/plugins.json")), &entries))
	entries[0][key] = value
	h.put(".config/herdr/plugins.json", string(must(json.Marshal(entries))))
}

func TestUninstallLeavesTheHomeAsItWas(t *testing.T) {
	for name, prepare := range map[string]func(*home){
		"empty":                  func(*home) {},
		"binary from an archive": func(h *home) { h.dropTool("maestro") },
		"lived in": func(h *home) {
			h.put(".claude/agents/maestro-mine.md", "mine")
			h.ok(os.Mkdir(h.path(".codex"), 0o700))
			h.ok(os.MkdirAll(h.path(".local/state"), 0o755))
			h.put("maestro/AGENTS.md", "\uFEFFmine\r\nwith no last line end")
			h.ok(os.Symlink("AGENTS.md", h.path("maestro/CLAUDE.md")))
			h.put("maestro/.claude/settings.json", "{}")
			h.put("maestro/.maestro/maestro.db", "an older tool's")
			h.put("maestro/SLP.md", string(packs.Shipped())+"Mine.\n")
			h.put("maestro/profiles/reviewer.yaml", "extends: peer\n")
			h.linkPlugin("other", "other")
		},
		"folders moved": func(h *home) {
			h.Room = slp.Room(h.path("deep/down/hub"))
			for _, name := range []string{"CLAUDE_CONFIG_DIR", "CODEX_HOME", "XDG_CONFIG_HOME", "XDG_STATE_HOME"} {
				h.Setenv(name, h.path("moved/"+name))
			}
		},
	} {
		t.Run(name, func(t *testing.T) {
			h := newHome(t)
			prepare(h)
			before := h.tree()
			h.Doctor()
			h.uninstall()
			h.unchangedSince(before)

			h.install()
			installed := h.tree()
			h.install()
			h.Doctor()
			h.unchangedSince(installed)

			for _, path := range []string{h.Room.Log(), h.Room.Log() + ".1", h.Room.Lock(), h.Room.Socket(), h.Room.Channel() + "/x", h.Room.Run() + "/x"} {
				h.put(path, "the plugin process's")
			}
			h.put(h.Room.Path(".maestro", "channel", "x"), "0.1.0's")
			h.Setenv("CLAUDE_CONFIG_DIR", "")
			h.uninstall()
			h.unchangedSince(before)
			if h.quits != 1 {
				t.Errorf("the plugin process was ended %d times", h.quits)
			}
		})
	}
}

func TestEditsAndRecordsOutliveBoth(t *testing.T) {
	h := newHome(t)
	h.install()
	kept := map[string]string{
		"maestro/SLP.md": string(packs.Shipped()) + "Mine.\n", "maestro/.claude/settings.json": "{}",
		"maestro/config.yaml": "idle_after: 1m\n", h.Room.Store(): "records",
	}
	for name, text := range kept {
		h.put(name, text)
	}
	h.put("maestro/CLAUDE.md", "above\n"+strings.Replace(guide(), "Hub Supervisor", "older text", 1)+"below\n")
	h.install()
	h.healthy()
	if got := h.read("maestro/CLAUDE.md"); got != "above\n"+guide()+"below\n" {
		t.Errorf("CLAUDE.md is %q", got)
	}
	h.uninstall()
	kept["maestro/CLAUDE.md"] = "above\nbelow\n"
	for name, text := range kept {
		if got := h.read(name); got != text {
			t.Errorf("%s is %q", name, got)
		}
	}
}

func TestAnUneditedPackFollowsTheVersion(t *testing.T) {
	h := newHome(t)
	h.install()
	r, _ := h.receipt()
	h.put("maestro/SLP.md", "an earlier version's")
	r.Seeded[h.Room.Pack()] = packs.Digest([]byte("an earlier version's"))
	h.ok(r.save())
	h.install()
	if got := h.read("maestro/SLP.md"); got != string(packs.Shipped()) {
		t.Errorf("the pack is %q", got)
	}
}

func TestSpliceKeepsTheUsersText(t *testing.T) {
	for _, text := range []string{"", "a", "a\n", "a\r\n", "\n\n", "a\n" + opening + "\nb\n", closing + "\nb"} {
		with := splice(text, guide())
		if !strings.Contains(with, profiles.HubInstructions()) || splice(with, guide()) != with || splice(with, "") != text {
			t.Errorf("%q does not come back from %q", text, with)
		}
	}
	if got := splice(strings.ReplaceAll("a\n\n"+guide(), "\n", "\r\n"), ""); got != "a\r\n" {
		t.Errorf("a file saved with CRLF is left as %q", got)
	}
}

func TestARefusedInstallLeavesNothing(t *testing.T) {
	for want, prepare := range map[string]func(*home){
		"herdr is not on PATH": func(h *home) { h.dropTool("herdr") },
		"version 0.7.10":       func(h *home) { h.put(h.tools+"/herdr", "#!/bin/sh\necho herdr 0.7.10\n") },
		"no links today": func(h *home) {
			h.dropTool("maestro")
			h.put(h.tools+"/herdr", "#!/bin/sh\n[ $1 = --version ] && echo herdr 0.10.0 && exit\necho no links today >&2; exit 1\n")
		},
		"front matter":       func(h *home) { h.put("maestro/SLP.md", "notes") },
		"peer.yaml":          func(h *home) { h.put("maestro/profiles/peer.yaml", "brain: x") },
		"a checkout":         func(h *home) { h.put("maestro/plugin/herdr-plugin.toml", "") },
		"did not put there":  func(h *home) { h.put("maestro/bin/herdr", "mine") },
		"your whole home":    func(h *home) { h.Room = slp.Room(h.dir) },
		"is another program": func(h *home) { h.dropTool("maestro"); h.put(".local/bin/maestro", "something else") },
		"not a directory":    func(h *home) { h.put("maestro", "a file") },
	} {
		t.Run(want, func(t *testing.T) {
			h := newHome(t)
			prepare(h)
			before := h.tree()
			if _, err := h.Install(true); err == nil || !strings.Contains(err.Error(), want) || h.starts > 0 {
				t.Errorf("got %v, after %d starts", err, h.starts)
			}
			h.unchangedSince(before)
		})
	}
}

func TestTheBinaryOutlivesItsFolder(t *testing.T) {
	h := newHome(t)
	h.dropTool("maestro")
	h.dropTool("claude")
	checks := h.install()
	if got := must(os.Readlink(h.Room.Binary())); got != userBinary() || !holds(got, must(os.ReadFile(must(os.Executable())))) {
		t.Errorf("the room's link leads to %s", got)
	}
	if c := named(checks, "PATH"); !c.OK || !strings.Contains(c.Fix, "export PATH="+slp.ShellQuote(h.path(".local/bin"))) {
		t.Errorf("got %+v", c)
	}
	if c := named(checks, "Harnesses"); !c.OK || c.Fix == "" {
		t.Errorf("got %+v", c)
	}

	h.put(userBinary(), "#!/bin/sh\nprintf '%s|' \"$MAESTRO_HOME\" \"$@\"\n")
	if got, want := string(must(exec.Command(h.helper(), "a b", "$c").Output())), string(h.Room)+"|slp|herdr|a b|$c|"; got != want {
		t.Errorf("the helper ran %q, want %q", got, want)
	}
}

func TestInstallWithTheRoomFirstOnPath(t *testing.T) {
	h := newHome(t)
	h.install()
	h.remove(h.helper())
	h.Setenv("PATH", h.Room.Bin()+":"+h.tools)
	_, err := h.Install(false)
	h.ok(err)
	if got := must(os.Readlink(h.Room.Binary())); got != h.tools+"/maestro" {
		t.Errorf("the room's link leads to %s", got)
	}
}

func TestHerdrsOwnCopyStaysRegistered(t *testing.T) {
	h := newHome(t)
	h.linkPlugin("managed", plugin.ID)
	h.editEntry("source", map[string]string{"kind": "github"})
	h.install()
	h.healthy()
	if entry := must(registered()); !entry.Managed || !holds(h.path("managed/bin/maestro"), h.launcher()) {
		t.Errorf("the entry is %+v", entry)
	}
	h.editEntry("enabled", false)
	if c := named(h.install(), linkCheck); !strings.Contains(c.Fix, "herdr plugin enable maestro") {
		t.Errorf("got %+v", c)
	}
	h.uninstall()
	if entry := must(registered()); entry.Root != "" {
		t.Errorf("%+v is left", entry)
	}
}

func TestUninstallSparesAnotherRoomsLink(t *testing.T) {
	h := newHome(t)
	h.install()
	h.linkPlugin("elsewhere", plugin.ID)
	h.uninstall()
	if entry := must(registered()); entry.Root != h.path("elsewhere") {
		t.Errorf("the entry is %+v", entry)
	}
}

func TestUninstallWaitsForTeams(t *testing.T) {
	h := newHome(t)
	h.install()
	before := h.tree()
	h.health.Running = []string{"shop"}
	if _, err := h.Uninstall(); !slp.Is(err, slp.TeamRunning) || !strings.Contains(slp.AsError(err).Hint, "team stop shop") || h.quits > 0 {
		t.Errorf("got %v, after %d quits", err, h.quits)
	}
	h.unchangedSince(before)

	h.put(h.Room.Run()+"/shop-g1/file", "")
	h.health = api.Health{Faults: []*slp.Error{slp.Errorf(slp.StoreTooNew, "newer")}}
	if _, err := h.Uninstall(); !slp.Is(err, slp.StoreTooNew) || h.quits > 0 {
		t.Errorf("got %v, after %d quits", err, h.quits)
	}
}

func TestASeedThatCouldNotBeWrittenIsWrittenNextTime(t *testing.T) {
	const name, earlier = "maestro/.claude/settings.json", "an earlier version's"
	h := newHome(t)
	h.install()
	shipped := h.read(name)
	h.put(name, earlier)
	r, _ := h.receipt()
	r.Seeded[h.path(name)] = packs.Digest([]byte(earlier))
	h.ok(r.save())

	// For one install, a file stands where the folder was.
	h.ok(os.Rename(h.path("maestro/.claude"), h.path("aside")))
	h.put("maestro/.claude", "")
	if _, err := h.Install(true); !slp.Is(err, slp.InstallFailed) {
		t.Fatalf("got %v", err)
	}
	h.remove("maestro/.claude")
	h.ok(os.Rename(h.path("aside"), h.path("maestro/.claude")))

	h.install()
	if got := h.read(name); got != shipped {
		t.Errorf("the file now passes for the user's own, and holds %q", got)
	}
}

func TestAUsersFileInARendersPlaceIsKeptAndNamed(t *testing.T) {
	h := newHome(t)
	h.put(".claude/agents/maestro-lead.md", "mine")
	checks, err := h.Install(true)
	h.ok(err)
	if c := named(checks, "Renders"); !strings.Contains(c.Detail, "is not Maestro's") || c.Fix == "" {
		t.Errorf("got %+v", c)
	}
	if !holds(h.path(".claude/agents/maestro-lead.md"), []byte("mine")) {
		t.Error("the file was replaced")
	}
}
