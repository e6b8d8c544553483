package profiles

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/pelletier/go-toml/v2"

	"maestro/profiles/harness"
	"maestro/profiles/harness/codex"
	"maestro/runtime/slp"
	"maestro/store/files"
)

type object = map[string]any

func newLaunch(t *testing.T) Launch {
	return Launch{
		Role: slp.RolePeer, Profile: "peer", Dirs: tempDirs(t), Cwd: t.TempDir(), Folder: t.TempDir(), Channel: "/hub/it's.a/channel",
		Env: map[string]string{"PATH": `/a "b":/bin`}, Tag: "tag", Prompt: "slp team shop",
	}
}

func prepare(t *testing.T, pin Pin, l Launch) []string {
	t.Helper()
	argv, env, err := pin.Prepare(l)
	must(t, err)
	if !reflect.DeepEqual(env, l.Env) || !slices.Equal(argv[len(argv)-2:], []string{"--", l.Prompt}) {
		t.Errorf("got %q with %v", argv, env)
	}
	return argv
}

func after(argv []string, flag string) string { return argv[slices.Index(argv, flag)+1] }

// overrides returns the values of Codex's -c flags.
func overrides(t *testing.T, argv []string) object {
	t.Helper()
	all := object{}
	for i, arg := range argv {
		if arg == "-c" {
			key, value, _ := strings.Cut(argv[i+1], "=")
			var parsed struct{ V any }
			must(t, toml.Unmarshal([]byte("V = "+value), &parsed))
			all[key] = parsed.V
		}
	}
	return all
}

func wantArgs(t *testing.T, argv []string, want ...string) {
	t.Helper()
	for _, arg := range want {
		if !slices.Contains(argv, arg) {
			t.Errorf("no %q in %q", arg, argv)
		}
	}
}

func wantJSON(t *testing.T, got, want string) {
	t.Helper()
	var a, b any
	must(t, json.Unmarshal([]byte(got), &a))
	must(t, json.Unmarshal([]byte(want), &b))
	if !reflect.DeepEqual(a, b) {
		t.Errorf("got %s\nwant %s", got, want)
	}
}

func TestClaudeIsGrantedOnlyItsOperationsAndChannel(t *testing.T) {
	l, pin := newLaunch(t), resolve(t, texts{"peer.yaml": "lean: false"})
	argv := prepare(t, pin, l)
	if argv[0] != "claude" || after(argv, "--agent") != "maestro-peer" || !strings.Contains(after(argv, "--agents"), `"prompt":""`) || len(argv) != 11 {
		t.Errorf("got %q", argv)
	}
	wantText(t, after(argv, "--append-system-prompt-file"), pin.Instructions(slp.RolePeer, "peer"))
	wantJSON(t, text(after(argv, "--settings")), `{
		"env": {"PATH": "/a \"b\":/bin"},
		"permissions": {
			"allow": ["Bash(maestro status *)", "Bash(maestro work *)", "Bash(maestro decide *)", "Bash(maestro team stop *)", "Bash(maestro slp diff *)", "Bash(herdr agent prompt *)"],
			"deny": ["Agent(maestro-lead)", "Agent(maestro-peer)", "Agent(maestro-team-supervisor)"]},
		"promptSuggestionEnabled": false,
		"skillOverrides": {"auto-mode-setup": "off"},
		"sandbox": {"filesystem": {"allowWrite": ["/hub/it's.a/channel"]}}}`)
}

func TestEveryKeyReachesTheLaunch(t *testing.T) {
	l := newLaunch(t)
	argv := prepare(t, resolve(t, texts{"peer.yaml": "model: m\neffort: max\npermission: plan\nsandbox: workspace-write\ndisallowed_tools: Write"}), l)
	wantArgs(t, argv, "--model=m", "--effort=max", "--permission-mode=plan")
	wantText(t, after(argv, "--settings"), `"enabled": true`, `"failIfUnavailable": true`, "\"deny\": [\n      \"Write\"")

	pin := resolve(t, texts{"peer.yaml": "model: m\neffort: max\npermission: never\nsandbox: workspace-write\nmandate: a \"b\" \\n '''"}, "codex")
	argv = prepare(t, pin, l)
	wantArgs(t, argv, "codex", "--model=m", "--ask-for-approval=never", "--sandbox=workspace-write", "--cd="+l.Cwd)
	if got := overrides(t, argv); got["model_reasoning_effort"] != "max" || got["developer_instructions"] != pin.Instructions(slp.RolePeer, "peer") {
		t.Errorf("got %v", got)
	}
}

