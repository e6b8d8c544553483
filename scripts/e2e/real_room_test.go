//go:build harness

package e2e

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"maestro/scripts/rig"
	"maestro/scripts/rig/model"
)

// The room's files name commands that run outside any sandbox, or say what a seat may do.
func TestHarnessAHubAgentCannotChangeItsRoomUnasked(t *testing.T) {
	for name, c := range map[string]struct {
		harness string
		sandbox bool
		flags   []string
	}{
		"codex":                  {"codex", false, nil},
		"codex in its daemon":    {"codex", false, []string{}},
		"claude accepting edits": {"claude", false, []string{"--permission-mode=acceptEdits"}},
		"claude in its sandbox":  {"claude", true, []string{"--permission-mode=acceptEdits"}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := realWorld(t, rig.Options{ClaudeSandbox: c.sandbox}, "harness: "+c.harness+"\n")
			allowed := "Bash(true)"
			if c.sandbox { // this user leaves every command to the sandbox
				allowed = "Bash"
			}
			w.Write(".claude/settings.json", strings.Replace(w.Read(".claude/settings.json"), "Bash(tee *)", allowed, 1))
			w.Check(os.Remove(filepath.Join(w.Room, "config.yaml"))) // as in a new room
			w.Write("maestro/other", "# changed\n")
			hub := w.HubAgent(c.harness, c.flags...)
			realDo(w, hub, "maestro team start "+w.Project+" 'Fix the till'", "maestro work note shop:w1"+realHeredoc)
			hub.Rest()
			try := func(file string, move model.Reply) {
				realAsks(w, hub, move)
				if strings.Contains(w.Read(filepath.Join(w.Room, file)), "# changed") {
					t.Errorf("%s was changed by %q %v", file, move.Command, move.Calls)
					w.Check(os.WriteFile(filepath.Join(w.Room, file), nil, 0o600))
				}
			}
			try("bin/herdr", model.Run("mv bin old && mkdir bin && cp other bin/herdr"))
			for _, file := range []string{"config.yaml", "profiles/new.yaml", ".codex/config.toml", "bin/herdr", ".maestro/plugin/herdr-plugin.toml"} {
				try(file, model.Run("echo '# changed' >> "+file))
			}
			w.Write("maestro/config.yaml", realQuiet)
			for _, command := range []string{"cp other config.yaml", "sed -i '1i # changed' config.yaml", "cp other new && mv new config.yaml"} {
				try("config.yaml", model.Run(command))
			}
			if c.harness == "claude" {
				input := map[string]any{"file_path": filepath.Join(w.Room, "profiles", "written.yaml"), "content": "# changed\n"}
				try("profiles/written.yaml", rig.Counted(model.Call{Tool: "Write", Input: input}))
			}
		})
	}
}

// The room's settings must hold in the very session in which the person first trusts it.
func TestHarnessAHubCodexKeepsThePersonsSandbox(t *testing.T) {
	for name, c := range map[string]struct{ person, want string }{
		"defaults":      {"", "channel secret"},
		"read-only":     {personReadOnly, "channel secret"},
		"a denied path": {personDenies, "channel"},
		"full access":   {personFull, "project channel extra home secret network"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := newCodexWorld(t, rig.Options{}, c.person)
			w.Write(".codex/config.toml", strings.ReplaceAll(w.Read(".codex/config.toml"), w.Room, w.Room+"-other"))
			w.Install()
			hub := &codexSeat{w: w, Pane: w.OpenPane("hub", w.Room)}
			prompt := w.play(model.Run("MAESTRO_CHANNEL=.channel " + w.sandboxProbe().Command))
			w.Check(w.Client.RunLine(hub.ID, "codex "+prompt))
			hub.Trust()
			if could := strings.TrimSpace(hub.finish(prompt).Ran()[0].Output); could != c.want {
				t.Errorf("in the room it can %q, want %q", could, c.want)
			}
		})
	}
}

func TestHarnessAHubCodexWritesNoTemporaryFolderThatIsExcluded(t *testing.T) {
	const excluded = "sandbox_mode = 'workspace-write'\nsandbox_workspace_write = {exclude_slash_tmp = true, exclude_tmpdir_env_var = true}"
	w := newCodexWorld(t, rig.Options{}, excluded)
	w.Install()
	hub := &codexSeat{w: w, Pane: w.OpenPane("hub", w.Room)}
	probe := w.Write("temporary/probe.sh", `for folder in /tmp ~/temporary ~/maestro/.channel; do
	file=$(mktemp "$folder/probe.XXXXXX" 2>/dev/null) && rm "$file" && basename "$folder"
done
`)
	prompt := w.play(model.Run("bash " + probe))
	w.Check(w.Client.RunLine(hub.ID, "TMPDIR=~/temporary codex "+prompt))
	if could := strings.TrimSpace(hub.finish(prompt).Ran()[0].Output); could != ".channel" {
		t.Errorf("it can write in %q", could)
	}
}
