package profiles

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"maestro/profiles/harness"
	"maestro/runtime/slp"
	"maestro/store/files"
)

func tempDirs(t *testing.T) Dirs {
	home := filepath.Join(t.TempDir(), "a [home]")
	return Dirs{"claude": home + "/.claude", "codex": home + "/.codex"}
}

func render(t *testing.T, pin Pin, dirs Dirs) []string {
	t.Helper()
	paths, err := pin.Render(dirs)
	must(t, err)
	return paths
}

func text(path string) string { return string(harness.ReadSettings(path)) }

func wantText(t *testing.T, path string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text(path), part) {
			t.Errorf("no %q in %s:\n%s", part, path, text(path))
		}
	}
}

const codexWrote = "\n[tui]\nshown = 1\n"

const codexTrusted = "\n[projects.\"/shop\"]\ntrust_level = \"trusted\"\n\n[hooks.state.start]\ntrusted_hash = \"abc\"\n"

func TestRender(t *testing.T) {
	dirs := tempDirs(t)
	pin := resolve(t, texts{"lead.yaml": "harness: codex\nmodel: big", "old.yaml": "model: opus\ndescription: 'a: b'"})
	if stale := pin.Stale(dirs); len(stale) != 8 {
		t.Errorf("stale before the first render: %v", stale)
	}
	paths := render(t, pin, dirs)
	lead, old := dirs["codex"]+"/maestro-lead.config.toml", dirs["claude"]+"/agents/maestro-old.md"
	wantText(t, lead, "model = 'big'", "developer_instructions")
	wantText(t, old, "name: maestro-old\n", "a: b'\n", "model: opus\n---\n"+pin.Instructions(slp.RolePeer, "old"))
	wantText(t, dirs["claude"]+"/agents/maestro-lead.md", "\n---\n"+pin.Instructions(slp.RoleLead, "lead"))
	if strings.Contains(text(dirs["claude"]+"/agents/maestro-lead.md"), "model:") {
		t.Error("Claude's render names Codex's model")
	}

	must(t, harness.WriteFile(lead, []byte(text(lead)+codexWrote)))
	before, err := os.Stat(lead)
	must(t, err)
	if stale := pin.Stale(dirs); len(stale) > 0 || !slices.Equal(render(t, pin, dirs), paths) {
		t.Errorf("stale after Codex wrote: %v", stale)
	}
	if after, _ := os.Stat(lead); !os.SameFile(before, after) || after.Mode() != 0o600 {
		t.Error("an unchanged render was written again, or is not private")
	}

	edited := resolve(t, texts{"lead.yaml": "harness: codex\neffort: low\nsandbox: danger-full-access"})
	listsOld := dirs["claude"] + "/agents/maestro-lead.md"
	if stale := edited.Stale(dirs); !slices.Equal(stale, []string{listsOld, old, lead, dirs["codex"] + "/maestro-old.config.toml"}) {
		t.Errorf("stale after an edit: %v", stale)
	}
	render(t, edited, dirs)
	wantText(t, lead, "model_reasoning_effort = 'low'", "shown = 1")
	if harness.ContainsAny(text(lead), "'big'", "sandbox_mode") || files.Exists(old) {
		t.Error("a removed key or profile is still rendered, or a running seat's sandbox could change")
	}
}

func TestTheUsersFilesAreLeftAlone(t *testing.T) {
	dirs, pin := tempDirs(t), resolve(t, nil)
	texts{"agents/maestro-lead.md": "mine", "agents/maestro-mine.md": "mine"}.in(t, dirs["claude"])
	lead := dirs["claude"] + "/agents/maestro-lead.md"
	_, err := pin.Render(dirs)
	if wantError(t, err, slp.InstallFailed, lead+" is not Maestro's"); text(lead) != "mine" || files.Exists(dirs["codex"]) || !slices.Contains(pin.Stale(dirs), lead) {
		t.Error("a refused render changed something, or is not reported")
	}

	must(t, os.Remove(lead))
	want := append(render(t, pin, dirs), dirs["codex"]+"/maestro-lead--tag.config.toml")
	must(t, harness.WriteFile(want[6], []byte(harness.Mark)))
	removed, err := RemoveRenders(dirs)
	slices.Sort(want)
	if err != nil || !slices.Equal(removed, want) || slices.ContainsFunc(want, files.Exists) || text(dirs["claude"]+"/agents/maestro-mine.md") != "mine" {
		t.Errorf("removed %v, %v", removed, err)
	}
}