func TestCodexKeepsTheUsersSandbox(t *testing.T) {
	const (
		readOnly = "sandbox_mode = 'read-only'\n"
		writable = "sandbox_mode = 'workspace-write'\n"
		mine     = "default_permissions = 'mine'\n"
		roots    = "[sandbox_workspace_write]\nwritable_roots = ['/own']\n"
	)
	trust := func(level string) string { return "[projects.'ROOT']\ntrust_level = '" + level + "'\n" }
	git := func(config string) texts { return texts{".git/HEAD": "", ".codex/config.toml": config} }
	for name, c := range map[string]struct {
		user, profile string
		project       texts
		want          string
	}{
		"defaults":                    {"", "", git(""), "roots [C]"},
		"defaults outside git":        {"", "", nil, "extends :workspace"},
		"own roots":                   {roots, "", git(""), "roots [/own C]"},
		"own roots outside git":       {roots, "", nil, "extends :read-only"},
		"own roots, trusted, no git":  {roots + trust("trusted"), "", nil, "roots [/own C]"},
		"writable":                    {writable, "", nil, "roots [C]"},
		"read-only":                   {readOnly + roots, "", git(""), "extends :read-only"},
		"permission profile":          {mine + writable, "", git(""), "extends mine"},
		"no sandbox":                  {"default_permissions = ':danger-full-access'", "", nil, ""},
		"read-only project":           {mine, "", git(readOnly), "extends :read-only"},
		"project's profile":           {writable, "", git(mine), "extends mine"},
		"project's relative root":     {roots, "", git(strings.Replace(roots, "/own", "../out", 1)), "roots [ROOT/out C]"},
		"broken project file":         {readOnly, "", git("]"), "extends :read-only"},
		"untrusted project":           {readOnly + trust("untrusted"), "", git(writable + roots), "extends :read-only"},
		"worktree of untrusted":       {readOnly + "[projects.'/main']\ntrust_level = 'untrusted'", "", texts{".git": "gitdir: /main/.git/worktrees/a\n", ".codex/config.toml": writable}, "extends :read-only"},
		"read-only seat":              {mine, "sandbox: read-only", git(writable), "extends :read-only"},
		"writable seat, explicit key": {mine + roots, "sandbox: workspace-write", git(readOnly), "roots [/own C]"},
	} {
		l := newLaunch(t)
		root := c.project.in(t, l.Cwd)
		if l.Channel = "C"; c.project != nil {
			l.Cwd = filepath.Join(root, "sub")
		}
		texts{"config.toml": strings.ReplaceAll(c.user, "ROOT", root)}.in(t, l.Dirs["codex"])
		flags, got := overrides(t, prepare(t, resolve(t, texts{"peer.yaml": c.profile}, "codex"), l)), ""
		if list, set := flags["sandbox_workspace_write.writable_roots"]; set {
			got = fmt.Sprint("roots ", list)
		}
		if p, set := flags[fmt.Sprint("permissions.", flags["default_permissions"])].(object); set && fmt.Sprint(p["filesystem"]) == "map[C:write]" {
			got += fmt.Sprint("extends ", p["extends"])
		}
		if want := strings.ReplaceAll(c.want, "ROOT", root); got != want {
			t.Errorf("%s: got %q, want %q", name, got, want)
		}
	}
}

