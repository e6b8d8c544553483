package supervisor

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"

	"maestro/plugin"
	"maestro/plugin/herdr"
	"maestro/plugin/shell"
	"maestro/runtime/slp"
)

// The simulation's Herdr. It knows the truth about every pane, and fails the run if Maestro
// types into, or closes, one that it must not.

type simPane struct {
	herdr.Pane
	tabLabel string
	stranger bool
	enters   int
	process  *simAgent
}

type screenMode string

const (
	emptyBox    screenMode = "──\n❯\u00a0\n──\n"
	draft       screenMode = "──\n❯\u00a0half a thought\n──\n"
	shellMode   screenMode = "──\n!\u00a0\n──\n"
	menu        screenMode = "──\n Select model\n ❯ 1. Default\n"
	approval    screenMode = "──\n Do you want to proceed?\n ❯ 1. Yes\n"
	quietDialog screenMode = "──\n Trust this folder?\n ❯ 1. Yes\n"
)

func refusal(code string) error { return &herdr.Error{Code: code, Message: code} }

// call stands around every call: the server may be down or slow, and the caller may crash on
// either side of the effect.
func (s *sim) call(effect func() error) error {
	s.maybeCrash()
	if s.down {
		return syscall.ECONNREFUSED
	}
	if s.fault(timeouts, 0.01) {
		return errors.New("timed out before the effect")
	}
	err := effect()
	s.maybeCrash()
	if s.fault(timeouts, 0.01) {
		return errors.New("timed out after the effect")
	}
	return err
}

func (s *sim) onPane(id string, effect func(*simPane) error) error {
	return s.call(func() error {
		if at := slices.IndexFunc(s.panes, func(p *simPane) bool { return p.ID == id }); at >= 0 {
			return effect(s.panes[at])
		}
		return refusal("pane_not_found")
	})
}

func (s *sim) addPane(workspace, tab, tabLabel string) *simPane {
	s.serial++
	pane := &simPane{Pane: herdr.Pane{
		ID: fmt.Sprintf("%s:p%d", workspace, s.serial), WorkspaceID: workspace, TabID: tab, TerminalID: s.terminal(),
	}, tabLabel: tabLabel}
	if tab == "" {
		pane.TabID = fmt.Sprintf("%s:t%d", workspace, s.serial)
	}
	s.panes = append(s.panes, pane)
	return pane
}

func (s *sim) terminal() string {
	s.serial++
	return fmt.Sprintf("term-%d-%d", s.seed, s.serial)
}

// addWorkspace takes the lowest free id, as Herdr may after a restart.
func (s *sim) addWorkspace(label string) *simPane {
	id := ""
	for n := s.lastWorkspace + 1; id == ""; n++ {
		if _, taken := s.workspaces[fmt.Sprint("w", n)]; !taken {
			id, s.lastWorkspace = fmt.Sprint("w", n), n
		}
	}
	s.workspaces[id] = label
	return s.addPane(id, "", "1")
}

func (s *sim) removePane(pane *simPane) {
	if pane.process != nil {
		pane.process.dead = true
	}
	s.panes = slices.DeleteFunc(s.panes, func(p *simPane) bool { return p == pane })
	if !slices.ContainsFunc(s.panes, func(p *simPane) bool { return p.WorkspaceID == pane.WorkspaceID }) {
		delete(s.workspaces, pane.WorkspaceID)
	}
}

func (s *sim) seen(p *simPane) herdr.Pane {
	pane, a := p.Pane, p.process
	// Herdr takes a moment to notice that an agent has gone.
	if a == nil || a.runtime || a.undetected || a.dead && s.clock.Sub(a.diedAt) > 300*time.Millisecond {
		pane.Name = ""
		return pane
	}
	switch pane.Agent, pane.Status = "claude", "idle"; {
	case s.clock.Sub(a.bornAt) < 3300*time.Millisecond:
		pane.Status = "unknown"
	case a.screen == approval:
		pane.Status = "blocked"
	case a.working && !s.fault(falseIdles, 0.05), a.stuck, a.showsBackground():
		pane.Status = "working"
	}
	return pane
}

// showsBackground reports whether the footer counts a running command. That line is all that Herdr knows of one.
func (a *simAgent) showsBackground() bool {
	return a.background && (a.screen == emptyBox || a.screen == draft)
}

