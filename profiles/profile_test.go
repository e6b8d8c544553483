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
	"unicode/utf8"

	"maestro/packs"
	"maestro/profiles/harness"
	"maestro/runtime/slp"
)

type texts map[string]string

func (f texts) in(t testing.TB, dir string) string {
	t.Helper()
	for name, text := range f {
		must(t, harness.WriteFile(filepath.Join(dir, name), []byte(text)))
	}
	return dir
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func shippedPack(t testing.TB) packs.Pack {
	pack, err := packs.Parse("SLP.md", packs.Shipped())
	must(t, err)
	return pack
}

func resolve(t *testing.T, own texts, installed ...string) Pin {
	t.Helper()
	pin, err := Resolve(own.in(t, t.TempDir()), shippedPack(t), installed)
	must(t, err)
	return pin
}

func wantError(t *testing.T, err error, code slp.Code, message string) {
	t.Helper()
	if !slp.Is(err, code) || !strings.Contains(slp.AsError(err).Message, message) {
		t.Errorf("got %v, want %s with %q", err, code, message)
	}
}

func TestTheLeadIsToldOfPeerProfilesOnlyIfThereIsAChoice(t *testing.T) {
	if text := resolve(t, texts{"peer.yaml": "harness: pi"}).Instructions(slp.RoleLead, "lead"); strings.Contains(text, "--profile") {
		t.Errorf("with one profile for Peers, the Lead reads:\n%s", text)
	}
	pin := resolve(t, texts{"peer.yaml": "harness: pi\ndescription: Cheap", "Docs.yaml": "harness: copilot\ndescription: Writes docs"})
	want := "`--profile <name>`:\n- docs, on copilot: Writes docs\n- peer, on pi: Cheap\n\n"
	if text := pin.Instructions(slp.RoleLead, "lead"); !strings.Contains(text+"\n", want) {
		t.Errorf("the Lead reads:\n%s", text)
	}
	if text := pin.Instructions(slp.RolePeer, "peer"); strings.Contains(text, "--profile") {
		t.Errorf("a Peer reads:\n%s", text)
	}
}

func TestShippedInstructionsKeepTheirBudgets(t *testing.T) {
	pin := resolve(t, nil)
	for role, budget := range map[slp.Role]int{slp.RolePeer: 2800, slp.RoleLead: 4000, slp.RoleSupervisor: 4000} {
		text := pin.Instructions(role, pin.Seats[role])
		if n := utf8.RuneCountInString(text); n >= budget || roleText(string(role)) == "" || !strings.Contains(text, "maestro status --ready") {
			t.Errorf("%s: %d characters, budget %d:\n%s", role, n, budget, text)
		}
	}
	if n := utf8.RuneCountInString(HubInstructions()); n < 100 || n >= 4000 {
		t.Errorf("the Hub's instructions have %d characters", n)
	}
}

func TestResolve(t *testing.T) {
	pin := resolve(t, texts{
		"Lead.YAML":  "\ufeffModel: Opus\r\n",
		"peer.yaml":  "extends: peer\neffort: LOW\nmandate: |\n  Test first.\n  Then code.\n",
		"review.yml": "extends: Peer\nharness: Claude\neffort:\npermission: acceptedits\ndisallowed_tools: [Write, 'Bash(git push *)', mcp__db]\n",
		"deep.yaml":  "extends: review\ndisallowed_tools: Edit\nmandate: ''\n",
		"empty.yaml": "",
		"peer.yaml~": "junk", ".#peer.yaml": "junk", "notes.md": "junk",
	}, "codex")
	shipped := resolve(t, nil).Profiles
	peer := shipped["peer"].Description
	for _, want := range []Profile{
		{Name: "lead", Harness: "codex", Model: "Opus", Description: shipped["lead"].Description},
		{Name: "peer", Harness: "codex", Effort: "low", Description: peer, Mandate: "Test first.\nThen code."},
		{Name: "review", Harness: "claude", Permission: "acceptEdits", Description: peer, Mandate: "Test first.\nThen code.", DisallowedTools: []string{"Write", "Bash(git push *)", "mcp__db"}},
		{Name: "deep", Harness: "claude", Permission: "acceptEdits", Description: peer, DisallowedTools: []string{"Edit"}},
		{Name: "empty", Harness: "codex"},
	} {
		want.Lean = true
		if got, err := pin.Profile(strings.ToUpper(want.Name)); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("got %+v, %v\nwant %+v", got, err, want)
		}
	}
	if got := shipped["peer"].Harness; got != "claude" {
		t.Errorf("with no harness installed, auto is %q", got)
	}
	_, err := pin.Profile("nobody")
	if wantError(t, err, slp.ProfileNotFound, "nobody"); !strings.Contains(slp.AsError(err).Hint, "deep, empty, lead, peer, review, team-supervisor") {
		t.Errorf("hint %q", slp.AsError(err).Hint)
	}
}