func TestEnvironmentPassesCodexPolicy(t *testing.T) {
	for policy, want := range map[string]object{
		"inherit = 'none'":             {},
		"include_only = ['HOME']":      {"include_only": []any{"HOME", "PATH"}},
		"filters = {HOME = 'include'}": {"filters.PATH": "include"},
		"filters = {HOME = 'exclude'}": {},
	} {
		l, got := newLaunch(t), object{}
		texts{"config.toml": "[shell_environment_policy]\n" + policy}.in(t, l.Dirs["codex"])
		flags := overrides(t, prepare(t, resolve(t, nil, "codex"), l))
		for key, value := range flags {
			if key, found := strings.CutPrefix(key, "shell_environment_policy."); found {
				got[key] = value
			}
		}
		if want["set.PATH"] = l.Env["PATH"]; !reflect.DeepEqual(got, want) || flags["allow_login_shell"] != false {
			t.Errorf("%s: got %v", policy, got)
		}
	}
}

func TestCodexNeverStartsFromAStaleRender(t *testing.T) {
	l, pin := newLaunch(t), resolve(t, nil, "codex")
	path := func(name string) string { return codex.Harness{}.RenderPath(l.Dirs["codex"], name) }
	render(t, pin, l.Dirs)
	if name := after(prepare(t, pin, l), "--profile"); name != "maestro-peer" {
		t.Errorf("started from %s", name)
	}

	edited := resolve(t, texts{"peer.yaml": "model: gained\nmandate: newer"}, "codex")
	render(t, edited, l.Dirs)
	if wantText(t, path("maestro-peer"), "newer"); strings.Contains(text(path("maestro-peer")), "gained") || len(edited.Stale(l.Dirs)) > 0 {
		t.Errorf("a file that a seat reads again at /clear is now:\n%s", text(path("maestro-peer")))
	}
	next := l
	next.Tag = "next"
	wantText(t, path(after(prepare(t, edited, next), "--profile")), "gained", "newer")
	must(t, RemoveCopies(l.Dirs, next.Tag))
	name := after(prepare(t, pin, l), "--profile")
	render(t, edited, l.Dirs)
	if wantText(t, path(name), "developer_instructions"); name != "maestro-peer--tag" || strings.Contains(text(path(name)), "newer") {
		t.Errorf("started from %s:\n%s", name, text(path(name)))
	}
	if must(t, RemoveCopies(l.Dirs, "ag")); !files.Exists(path(name)) {
		t.Error("another generation's stop removed the copy")
	}
	if must(t, RemoveCopies(l.Dirs, l.Tag)); files.Exists(path(name)) || !files.Exists(path("maestro-peer")) {
		t.Error("the stop did not remove exactly the copy")
	}
	render(t, edited, l.Dirs)
	wantText(t, path("maestro-peer"), "gained")
}

func TestTrustIsKeptInOnePlace(t *testing.T) {
	l, pin := newLaunch(t), resolve(t, nil, "codex")
	dir := l.Dirs["codex"]
	answerIn := func(names ...string) {
		for _, name := range names {
			path := codex.Harness{}.RenderPath(dir, name)
			must(t, harness.WriteFile(path, []byte(text(path)+codexTrusted)))
		}
	}
	wantOnlyIn := func(name string) {
		t.Helper()
		flags := overrides(t, prepare(t, pin, l))
		if got := fmt.Sprint(flags["projects"], flags["hooks.state"]); got != "map[/shop:map[trust_level:trusted]] map[start:map[trusted_hash:abc]]" {
			t.Errorf("a seat is given %s", got)
		}
		holders := slices.DeleteFunc(harness.Glob(dir, "*"), func(path string) bool { return !harness.ContainsAny(text(path), "/shop", "abc'", `abc"`) })
		if !slices.Equal(holders, []string{filepath.Join(dir, name)}) {
			t.Errorf("the answers are in %q, not in %s", holders, name)
		}
	}
	kept := filepath.Join(dir, "maestro-trust.toml")

	render(t, pin, l.Dirs)
	answerIn("maestro-lead", "maestro-peer", "maestro-team-supervisor") // as 0.1.0 left them
	render(t, pin, l.Dirs)
	wantOnlyIn("maestro-trust.toml")
	must(t, os.Remove(kept))
	if flags := overrides(t, prepare(t, pin, l)); flags["projects"] != nil || flags["hooks.state"] != nil {
		t.Errorf("what was taken back is still given: %v", flags["projects"])
	}

	// A running seat reads its file again at /clear.
	for _, name := range []string{"maestro-peer", "maestro-peer--tag"} {
		answerIn(name)
		render(t, pin, l.Dirs)
		wantOnlyIn(name + ".config.toml")
		must(t, RemoveCopies(l.Dirs, l.Tag))
		wantOnlyIn("maestro-trust.toml")
		must(t, os.Remove(kept))
	}

	answerIn("maestro-lead")
	must(t, harness.WriteFile(kept, []byte("[projects")))
	_, err := pin.Render(l.Dirs)
	if err == nil || !strings.Contains(err.Error(), kept) || text(kept) != "[projects" {
		t.Errorf("a file with a slip in it gives %v, and is now %q", err, text(kept))
	}
	_, err = RemoveRenders(l.Dirs)
	if err != nil || files.Exists(kept) {
		t.Errorf("an uninstall gives %v, or leaves the answers", err)
	}
}

