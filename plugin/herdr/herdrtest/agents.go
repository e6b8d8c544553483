package herdrtest

import (
	"cmp"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"golang.org/x/sys/unix"
)

// An agent is what Herdr believes about a pane's program. A plain shell has no kind.
type agent struct {
	kind, name    string
	pid           int // 0 until a resumed agent is detected
	since         time.Time
	state, forced string
	unseen        bool // its turn ended out of view
	missed        bool // it was absent at the last look
	doubted       bool // it was working, and at the last look no rule matched
	session       *session
}

type session struct {
	Source string `json:"source"`
	Agent  string `json:"agent"`
	Kind   string `json:"kind"`
	Value  string `json:"value"`
	resume []string
}

func (a agent) status() string {
	if a.forced == "" && a.state == idle && a.unseen {
		return "done"
	}
	return cmp.Or(a.forced, a.state, unknown)
}

// kindOf names the harness that a process is, looking past an interpreter.
func kindOf(pid int) string {
	for _, word := range processArgv(pid) {
		switch name := strings.TrimSuffix(filepath.Base(word), ".js"); name {
		case "claude", "codex", "pi", "opencode", "copilot":
			return name
		case "sh", "bash", "zsh", "node":
		default:
			return ""
		}
	}
	return ""
}

// hosted returns the harness in the terminal's foreground. It tries the known process first.
func hosted(term *terminal, known int) (kind string, pid int) {
	group := term.foregroundGroup()
	if its, _ := unix.Getpgid(known); known != 0 && its == group {
		if kind := kindOf(known); kind != "" {
			return kind, known
		}
	}
	for _, pid := range groupMembers(group) {
		if kind := kindOf(pid); kind != "" {
			return kind, pid
		}
	}
	return "", 0
}

// watch looks at a pane after it draws, so that a quiet pane costs nothing.
func (s *Server) watch(p *pane, term *terminal) {
	var kind string
	var pid int
	for {
		select {
		case <-term.exited:
			s.exited(p, term)
			return
		case <-term.drawn:
		}
		time.Sleep(s.wait.look)
		var v view
		if kind, pid = hosted(term, pid); kind != "" {
			v = term.view()
		}
		s.mu.Lock()
		if p.term == term && !s.observe(p, kind, pid, v) {
			term.lookAgain()
		}
		s.mu.Unlock()
	}
}

// observe takes in one look at a pane, and reports whether the matter is settled.
func (s *Server) observe(p *pane, kind string, pid int, v view) (settled bool) {
	defer s.announce(p)
	a := &p.agent
	if a.pid != 0 && pid != a.pid {
		if a.missed = !a.missed; a.missed {
			return false
		}
		s.release(p)
		a.state = idle // The shell that is left reads as idle until the next look.
		return false
	}
	if a.missed = false; kind == "" {
		if a.kind == "" {
			a.state = unknown
		}
		return true
	}
	if a.pid == 0 {
		a.kind, a.pid, a.state, a.since = kind, pid, unknown, time.Now()
		data := p.ids()
		data["agent"] = kind
		s.emit("pane.agent_detected", p, data)
	}
	if time.Since(a.since) < s.wait.grace {
		return false
	}
	state, rule := s.classify(kind, v)
	if a.doubted = rule == "" && a.state == working && !a.doubted; a.doubted {
		return false
	}
	if state != unchanged && state != a.state {
		a.unseen = state == idle && a.state != unknown && !s.inView(p.tab)
		a.state = state
	}
	return true
}

// release forgets an agent that has ended, with its name and its session.
func (s *Server) release(p *pane) {
	if p.agent.kind != "" {
		data := p.ids()
		data["agent"], data["released"] = p.agent.kind, true
		p.agent = agent{}
		s.emit("pane.agent_detected", p, data)
	}
}

// announce fires the status hook if the status or the sidebar's text has changed.
func (s *Server) announce(p *pane) {
	now := p.agent.status() + p.display
	if now == cmp.Or(p.announced, unknown) {
		return
	}
	p.announced = now
	data := p.ids()
	data["agent_status"], data["agent"], data["display_agent"] = p.agent.status(), p.agent.kind, p.display
	s.emit("pane.agent_status_changed", p, present(data))
}

// resumeLater lists the pane's agent as idle with no process behind it, and then types a resume
// command with none of the flags that the agent had.
func (s *Server) resumeLater(p *pane) {
	session, terminalID := p.agent.session, p.terminalID
	p.agent.kind, p.agent.state = session.Agent, idle
	time.AfterFunc(s.wait.resume, func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		if s.run != nil && p.term == nil && p.terminalID == terminalID && slices.Contains(s.panes(), p) && s.startShell(p, nil) == nil {
			p.term.write("'" + strings.Join(session.resume, "' '") + "'\r")
		}
	})
}

