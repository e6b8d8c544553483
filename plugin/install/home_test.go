package install

import (
	"fmt"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"maestro/packs"
	"maestro/plugin/herdr/herdrtest"
	"maestro/runtime/api"
	"maestro/runtime/slp"
)

// herdrCommand is this test binary as the stand-in, or with the live tag the real one.
var herdrCommand = os.Args[0]

func TestMain(m *testing.M) {
	if filepath.Base(os.Args[0]) == "herdr" {
		os.Exit(herdrtest.CLI(os.Args[1:]))
	}
	os.Exit(m.Run())
}

// A home is a user with herdr, claude and this binary on PATH, and a plugin process that is only counted.
type home struct {
	Host
	*testing.T
	dir, tools    string
	health        api.Health
	starts, quits int
}

func newHome(t *testing.T) *home {
	root := must(filepath.EvalSymlinks(t.TempDir()))
	h := &home{T: t, dir: filepath.Join(root, "it's my $home"), tools: filepath.Join(root, "tools")}
	h.Host = Host{
		Room:   slp.Room(h.path("maestro")),
		Health: func(bool) (api.Health, error) { h.starts++; return h.health, nil },
		Quit:   func() error { h.quits++; return nil },
	}
	h.put(filepath.Join(h.tools, "claude"), "#!/bin/sh\n")
	h.ok(os.Mkdir(h.dir, 0o755))
	h.ok(os.Symlink(must(exec.LookPath(herdrCommand)), filepath.Join(h.tools, "herdr")))
	h.ok(os.Symlink(must(os.Executable()), filepath.Join(h.tools, "maestro")))
	for _, variable := range os.Environ() {
		name, _, _ := strings.Cut(variable, "=")
		t.Setenv(name, "")
		h.ok(os.Unsetenv(name))
	}
	t.Setenv("HOME", h.dir)
	t.Setenv("PATH", h.tools)
	t.Setenv("GORACE", "atexit_sleep_ms=0")
	t.Setenv("HERDR_SOCKET_PATH", "/nonexistent/herdr.sock")
	return h
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func (h *home) ok(err error) {
	h.Helper()
	if err != nil {
		h.Fatal(err)
	}
}

func (h *home) path(name string) string {
	if filepath.IsAbs(name) {
		return name
	}
	return filepath.Join(h.dir, name)
}

func (h *home) put(name, text string) {
	h.Helper()
	h.ok(os.MkdirAll(filepath.Dir(h.path(name)), 0o700))
	_ = os.Remove(h.path(name))
	h.ok(os.WriteFile(h.path(name), []byte(text), 0o755))
}

func (h *home) read(name string) string { return string(must(os.ReadFile(h.path(name)))) }

func (h *home) remove(name string) { h.ok(os.RemoveAll(h.path(name))) }

func (h *home) dropTool(name string) { h.remove(filepath.Join(h.tools, name)) }

func (h *home) install() []Check {
	h.Helper()
	checks, err := h.Install(true)
	h.ok(err)
	return checks
}

func (h *home) uninstall() []Check {
	h.Helper()
	checks, err := h.Uninstall()
	h.ok(err)
	return checks
}

func (h *home) healthy() {
	h.Helper()
	for _, c := range h.Doctor() {
		if !c.OK {
			h.Errorf("doctor: %+v", c)
		}
	}
}

// tree describes everything in the home: its kind, mode and content.
func (h *home) tree() map[string]string {
	tree := map[string]string{}
	h.ok(filepath.WalkDir(h.dir, func(path string, entry fs.DirEntry, err error) error {
		target, _ := os.Readlink(path)
		content, _ := os.ReadFile(path)
		if target != "" {
			content = nil
		}
		tree[strings.TrimPrefix(path, h.dir)] = fmt.Sprint(must(entry.Info()).Mode(), target, packs.Digest(content))
		return err
	}))
	return tree
}

func (h *home) unchangedSince(before map[string]string) {
	h.Helper()
	now := h.tree()
	both := maps.Clone(before)
	maps.Copy(both, now)
	for path := range both {
		if before[path] != now[path] {
			h.Errorf("%s was %.30q and is %.30q", path, before[path], now[path])
		}
	}
}

func named(checks []Check, name string) Check {
	for _, c := range checks {
		if c.Name == name {
			return c
		}
	}
	return Check{}
}
