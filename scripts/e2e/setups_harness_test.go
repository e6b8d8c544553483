//go:build harness

package e2e

import (
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"maestro/scripts/rig"
)

// A setup is the shape of a machine that many people have. The harnesses are fake, and the rest is real.
type setup struct {
	shell, rc string
	tools     []string // from this process's PATH
	// prepare is a shell line, run in the project before the install.
	prepare string
	// variable, as NAME=value with ~ for the home, must reach the Lead and a Peer in a worktree.
	variable string
}

const secondAccount = "mkdir ~/work && cp ~/.claude.json ~/work/ && "

var setups = map[string]setup{
	"starship in bash": {shell: "bash", tools: []string{"starship"}, rc: `eval "$(starship init bash)"`, variable: "STARSHIP_SHELL=bash"},
	"starship in fish": {shell: "fish", tools: []string{"starship"}, rc: `starship init fish | source`, variable: "STARSHIP_SHELL=fish"},
	"nu":               {shell: "nu", rc: `$env.FROM_RC = "yes"; alias claude = claude --verbose`, variable: "FROM_RC=yes"},
	"an account from direnv": {
		shell: "zsh", tools: []string{"direnv"}, rc: `eval "$(direnv hook zsh)"`, variable: "CLAUDE_CONFIG_DIR=~/work",
		prepare: secondAccount + `echo 'export CLAUDE_CONFIG_DIR=~/work' >.envrc && git add . && git commit -qm Account && direnv allow`,
	},
	"an account from mise": {
		shell: "bash", tools: []string{"mise"}, rc: `export MISE_OFFLINE=1; eval "$(mise activate bash)"`, variable: "CLAUDE_CONFIG_DIR=~/work",
		prepare: secondAccount + `printf '[env]\nCLAUDE_CONFIG_DIR = "%s"\n' ~/work >mise.toml && git add . && git commit -qm Account && MISE_OFFLINE=1 mise trust`,
	},
	"reftable": {
		shell: "bash", tools: []string{"git-new"},
		prepare: `ln -sf "$(readlink "$RIG_DIR/bin/git-new")" "$RIG_DIR/bin/git" && git refs migrate --ref-format=reftable && test -d .git/reftable`,
	},
	"bash hands over to fish": {shell: "bash", rc: "exec fish", variable: "FROM_RC=yes",
		prepare: `mkdir -p ~/.config/fish && echo 'function claude; FROM_RC=yes command claude $argv; end' >~/.config/fish/config.fish`,
	},
	"an alias defined after the first prompt": {
		shell: "zsh", variable: "FROM_RC=yes",
		rc: `later() { zle -F $1; alias claude='FROM_RC=yes claude'; }; exec {fd}< <(zmodload zsh/zselect; print; zselect -t 3); read -u $fd; zle -F $fd later`,
	},
	"a terminal wrapper": {shell: "bash", rc: `[ -n "$INSIDE" ] || INSIDE=yes exec script -qfc bash /dev/null`, variable: "INSIDE=yes"},
	"strict options and a log": {
		shell: "bash", variable: "FROM_RC=yes",
		rc: "set -u -o noclobber -o vi; exec 3> >(cat >>~/log); alias test=false printf=false; claude() { FROM_RC=yes $RIG_DIR/bin/claude \"$@\"; }",
	},
}

func TestHarnessWholeJobUnderSetup(t *testing.T) {
	t.Parallel()
	for name, s := range setups {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			wholeJob(t, s)
		})
	}
}

func wholeJob(t *testing.T, s setup) {
	w := shellWorld(t, s.shell, s.rc, rig.Options{Harnesses: []string{"claude"}, NoInstall: true})
	for _, tool := range s.tools {
		path, err := exec.LookPath(tool)
		w.Check(err)
		w.Check(os.Symlink(path, filepath.Join(w.Dir, "bin", tool)))
	}
	installSh(w, w.Hub.In(w.Project), s.prepare)
	w.Install()
	if doctor := w.Hub.Must("doctor"); !strings.Contains(doctor, "starts and links") {
		t.Errorf("doctor says:\n%s", doctor)
	}
	w.Start("Fix the till")
	lead := w.Seat("lead")
	lead.WaitPrompt("w1 OPEN")
	lead.Must("work", "take", "w1")
	lead.Must("work", "add", "Count the coins", "--to", "api", "--worktree")
	peer := w.Seat("peer-api")
	peer.WaitPrompt("w2 OPEN")
	name, value, _ := strings.Cut(strings.Replace(s.variable, "~", w.Home, 1), "=")
	for _, seat := range []rig.Agent{lead, peer} {
		if got := seat.Launch.Getenv(name); got != value {
			t.Errorf("%s has %s=%s", seat.Name, name, got)
		}
	}
	installSh(w, peer.Caller, "maestro work take w2 && echo 7 >coins && maestro work return w2 Counted")
	lead.WaitPrompt("w2 RETURNED")
	installSh(w, lead.Caller, "maestro work accept w2 && maestro work return w1 Fixed")
	supervisor := w.Seat("team-supervisor")
	supervisor.WaitPrompt("w1 RETURNED")
	supervisor.Must("work", "accept", "w1")
	w.Hub.Must("team", "stop", rig.Team)
	if left := faultPanes(w); len(left) > 0 || w.Read(filepath.Join(w.Project, "coins")) != "7\n" {
		t.Errorf("the work has not arrived, or panes are left: %+v", left)
	}
	if name == "CLAUDE_CONFIG_DIR" { // no seat of a branch's team stands in the project
		w.Start("Add a cart", "--branch", "cart")
		if got := w.SeatOf("shop-cart", "lead").Launch; got.Getenv(name) != value || got.Dir == w.Project {
			t.Errorf("a branch's Lead is in %s, with %s=%s", got.Dir, name, got.Getenv(name))
		}
	}
}