func (s *sim) Snapshot() (snapshot herdr.Snapshot, err error) {
	err = s.call(func() error {
		snapshot.Server = fmt.Sprint(s.seed, "-", s.server)
		for _, p := range s.panes {
			snapshot.Panes = append(snapshot.Panes, s.seen(p))
			snapshot.Tabs = append(snapshot.Tabs, herdr.Tab{ID: p.TabID, WorkspaceID: p.WorkspaceID, Label: p.tabLabel})
			snapshot.Workspaces = append(snapshot.Workspaces, herdr.Workspace{ID: p.WorkspaceID, Label: s.workspaces[p.WorkspaceID]})
		}
		return nil
	})
	return snapshot, err
}

func (s *sim) Pane(id string) (pane herdr.Pane, err error) {
	err = s.onPane(id, func(p *simPane) error { pane = s.seen(p); return nil })
	return pane, err
}

func (s *sim) Agent(target string) (herdr.Pane, error) {
	pane, err := s.Pane(target)
	if err == nil && pane.Agent == "" {
		err = refusal("agent_not_found")
	}
	return pane, err
}

func (s *sim) PressEscape(id string) error {
	s.failf("pressed Esc in %s, which shows no offer", id)
	return nil
}

func (s *sim) Foreground(id string) (pids []int, err error) {
	err = s.onPane(id, func(p *simPane) error {
		if pids = []int{1}; p.process != nil && !p.process.dead {
			pids = []int{p.process.pid}
		}
		return nil
	})
	return pids, err
}

func (s *sim) InFront(id string) (shell.Front, error) {
	pids, err := s.Foreground(id)
	if slices.Contains(pids, 1) {
		return shell.Front{State: shell.Editing, Dialect: shell.Bash}, err
	}
	return shell.Front{}, err
}

func (s *sim) HasJob(id string, harness slp.Run) (bool, error) {
	pids, err := s.Foreground(id)
	return len(pids) > 0 && !slices.Contains(pids, 1) && !slices.Contains(pids, harness.PID), err
}

func (s *sim) Screen(id string, _ bool) (screen string, err error) {
	err = s.onPane(id, func(p *simPane) error {
		if screen = strings.Repeat("$ \n", p.enters+1); p.process != nil {
			// A dead harness leaves its box behind.
			screen = strings.Replace(string(p.process.screen), "❯\u00a0", "❯\u00a0"+p.process.pasted, 1)
		}
		if a := p.process; a != nil && a.showsBackground() && !a.working && !a.stuck {
			screen += "  ⏸ manual mode on · 1 shell"
		}
		return nil
	})
	return screen, err
}

func (s *sim) Prompt(id, text string) error {
	s.failf("left the Enter after %q in %s to Herdr", text, id)
	return nil
}

// typeInto fails the run unless the pane shows a live agent's box, with nothing of a person's in it.
func (s *sim) typeInto(id, text string, effect func(*simAgent)) error {
	return s.onPane(id, func(p *simPane) error {
		a := p.process
		if a == nil || a.dead || a.runtime || a.screen != emptyBox || p.stranger && a != s.hubAgent {
			s.failf("typed %q into an unsafe pane: %+v", text, a)
		}
		s.checkNoKeystroke(a, text)
		if s.fault(droppedPrompts, 0.05) {
			return refusal("agent_not_ready")
		}
		effect(a)
		return nil
	})
}

func (s *sim) Paste(id, text string) error {
	return s.typeInto(id, text, func(a *simAgent) {
		if a.pasted != "" {
			s.failf("pasted %q after %q", text, a.pasted)
		}
		s.tracef("paste to %s", a.seat)
		a.pasted = text
	})
}

func (s *sim) PressEnter(id string) error {
	return s.typeInto(id, "Enter", func(a *simAgent) {
		text := a.pasted
		if text == "" {
			s.failf("pressed Enter in the empty box of %s", a.seat)
		}
		a.pasted = ""
		s.tracef("prompt to %s: %s", a.seat, text)
		if s.prompts++; !s.fault(droppedPrompts, 0.3) {
			s.prompt(a, text)
		}
	})
}