// reportSession takes a session from Herdr's own integration, or a resume command in 0.9.5.
// It answers ok to a report that it drops.
func (s *Server) reportSession(p *pane, in *params) (object, error) {
	source, _ := in.Source.(string)
	reported := &session{Source: source, Agent: in.Agent, Kind: "id", Value: in.SessionID}
	switch {
	case !s.old() && len(in.ResumeArgv) > 0:
		if in.Agent != p.agent.kind || strings.Contains(strings.Join(in.ResumeArgv, ""), "'") {
			return nil, refuse("resume_not_accepted", "pane %s cannot take this resume command", p.id)
		}
		reported.resume = in.ResumeArgv
	case source != "herdr:"+in.Agent || in.SessionID == "":
		return done(), nil
	case in.Agent == "codex":
		reported.resume = []string{"codex", "resume", in.SessionID}
	default:
		reported.resume = []string{in.Agent, "--resume", in.SessionID}
	}
	p.agent.session = reported
	return done(), nil
}

func (s *Server) agents() []*pane {
	return slices.DeleteFunc(s.panes(), func(p *pane) bool { return p.agent.kind == "" })
}

// agent finds an agent by its name or its pane's id. An id from before a move does not do.
func (s *Server) agent(target string) (*pane, error) {
	for _, p := range s.agents() {
		if target != "" && (p.id == target || p.agent.name == target) {
			return p, nil
		}
	}
	return nil, refuse("agent_not_found", "no agent %s", target)
}

func (s *Server) listAgents(*params) (object, error) {
	return object{"type": "agent_list", "agents": each(s.agents(), s.agentInfo)}, nil
}

func (s *Server) getAgent(p *pane, _ *params) (object, error) {
	return object{"type": "agent_info", "agent": s.agentInfo(p)}, nil
}

func (s *Server) renameAgent(p *pane, in *params) (object, error) {
	if valid, _ := regexp.MatchString(`^([a-z][a-z0-9_-]{0,31})?$`, in.Name); !valid {
		return nil, refuse("invalid_agent_name", "%q cannot name an agent", in.Name)
	}
	if holder, err := s.agent(in.Name); err == nil && holder != p {
		return nil, refuse("agent_name_taken", "pane %s has the name %s", holder.id, in.Name)
	}
	p.agent.name = in.Name
	return s.getAgent(p, in)
}

func (s *Server) explain(p *pane, _ *params) (object, error) {
	if p.term == nil {
		return nil, refuse("agent_not_found", "no agent %s", p.id)
	}
	state, rule := s.classify(p.agent.kind, p.term.view())
	explanation := object{"agent": p.agent.kind, "state": cmp.Or(state, unknown), "matched_rule": nil}
	if rule != "" {
		explanation["matched_rule"] = object{"id": rule}
	}
	return object{"type": "agent_explain", "explain": explanation}, nil
}

// prompt pastes the text as it is. The Enter comes later and hits whatever is there by then.
func checkInFront(p *pane, in *params) error {
	if p.term == nil {
		return refuse("agent_not_found", "no agent %s", in.Target)
	}
	if kind, _ := hosted(p.term, p.agent.pid); kind != p.agent.kind {
		return refuse("agent_not_ready", "agent %s has left the foreground", in.Target)
	}
	return nil
}

func (s *Server) sendKeys(p *pane, in *params) (object, error) {
	if err := checkInFront(p, in); err != nil {
		return nil, err
	}
	return s.sendInput(p, in)
}

func (s *Server) prompt(p *pane, in *params) (object, error) {
	term := p.term
	switch {
	case in.Text == "":
		return nil, refuse("empty_agent_prompt", "a prompt needs text")
	case p.agent.status() == blocked:
		return nil, refuse("agent_blocked", "agent %s shows a dialog", in.Target)
	}
	if err := checkInFront(p, in); err != nil {
		return nil, err
	}
	if err := p.send(term.paste(in.Text)); err != nil {
		return nil, refuse("agent_prompt_failed", "%v", err)
	}
	in.entered = make(chan struct{})
	time.AfterFunc(s.wait.enter, func() {
		defer close(in.entered)
		s.mu.Lock()
		defer s.mu.Unlock()
		if p.term == term {
			_ = p.send("\r")
		}
	})
	return object{"type": "agent_prompted", "agent": s.agentInfo(p)}, nil
}