func TestHarnessDoctorTriesASeatAndAsksNoModel(t *testing.T) {
	t.Parallel()
	for _, cast := range [][]string{{"claude", "codex"}, {"pi", "opencode", "copilot"}} {
		t.Run(strings.Join(cast, " "), func(t *testing.T) {
			t.Parallel()
			doctorTries(t, cast)
		})
	}
}

// doctorTries gives the harnesses a role each, and then breaks the last.
func doctorTries(t *testing.T, cast []string) {
	w := realWorld(t, rig.Options{Harnesses: cast}, "harness: "+cast[0]+"\n")
	for i, name := range cast {
		w.WriteProfile([]string{"team-supervisor", "lead", "peer"}[i], "harness: "+name+"\n")
	}
	w.Install()
	doctor := w.Hub.Must("doctor")
	for _, name := range cast {
		for _, want := range []string{name + ` \d+\.\d+\.\d+ \(tested: `, "on " + name + ", starts and links"} {
			if !regexp.MustCompile(want).MatchString(doctor) {
				t.Errorf("want %s in:\n%s", want, doctor)
			}
		}
	}
	if requests, panes := w.Model.Log(), faultPanes(w); len(requests) > 0 || len(panes) > 0 {
		t.Errorf("doctor made %d model requests, and left the panes %+v", len(requests), panes)
	}
	w.Break(cast[len(cast)-1], "no such provider")
	if got := w.Hub.Run("doctor"); got.Exit != 1 || !strings.Contains(got.Stdout, "no such provider") {
		t.Errorf("%v", got)
	}
}

func TestHarnessDoctorHearsOfAMissingLoginOverTheLink(t *testing.T) {
	t.Parallel()
	w := realWorld(t, rig.Options{Harnesses: []string{"pi", "opencode"}}, "harness: pi\n")
	w.WriteProfile("lead", "harness: opencode\n")
	w.Write(".pi/agent/models.json", `{"providers": {}}`)
	w.Write(".config/opencode/opencode.json", `{"update": "disable"}`)
	w.Write(".bashrc", w.Read(".bashrc")+"\nunset ANTHROPIC_AUTH_TOKEN ANTHROPIC_API_KEY\n")
	w.Install()
	treeSays(t, w.Hub.Run("doctor").Stdout, "on pi, starts, but is not logged in", "on opencode, starts, but is not logged in")
}

func TestHarnessDoctorSeesAMissingLoginOnTheScreen(t *testing.T) {
	t.Parallel()
	// Out of its offline mode Copilot calls GitHub, so it gets a proxy that lets nothing through.
	proxy := httptest.NewServer(http.NotFoundHandler())
	defer proxy.Close()
	w := realWorld(t, rig.Options{Harnesses: []string{"copilot"}}, "harness: copilot\n")
	w.Install()
	rc := w.Read(".bashrc") + "\nunset ${!COPILOT_PROVIDER_*} COPILOT_OFFLINE\nexport HTTPS_PROXY=" + proxy.URL + "\n"
	for _, login := range []string{"", "export COPILOT_GITHUB_TOKEN=gho_forloopbackonly\n"} {
		w.Write(".bashrc", rc+login)
		if got := w.Hub.Run("doctor"); got.Exit != 1 || !strings.Contains(got.Stdout, "on copilot, starts, but is not logged in") {
			t.Errorf("with %q: %v", login, got)
		}
	}
}

// Maestro has no reader for Copilot's screen.
func TestHarnessDoctorNamesAQuestionThatOnlyHerdrSees(t *testing.T) {
	t.Parallel()
	w := realWorld(t, rig.Options{Harnesses: []string{"copilot"}}, "harness: copilot\n")
	w.Write(".copilot/config.json", "{}")
	w.Install()
	treeSays(t, w.Hub.Must("doctor"), "asks a question before it links", "Do you trust", "run copilot in the Hub room")
}
