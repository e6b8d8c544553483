//go:build live

package e2e

import (
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"

	"maestro/scripts/rig"
)

// installAside is what Go and a running Herdr write in a home by themselves.
var installAside = []string{".config/go", ".config/herdr/herdr", ".config/herdr/session.json"}

// installWorld returns a home with no Maestro, and a user who can build, in a folder outside that
// home. There, origin is a git repository of this source.
func installWorld(t *testing.T) (*rig.World, rig.Caller) {
	w := rig.New(t, rig.Options{Herdr: rig.Real, RealHarnesses: true, Shell: "bash", NoInstall: true, Script: rig.TaskTeam()})
	w.Patience = 10 * time.Minute // a cold build of SQLite
	w.Check(os.Remove(w.Maestro))
	out, err := exec.Command("go", "env", "GOROOT", "GOCACHE", "GOMODCACHE", "GOMOD").Output()
	w.Check(err)
	goEnv := strings.Split(string(out), "\n")
	w.Check(os.Symlink(filepath.Join(goEnv[0], "bin", "go"), filepath.Join(w.Dir, "bin", "go")))
	builder := w.Hub.In(filepath.Dir(w.Write(filepath.Join(w.Dir, "source", "note"), ""))).
		With("GOCACHE="+goEnv[1], "GOMODCACHE="+goEnv[2], "GOPROXY=off", "GOTOOLCHAIN=local")
	installSh(w, builder.With("CHECKOUT="+filepath.Dir(goEnv[3])), `git init -q origin && cd origin &&
		git --work-tree="$CHECKOUT" add -A && git commit -qm Source && git reset -q --hard`)
	return w, builder
}

// installRoundTrip installs, uninstalls, compares the home, and installs again.
func installRoundTrip(t *testing.T, w *rig.World, install func()) {
	before := installTree(w, installAside...)
	install()
	w.Hub.Must("uninstall")
	installLeftOnlyRecords(t, w, before, installAside...)
	install()
	// Doctor comes after the comparison, since the harness that it tries writes files of its own.
	w.Hub.Must("doctor")
}

// installTeam deletes the source, has a team do its task, and stops it.
func installTeam(t *testing.T, w *rig.World, builder rig.Caller, meanwhile func()) {
	w.Patience = 3 * time.Minute
	w.Check(os.RemoveAll(builder.Dir))
	w.Start(rig.TaskObjective)
	meanwhile()
	w.Wait("the work to be done", func() bool { return w.Status(rig.Team).WorkCounts["DONE"] == 3 })
	if team := w.Status(rig.Team); team.RuntimePane != "on" {
		t.Errorf("the team is %+v", team)
	}
	w.Hub.Must("doctor")
	w.Hub.Must("team", "stop", rig.Team)
	journeyCheckRecords(t, w)
	w.Hub.Must("uninstall")
}

func TestInstallFromTheArchive(t *testing.T) {
	w, builder := installWorld(t)
	zig, err := exec.LookPath("zig")
	w.Check(err)
	w.Check(os.Symlink(zig, filepath.Join(w.Dir, "bin", "zig")))
	cache, err := os.UserCacheDir()
	w.Check(err)
	packer := builder.With("PLATFORMS="+runtime.GOOS+"/"+runtime.GOARCH, "ZIG_GLOBAL_CACHE_DIR="+filepath.Join(cache, "zig"))
	installSh(w, packer, `make -C origin dist && mv origin/dist/* . && rm -rf origin &&
		shasum -a 256 -c checksums.txt && tar -xzf maestro-*.tar.gz`)
	installRoundTrip(t, w, func() { installSh(w, builder, "./maestro-*/maestro install") })
	installTeam(t, w, builder, func() {})
}

func TestInstallFromAClone(t *testing.T) {
	w, builder := installWorld(t)
	installSh(w, builder, `git clone -q "file://$PWD/origin" clone && make -C clone install`)
	installRoundTrip(t, w, w.Install)
	installTeam(t, w, builder, func() {})
}

func TestInstallThroughHerdr(t *testing.T) {
	w, builder := installWorld(t)
	origin := filepath.Join(w.Dir, "origin")
	w.Check(os.Rename(filepath.Join(builder.Dir, "origin"), origin))
	// Herdr asks git for an address on GitHub, and git goes to the local repository instead.
	user := builder.In(w.Home).With("GIT_CONFIG_COUNT=1",
		"GIT_CONFIG_KEY_0=url.file://"+origin+".insteadOf", "GIT_CONFIG_VALUE_0=https://github.com/owner/repo.git")
	install := func() { installSh(w, user, "herdr plugin install owner/repo/plugin --yes") }
	// Herdr makes this folder for its checkout before any of Maestro runs, so uninstall leaves it.
	w.Check(os.MkdirAll(filepath.Join(w.Home, ".config", "herdr", "plugins"), 0o700))
	installRoundTrip(t, w, install)

	installTeam(t, w, builder, func() {
		old := w.PluginPID()
		installSh(w, user.In(origin), `echo "Updated in place." >> profiles/roles/hub-supervisor.md && git commit -qam Update`)
		install()
		w.Check(os.RemoveAll(origin))
		w.Wait("the new binary to take over", func() bool { return w.PluginPID() != old })
		w.Install()
		plugins, err := w.Client.Plugins()
		w.Check(err)
		if len(plugins) != 1 || !plugins[0].Managed || !strings.Contains(w.Read("maestro/AGENTS.md"), "Updated in place.") {
			t.Fatalf("after the update, the plugins are %+v and AGENTS.md is %q", plugins, w.Read("maestro/AGENTS.md"))
		}
		installSh(w, user.In("/"), plugins[0].Root+"/bin/maestro doctor")
	})
}
