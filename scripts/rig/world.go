// Package rig builds the world in which the end-to-end tests, the demo and the benchmarks run:
// a throwaway home and project, a Herdr, harnesses, a scripted model and an installed Maestro.
// One scenario runs on the stand-in or real Herdr, with fake or real harnesses.
//
//	w := rig.New(t, rig.Options{})
//	w.Start("Fix the till")
//	lead := w.Seat("lead")
//	lead.Must("work", "add", "Count the coins", "--to", "api")
//	w.Seat("peer-api").WaitPrompt("w2 OPEN")
//	lead.Refused("ROLE_FORBIDDEN", "work", "take", "w2")
//
// A helper that fails ends the test, so call them from the test's goroutine. Caller.Run and
// Caller.Sh never fail, and suit any goroutine.
package rig

import (
	"cmp"
	"os"
	"os/exec"
	"path/filepath"
	"sync"
	"time"

	"maestro/plugin/herdr"
	"maestro/plugin/herdr/herdrtest"
	"maestro/scripts/rig/harness"
	"maestro/scripts/rig/model"
)

// Real, as Options.Herdr, is the herdr on PATH.
const Real = "real"

// Team is the id of the team of the world's own project.
const Team = "shop"

// Options describe a world. The zero value is the quickest: a fast stand-in for Herdr 0.8.2,
// and fake harnesses that only answer the ready challenge.
type Options struct {
	Herdr string // "0.8.2" or "0.9.5" for the stand-in, or Real
	Slow  bool   // the stand-in waits as long as real Herdr does

	RealHarnesses bool
	Harnesses     []string // those on PATH; nil is claude and codex
	Untrusted     bool     // the harnesses ask before they trust a project
	ClaudeSandbox bool     // real Claude's own sandbox is on, which on Linux needs bwrap and socat
	Typed         bool     // every profile has link: false
	Script        model.Script

	Shell string            // sh by default
	Env   []string          // added to everyone's environment
	Files map[string]string // by path in the home, written before Herdr starts

	Binary    string // of maestro; by default $MAESTRO_BIN, else built from this checkout
	NoInstall bool
	Config    string // the text of config.yaml
}

// A World is all that a scenario runs in. It is closed when its test ends.
type World struct {
	Options
	Dir, Home, Room, Project string
	Maestro                  string        // the installed binary; replace it by a rename, since worlds share the file
	Patience                 time.Duration // how long a wait or a command may take

	Hub     Caller // the human at a shell in the Hub room
	Model   *model.Server
	Client  herdr.Client
	Server  herdrtest.Herdr
	StandIn *herdrtest.Server // nil on real Herdr

	t      T
	closed sync.Once
	orders sync.Map // by prompt
	drawn  sync.Map // the replies that Rest has seen on a screen
}

// New builds a world.
func New(t T, options Options) *World {
	t.Helper()
	w := &World{Options: options, t: t, Patience: 2 * time.Minute}
	if w.Herdr == Real || w.RealHarnesses {
		w.Check(isolated())
	}
	if w.Harnesses == nil {
		w.Harnesses = []string{"claude", "codex"}
	}
	dir, err := os.MkdirTemp(tempRoot, "rig")
	w.Check(err)
	w.Dir, err = filepath.EvalSymlinks(dir)
	w.Check(err)
	t.Cleanup(w.Close)
	w.Home = filepath.Join(w.Dir, "home")
	w.Room, w.Maestro = filepath.Join(w.Home, "maestro"), filepath.Join(w.Home, ".local", "bin", "maestro")
	w.Client.Socket = filepath.Join(w.Dir, "h.sock")

	w.Model, err = model.Start(nil)
	w.Check(err)
	w.Use(w.Script)
	w.furnish()
	w.Project = w.NewProject(Team)
	for path, text := range w.Files {
		w.Write(path, text)
	}
	w.startHerdr()
	if !w.NoInstall {
		w.Install()
	}
	return w
}

func (w *World) startHerdr() {
	w.t.Helper()
	options := herdrtest.Options{Socket: w.Client.Socket, Env: w.Hub.Env}
	if w.Herdr == Real {
		server, err := herdrtest.StartReal(options)
		w.Check(err)
		w.Server = server
		return
	}
	options.Version, options.Fast = w.Herdr, !w.Slow
	server, err := herdrtest.Start(options)
	w.Check(err)
	w.Server, w.StandIn = server, server
}