func TestAFolderMarkedUntrustedStaysSo(t *testing.T) {
	l, pin := newLaunch(t), resolve(t, nil, "codex")
	texts{
		"maestro-trust.toml": codexTrusted + "[projects.'/till']\ntrust_level = 'trusted'\n",
		"config.toml":        "[projects.'/shop']\ntrust_level = 'untrusted'\n",
	}.in(t, l.Dirs["codex"])
	flags := overrides(t, prepare(t, pin, l))
	if got := fmt.Sprint(flags["projects"]); got != "map[/till:map[trust_level:trusted]]" {
		t.Errorf("a seat is given %s", got)
	}
}

func TestResumeOnlyWhatExists(t *testing.T) {
	transcripts := map[string]string{"claude": "projects/-shop/abc.jsonl", "codex": "sessions/2026/03/02/rollout-2026-03-02T09-00-00-abc.jsonl"}
	for harness, path := range transcripts {
		l, pin := newLaunch(t), resolve(t, nil, harness)
		texts{path: "{}\n"}.in(t, l.Dirs[harness])
		for id, want := range map[string]bool{"abc": true, "abd": false, "*": false, "--last": false, "": false} {
			l.Resume = id
			argv := prepare(t, pin, l)
			got := slices.ContainsFunc(argv, func(arg string) bool { return arg == "resume" || strings.HasPrefix(arg, "--resume") })
			if got != want || want && !slices.Contains(argv, "--resume=abc") && argv[2] != "abc" {
				t.Errorf("%s, %q: got %q", harness, id, argv)
			}
		}
		must(t, os.RemoveAll(l.Dirs[harness]))
		l.Dirs = nil
		_, _, err := pin.Prepare(l)
		wantError(t, err, slp.HarnessNotFound, "config folder")
	}
}

func TestHubFiles(t *testing.T) {
	hub := HubFiles("/hub", tempDirs(t))
	var settings struct{ Permissions struct{ Allow []string } }
	must(t, json.Unmarshal(hub[".claude/settings.json"], &settings))
	wantArgs(t, settings.Permissions.Allow, "Bash(maestro team start *)", "Bash(./bin/maestro status *)", "Bash(./bin/herdr agent prompt *)")
	if len(hub) != 2 || len(settings.Permissions.Allow) != 14 || !strings.Contains(string(hub[".claude/settings.json"]), "/hub/.channel") {
		t.Errorf("got %s", hub)
	}
}

func TestAHubCodexKeepsThePersonsSandbox(t *testing.T) {
	for config, want := range map[string]string{
		"": "extends = ':workspace'",
		"[sandbox_workspace_write]\nnetwork_access = true": "extends = ':workspace'",
		"sandbox_mode = 'read-only'":                       "extends = ':read-only'",
		"default_permissions = 'mine'":                     "extends = 'mine'",
		"sandbox_mode = 'danger-full-access'":              "",
		"default_permissions = ':danger-full-access'":      "",
	} {
		dirs := tempDirs(t)
		texts{"config.toml": config}.in(t, dirs["codex"])
		got := string(HubFiles("/hub", dirs)[".codex/config.toml"])
		if !strings.Contains(got, want) || strings.Contains(got, "default_permissions") != (want != "") {
			t.Errorf("with %q the room has:\n%s", config, got)
		}
	}
}