func (s *sim) RunLine(id, line string) error {
	return s.onPane(id, func(p *simPane) error {
		if p.stranger || p.process != nil && !p.process.dead {
			s.failf("typed the launcher's line into %+v", p)
		}
		if !s.fault(eatenLines, 0.3) {
			s.after(s.upTo(300*time.Millisecond), func() { s.launchIn(p, strings.Trim(filepath.Base(line), "'"), false) })
		}
		return nil
	})
}

func (s *sim) CreateWorkspace(label, _ string, _ map[string]string) (pane herdr.Pane, err error) {
	err = s.call(func() error { pane = s.addWorkspace(label).Pane; return nil })
	return pane, err
}

func (s *sim) CreateTab(workspace, label, _ string, _ map[string]string) (pane herdr.Pane, err error) {
	err = s.call(func() error {
		if label, found := s.workspaces[workspace]; !found {
			return refusal("workspace_not_found")
		} else if label == "theirs" {
			s.failf("opened a tab in a stranger's workspace")
		}
		pane = s.addPane(workspace, "", label).Pane
		return nil
	})
	return pane, err
}

func (s *sim) OpenPluginPane(_, _, beside string, env map[string]string) (pane herdr.Pane, err error) {
	err = s.onPane(beside, func(p *simPane) error {
		opened := s.addPane(p.WorkspaceID, p.TabID, p.tabLabel)
		opened.Label = plugin.RuntimeTitle
		pane = opened.Pane
		s.after(s.upTo(50*time.Millisecond), func() { s.launchIn(opened, env[slp.EnvInstance], true) })
		return nil
	})
	return pane, err
}

func (s *sim) ours(id string, effect func(*simPane)) error {
	return s.onPane(id, func(p *simPane) error {
		if p.stranger {
			s.failf("touched a stranger's pane %s", id)
		}
		effect(p)
		return nil
	})
}

func (s *sim) ClosePane(id string) error { return s.ours(id, s.removePane) }
func (s *sim) RenamePane(id, label string) error {
	return s.ours(id, func(p *simPane) { p.Label = label })
}
func (s *sim) RenameAgent(id, name string) error {
	return s.ours(id, func(p *simPane) { p.Name = name })
}
func (s *sim) SetDisplay(id, _ string) error { return s.ours(id, func(*simPane) {}) }
func (s *sim) Notify(_, _, _ string) error   { return nil }

func (s *sim) RenameTab(id, label string) error {
	return s.call(func() error {
		for _, p := range s.panes {
			if p.TabID == id {
				p.tabLabel = label
			}
		}
		return nil
	})
}

func (s *sim) RenameWorkspace(id, label string) error {
	return s.call(func() error {
		if old, found := s.workspaces[id]; old == "theirs" {
			s.failf("renamed a stranger's workspace")
		} else if found {
			s.workspaces[id] = label
		}
		return nil
	})
}

func (s *sim) CloseWorkspace(id string) error {
	s.failf("closed the whole workspace %s, though Herdr asked nothing", id)
	return nil
}

func (s *sim) MoveOut(id, _ string) (herdr.Pane, error) {
	return herdr.Pane{}, s.onPane(id, func(p *simPane) error {
		if s.workspaces[p.WorkspaceID] == "theirs" {
			s.failf("moved a pane out of a stranger's workspace")
		}
		s.tracef("moved out %s %q of the tab %q", p.ID, p.Label, p.tabLabel)
		s.removePane(p)
		s.addWorkspace("theirs").stranger = true
		return nil
	})
}

// newServer begins another run of the server. A restart ends every process; a crash of the
// server may also lose the team's workspace, whose ids a stranger then gets.
func (s *sim) newServer(restart bool) {
	s.server++
	s.lastWorkspace = 0
	for _, p := range s.panes {
		if p.TerminalID = s.terminal(); restart && p.process != nil {
			p.process.dead, p.process, p.Name = true, nil, ""
		}
	}
	if restart && s.rand.IntN(3) == 0 {
		for _, p := range s.panes {
			if !p.stranger {
				s.strangers++
			}
			p.Label, p.tabLabel, p.stranger, s.workspaces[p.WorkspaceID] = "", "1", true, "theirs"
			p.process = s.newAgent(p)
		}
	}
}

func (s *sim) End(pid int, _ time.Time) {
	s.failf("ended process %d, beside which nobody has a job", pid)
}