// Install runs maestro install, and writes Options.Config.
func (w *World) Install() {
	w.t.Helper()
	w.Hub.In(w.Home).Must("install")
	if w.Config != "" {
		w.WriteConfig(w.Config)
	}
	if w.Typed {
		for _, name := range []string{"team-supervisor", "lead", "peer"} {
			w.WriteProfile(name, "")
		}
	}
}

// Use replaces the model's script. Nil only answers the ready challenge; see model.Ready.
func (w *World) Use(script model.Script) {
	if script == nil {
		script = model.Ready(nil)
	}
	w.Model.Use(w.obeying(script))
}

// NewProject makes a git project with one commit in the home, and returns its path.
func (w *World) NewProject(name string) string {
	w.t.Helper()
	path := filepath.Dir(w.Write(filepath.Join("code", name, "README.md"), "# "+name+"\n"))
	if r := w.Hub.In(path).Sh("git init -q && git add . && git commit -qm Begin"); r.Exit != 0 {
		w.t.Fatalf("%v", r)
	}
	if !w.Untrusted {
		w.Trust(path)
	}
	return path
}

// Trust makes both harnesses trust a folder.
func (w *World) Trust(folder string) {
	w.t.Helper()
	w.Check(harness.TrustClaude(filepath.Join(w.Home, ".claude.json"), folder))
	w.Check(harness.TrustCodex(filepath.Join(w.Home, ".codex", "config.toml"), folder))
}

// Write writes a file, whose path is absolute or in the home, and returns the absolute path.
func (w *World) Write(path, text string) string {
	w.t.Helper()
	path = w.inHome(path)
	w.Check(cmp.Or(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(text), 0o600)))
	return path
}

// Read returns a file's text, or "" if there is none. The path is as for Write.
func (w *World) Read(path string) string {
	data, _ := os.ReadFile(w.inHome(path))
	return string(data)
}

func (w *World) inHome(path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(w.Home, path)
}

// WriteConfig writes the Hub's config.yaml.
func (w *World) WriteConfig(text string) { w.Write("maestro/config.yaml", text) }

// WriteProfile writes a profile, such as "lead" with "harness: codex".
func (w *World) WriteProfile(name, text string) {
	if w.Typed {
		text = "link: false\n" + text
	}
	w.Write("maestro/profiles/"+name+".yaml", text)
}

// Break makes a harness print its last words and quit at launch, until they are set to "".
func (w *World) Break(harness, lastWords string) {
	if path := w.Write(filepath.Join(w.Dir, "broken", harness), lastWords); lastWords == "" {
		w.Check(os.Remove(path))
	}
}

// Launches returns every start of a harness so far, oldest first.
func (w *World) Launches() []harness.Launch { return harness.Launches(w.Dir) }

// Start starts the team of the world's project, and waits until it is ready.
func (w *World) Start(objective string, flags ...string) Data {
	w.t.Helper()
	return w.Hub.JSON(append([]string{"team", "start", w.Project, objective}, flags...)...)
}

// Status returns the latest generation of a team, as the Hub sees it.
func (w *World) Status(team string) (latest TeamStatus) {
	w.t.Helper()
	for _, t := range w.Hub.JSON("status", "--all").Teams {
		if t.TeamID == team && t.Generation > latest.Generation {
			latest = t
		}
	}
	return latest
}

// PluginPID returns the id of the plugin process, which asking starts if it is not there.
func (w *World) PluginPID() int {
	w.t.Helper()
	pid := w.Hub.JSON("slp", "status").Service.PID
	if pid <= 0 {
		w.Fatalf("slp status names no plugin process")
	}
	return pid
}

// Check ends the test on an error.
func (w *World) Check(err error) {
	w.t.Helper()
	if err != nil {
		w.t.Fatalf("%v", err)
	}
}

// tool finds a program on this process's PATH.
func (w *World) tool(name string) string {
	w.t.Helper()
	path, err := exec.LookPath(name)
	w.Check(err)
	return path
}