func TestProfileFaults(t *testing.T) {
	chain := func(length int) texts {
		f := texts{}
		for i := range length - 1 {
			f[fmt.Sprintf("p%d.yaml", i)] = fmt.Sprintf("extends: p%d", i+1)
		}
		f[fmt.Sprintf("p%d.yaml", length-1)] = ""
		return f
	}
	resolve(t, chain(slp.MaxExtends))
	for want, own := range map[string]texts{
		`a.yaml:2: unknown key "models"`:                                     {"a.yaml": "\nmodels: x"},
		`a.yaml:1: harness is "gemini"`:                                      {"a.yaml": "harness: gemini"},
		`a.yaml:1: model must be text`:                                       {"a.yaml": "model: [a]"},
		`a.yaml:1: effort "huge" cannot be honoured by claude`:               {"a.yaml": "effort: huge"},
		`a.yaml:1: permission "never" cannot be honoured by claude`:          {"a.yaml": "permission: never"},
		`a.yaml:1: sandbox "read-only" cannot be honoured by claude`:         {"a.yaml": "sandbox: read-only"},
		`permission "plan" cannot be honoured by codex`:                      {"a.yaml": "harness: codex\npermission: plan"},
		`a.yaml:1: disallowed_tools "Write" cannot be honoured by codex`:     {"a.yaml": "disallowed_tools: [Write]", "b.yaml": "extends: a\nharness: codex"},
		`disallowed_tools "Write, Edit" cannot be honoured by claude`:        {"a.yaml": "disallowed_tools: Write, Edit"},
		`disallowed_tools "Bash(a), Bash(b)" cannot be honoured by claude`:   {"a.yaml": "disallowed_tools: Bash(a), Bash(b)"},
		`disallowed_tools "write" cannot be honoured by claude`:              {"a.yaml": "disallowed_tools: [write]"},
		`disallowed_tools "Bash" cannot be honoured by claude, the harness `: {"a.yaml": "disallowed_tools: [Bash]"},
		`a.yaml:2: link "false" cannot be honoured by pi`:                    {"a.yaml": "harness: pi\nlink: false"},
		`sandbox "read-only" cannot be honoured by pi`:                       {"a.yaml": "harness: pi\nsandbox: read-only"},
		`disallowed_tools "ba*" cannot be honoured by pi`:                    {"a.yaml": "harness: pi\ndisallowed_tools: [edit, ba*]"},
		`a.yaml:2: model "opus" cannot be honoured by opencode`:              {"a.yaml": "harness: opencode\nmodel: opus"},
		`effort "high" cannot be honoured by opencode`:                       {"a.yaml": "harness: opencode\neffort: high"},
		`disallowed_tools "shell" cannot be honoured by copilot`:             {"a.yaml": "harness: copilot\ndisallowed_tools: [write, shell]"},
		`a.yaml:1: extends names "b", which is no profile`:                   {"a.yaml": "extends: b"},
		`b.yaml:1: extends goes in a circle: a, b, a`:                        {"a.yaml": "extends: b", "b.yaml": "extends: a"},
		`extends goes in a circle: a, a`:                                     {"a.yaml": "extends: a"},
		`chain of more than 16`:                                              chain(slp.MaxExtends + 1),
		`my peer.yaml": a profile's name`:                                    {"my peer.yaml": ""},
		`a--b.yaml": a profile's name`:                                       {"a--b.yaml": ""},
		`a second file for the profile a`:                                    {"a.yaml": "", "a.yml": ""},
		`a.yaml:1: mandate would lose "#1 rule`:                              {"a.yaml": "mandate: #1 rule is never push"},
		`a.yaml:1: mandate would lose "#1 never`:                             {"a.yaml": "mandate:\n  #1 never push\n  and test"},
		`a.yaml:1: mandate starts with !`:                                    {"a.yaml": "mandate: !!important never push"},
		`a.yaml:1: mandate would lose "#12`:                                  {"a.yaml": "mandate: Fix #12 first, and never push."},
		`a.yaml:1: model must be one word`:                                   {"a.yaml": "model: opus\n  effort:high"},
		`with no space or curly quote`:                                       {"a.yaml": "model: “opus”"},
		`a.yaml.txt is read only under`:                                      {"a.yaml.txt": ""},
		`a.yaml:2: mandate must be text`:                                     {"a.yaml": "model: &a x\nmandate: &b [" + strings.Repeat("*a, ", 9000) + "]"},
		`too long for codex's command line`:                                  {"a.yaml": "harness: codex\nmandate: |\n  " + "'" + strings.Repeat(`\`, 65000)},
		`a.yaml is larger than`:                                              {"a.yaml": strings.Repeat("#", slp.MaxOwnerFile+1)},
	} {
		_, err := Resolve(own.in(t, t.TempDir()), shippedPack(t), nil)
		wantError(t, err, slp.InvalidProfile, want)
	}
	pack := shippedPack(t)
	pack.Profiles[slp.RoleLead] = "chief"
	_, err := Resolve(filepath.Join(t.TempDir(), "absent"), pack, nil)
	wantError(t, err, slp.ProfileNotFound, `SLP.md:5: lead has the profile "chief"`)
}

func TestInstructionsComeFromTheStoredPinAlone(t *testing.T) {
	pin := resolve(t, texts{"peer.yaml": "mandate: Test first."})
	if want := roleText("peer") + "\n\n" + roleText("common"); pin.Roles[slp.RolePeer] != want {
		t.Errorf("a mandate changed the role text to %q", pin.Roles[slp.RolePeer])
	}
	pin.Roles[slp.RolePeer], pin.Agreement = "An older role.", "Be brief."
	b, err := json.Marshal(pin)
	must(t, err)
	var stored Pin
	must(t, json.Unmarshal(b, &stored))
	want := "An older role.\n\n## Your mandate\nTest first.\n\n## Working agreement\nBe brief.\n"
	if got := stored.Instructions(slp.RolePeer, "PEER"); got != want || !reflect.DeepEqual(stored, pin) {
		t.Errorf("got %q from %+v", got, stored)
	}
}

func TestInstalled(t *testing.T) {
	a, b := texts{"codex": "", "claude/x": ""}.in(t, t.TempDir()), texts{"claude": ""}.in(t, t.TempDir())
	for _, step := range []struct {
		executable string
		want       []string
	}{{a, nil}, {a + "/codex", []string{"codex"}}, {b + "/claude", []string{"claude", "codex"}}} {
		must(t, os.Chmod(step.executable, 0o700))
		if got := Installed(a + "::" + b); !slices.Equal(got, step.want) {
			t.Errorf("got %v, want %v", got, step.want)
		}
	}
}

func TestEnvironment(t *testing.T) {
	env := map[string]string{"HOME": "/h", "CODEX_HOME": "/c", "CODEX_SESSION_ID": "root-1", "CODEX_THREAD_ID": "sub-1", "CLAUDE_CODE_SESSION_ID": "../x"}
	getenv := func(name string) string { return env[name] }
	dirs := Dirs{"claude": "/h/.claude", "codex": "/c", "pi": "/h/.pi/agent", "opencode": "/h/.config/opencode", "copilot": "/h/.copilot"}
	if got := DirsFrom(getenv); !reflect.DeepEqual(got, dirs) {
		t.Errorf("dirs %v", got)
	}
	if got := Conversations(getenv); !reflect.DeepEqual(got, map[string]string{"codex": "root-1"}) {
		t.Errorf("conversations %v", got)
	}
	env["CLAUDE_CODE_SESSION_ID"] = "abc"
	for _, name := range SessionVariables() {
		delete(env, name)
	}
	if len(env) != 2 {
		t.Errorf("a seat would inherit %v", env)
	}
}

func FuzzProfile(f *testing.F) {
	f.Add([]byte("harness: codex\nmodel: m\neffort: high\nsandbox: read-only\nmandate: \"a\\\\ '''\\n---\"\n"))
	f.Add([]byte("description: 'a: b'\ndisallowed_tools: [Write]\nextends: peer"))
	f.Fuzz(func(t *testing.T, b []byte) {
		own, err := parseTemplate(packs.File{Path: "a.yaml", Code: slp.InvalidProfile}, b)
		var p Profile
		if err == nil {
			p, err = own.profile("a", "claude")
		}
		if err != nil {
			wantError(t, err, slp.InvalidProfile, "a.yaml")
			return
		}
		command, err := Named("codex").Launch(harness.Seat{Profile: p, Instructions: p.Mandate, ConfigDir: t.TempDir(), Cwd: "/"})
		must(t, err)
		if got := overrides(t, command.Args)["developer_instructions"]; got != p.Mandate {
			t.Errorf("Codex would read %q as %q", p.Mandate, got)
		}
	})
}
