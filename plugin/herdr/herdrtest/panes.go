package herdrtest

import (
	"cmp"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
)

// command prepares a process as the server would: its environment, and its PATH.
func (s *Server) command(argv []string, dir string, env ...string) *exec.Cmd {
	return &exec.Cmd{Path: s.lookPath(argv[0]), Args: argv, Dir: dir, Env: slices.Concat(s.options.Env, env, []string{
		"HERDR_ENV=1", "HERDR_SOCKET_PATH=" + s.options.Socket, "HERDR_BIN_PATH=" + s.lookPath("herdr"),
	})}
}

func (s *Server) lookPath(name string) string {
	if !strings.Contains(name, "/") {
		for _, dir := range filepath.SplitList(s.options.getenv("PATH")) {
			if info, err := os.Stat(filepath.Join(dir, name)); err == nil && !info.IsDir() && info.Mode()&0o100 != 0 {
				return filepath.Join(dir, name)
			}
		}
	}
	return name
}

func entries(env map[string]string) (list []string) {
	for name, value := range env {
		list = append(list, name+"="+value)
	}
	return list
}

func (p *pane) idEnv() []string {
	return []string{"HERDR_WORKSPACE_ID=" + p.tab.space.id, "HERDR_TAB_ID=" + p.tab.id, "HERDR_PANE_ID=" + p.id}
}

func (s *Server) startShell(p *pane, env map[string]string) error {
	p.command, p.shellOnExit = false, false
	return s.startTerminal(p, []string{cmp.Or(s.options.getenv("SHELL"), "/bin/sh")}, entries(env))
}

func (s *Server) startTerminal(p *pane, argv, env []string) error {
	p.cwd = s.folder(p.cwd)
	env = slices.Concat([]string{"TERM=xterm-256color", "COLORTERM=truecolor", "PWD=" + p.cwd}, env, p.idEnv())
	if !s.old() {
		env = append(env, "TERM_PROGRAM=herdr")
	}
	term, err := openTerminal(s.command(argv, p.cwd, env...), s.options.Colors)
	if err != nil {
		return err
	}
	p.term = term
	go s.watch(p, term)
	return nil
}

func (s *Server) endTerminal(p *pane) {
	if p.term != nil {
		s.ending.Go(p.term.end)
		p.term = nil
	}
}

// exited removes a pane whose first process has ended. Its tab and workspace may go unannounced.
func (s *Server) exited(p *pane, term *terminal) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if p.term != term {
		return
	}
	s.endTerminal(p)
	s.release(p)
	s.emit("pane.exited", nil, p.ids())
	if !p.shellOnExit || s.startShell(p, nil) != nil {
		s.lift(p, p.tab)
	}
}

func (s *Server) read(p *pane, in *params) (object, error) {
	text := p.term.text()
	if in.Format == "ansi" {
		text = p.term.styled()
	}
	return object{"type": "pane_read", "read": object{"pane_id": p.id, "source": in.Source, "format": cmp.Or(in.Format, "text"), "text": text}}, nil
}

func (s *Server) processInfo(p *pane, _ *params) (object, error) {
	group := p.term.foregroundGroup()
	return object{"type": "pane_process_info", "process_info": object{
		"pane_id": p.id, "shell_pid": p.term.pid, "foreground_process_group_id": group,
		"foreground_processes": each(groupMembers(group), func(pid int) object {
			argv := processArgv(pid)
			return object{"pid": pid, "argv": argv, "cmdline": strings.Join(argv, " ")}
		}),
	}}, nil
}

// send writes to the pane on a caller's behalf.
func (p *pane) send(text string) error {
	if !p.term.write(text) {
		return refuse("pane_send_failed", "pane %s is not reading its input", p.id)
	}
	*p.input = append(*p.input, text...)
	return nil
}

func (s *Server) sendText(p *pane, in *params) (object, error) {
	return done(), p.send(in.Text)
}

func (s *Server) sendInput(p *pane, in *params) (object, error) {
	text := p.term.paste(in.Text)
	for _, name := range in.Keys {
		key := keyBytes(name)
		if key == "" {
			return nil, refuse("invalid_key", "no key %s", name)
		}
		text += key
	}
	return done(), p.send(text)
}

func keyBytes(name string) string {
	lower := strings.ToLower(name)
	if letter, ok := strings.CutPrefix(lower, "ctrl+"); ok && len(letter) == 1 {
		return string(rune(letter[0] & 0x1f))
	}
	if len([]rune(name)) == 1 {
		return name
	}
	return map[string]string{
		"enter": "\r", "return": "\r", "esc": "\x1b", "escape": "\x1b", "tab": "\t", "shift+tab": "\x1b[Z", "space": " ",
		"backspace": "\x7f", "c-c": "\x03", "up": "\x1b[A", "down": "\x1b[B", "right": "\x1b[C", "left": "\x1b[D",
	}[lower]
}

func (s *Server) reportMetadata(p *pane, in *params) (object, error) {
	if in.ClearDisplay {
		p.display = ""
	}
	shown := []rune(strings.TrimSpace(in.Display))
	p.display = cmp.Or(string(shown[:min(len(shown), 80)]), p.display)
	s.announce(p)
	return done(), nil
}
