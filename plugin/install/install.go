// Package install wires Maestro into a user's home, takes that wiring out again, and checks it.
// Start at install.go. What an install added is kept in a receipt, which uninstall follows.
package install

import (
	"fmt"
	"os"
	"slices"

	"maestro/packs"
	"maestro/profiles"
	"maestro/runtime/api"
	"maestro/runtime/slp"
)

// installCommand mends most faults.
const installCommand = "maestro install"

// A Host is one user's installation.
type Host struct {
	Room   slp.Room                                // may not exist yet
	Health func(thorough bool) (api.Health, error) // starts the plugin process if need be
	Quit   func() error                            // ends the plugin process, and waits; starts none
}

// A Check is one line of output. Fix is set on a failure, or as advice on a step that went well.
type Check struct {
	Name   string `json:"name"`
	OK     bool   `json:"ok"`
	Detail string `json:"detail"`
	Fix    string `json:"fix"`
}

func passed(name, format string, args ...any) Check {
	return Check{Name: name, OK: true, Detail: fmt.Sprintf(format, args...)}
}

func failed(name string, err error) Check {
	coded := slp.AsError(err)
	return Check{Name: name, Detail: coded.Message, Fix: coded.Hint}
}

// advice is a failure that does not stop an install.
func advice(c Check) Check {
	c.OK = true
	return c
}

// Install makes or repairs the wiring. With link false, the caller registers the plugin with Herdr.
func (h Host) Install(link bool) ([]Check, error) {
	pin, err := h.preflight(link)
	if err != nil {
		return nil, err
	}
	binary, err := h.locate()
	if err != nil {
		return nil, err
	}
	r, repeated := h.receipt()
	checks, err := h.wire(r, pin, binary, link)
	if err != nil {
		// A repeated install replaces each file in one step, so what worked before still does.
		if !repeated {
			_, _ = h.unwire(r)
		}
		return nil, err
	}
	checks = append(checks, advice(h.checkPath()), advice(listHarnesses(pin)))
	health, err := h.Health(false)
	if err != nil {
		return checks, err
	}
	return append(checks, checkProcess(health)), nil
}

// preflight finds what would stop an install, before anything is written.
func (h Host) preflight(link bool) (profiles.Pin, error) {
	if link {
		if _, err := herdrVersion(); err != nil {
			return profiles.Pin{}, err
		}
	}
	if err := h.checkVacant(); err != nil {
		return profiles.Pin{}, err
	}
	pack, err := h.packAfterInstall()
	if err != nil {
		return profiles.Pin{}, err
	}
	return h.resolve(pack)
}

// packAfterInstall returns the user's pack if they have edited it, and else the shipped one.
func (h Host) packAfterInstall() (packs.Pack, error) {
	r, _ := h.receipt()
	if r.edited(h.Room.Pack(), packs.Shipped()) {
		return packs.Load(h.Room.Pack())
	}
	return packs.Parse(h.Room.Pack(), packs.Shipped())
}

func (h Host) resolve(pack packs.Pack) (profiles.Pin, error) {
	return profiles.Resolve(h.Room.Profiles(), pack, profiles.Installed(os.Getenv("PATH")))
}

// renderDirs returns the config folders of the harnesses on PATH.
func renderDirs() profiles.Dirs {
	return profiles.DirsFrom(os.Getenv).Only(profiles.Installed(os.Getenv("PATH")))
}

// wire registers the plugin last, so that no hook meets a half-made room.
func (h Host) wire(r *receipt, pin profiles.Pin, b binary, link bool) ([]Check, error) {
	dirs := renderDirs()
	r.noteMissing(slices.Concat(h.roomPaths(), herdrPaths(), pin.Stale(dirs), []string{b.path}))
	r.noteRenders(dirs)
	if err := r.save(); err != nil {
		return nil, err
	}
	placed, err := b.place()
	if err != nil {
		return nil, err
	}
	if err := h.furnish(r, b.path); err != nil {
		_ = r.save() // some seeds may have been written
		return nil, err
	}
	if err := r.save(); err != nil {
		return nil, err
	}
	renders, err := pin.Render(dirs)
	rendered := passed("Renders", "%d files", len(renders))
	if err != nil {
		rendered = advice(failed("Renders", err))
	}
	checks := []Check{placed, h.checkRoom(), rendered}
	if !link {
		return checks, nil
	}
	linked, err := h.link()
	if err != nil {
		return nil, err
	}
	return append(checks, linked), nil
}
