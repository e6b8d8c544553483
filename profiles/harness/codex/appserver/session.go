package appserver

import (
	"encoding/json"
	"slices"
	"sync"
	"time"

	"maestro/runtime/link"
	"maestro/runtime/slp"
)

// A session follows the threads of one Codex, and reports them over the link. It outlives a
// connection. orders.go and approvals.go have the rest of its methods.
type session struct {
	post  func(...link.Event)
	hello link.Hello
	// private says that the server is this Codex's alone, so that every thread on it counts.
	private bool

	mutex     sync.Mutex
	server    *client
	current   *thread // the conversation that the pane shows, or nil
	threads   map[string]*thread
	greeted   bool
	prompted  bool       // a conversation has taken a message
	state     link.State // as last posted
	limitEnds time.Time
	waiting   []link.Send
	sent      map[string]*sentText // by attempt, until its receipt
	approvals map[string]approval  // by the link's id
}

type thread struct {
	id string
	// conversation is the one that its tokens count for. It is empty for a side job.
	conversation string
	turn         string // the running turn's id
	lastTurn     string
	asking       bool
	interrupting bool       // on Maestro's order, which is not the person's Esc
	halted       link.State // why the last turn ended early, if it did
	commands     map[string]bool
	edits        map[string][]fileChange
	total        *tokenCount
}

func newSession(post func(...link.Event), version string, private bool) *session {
	return &session{
		post:      post,
		hello:     link.Hello{Version: version},
		private:   private,
		threads:   map[string]*thread{},
		sent:      map[string]*sentText{},
		approvals: map[string]approval{},
	}
}

// update makes a change, sends what can now be sent, and posts the state if that is new.
func (s *session) update(change func()) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	change()
	s.sendWaiting()
	state := s.stateNow()
	if s.greeted && state != s.state {
		s.state = state
		s.post(link.Event{State: &state})
	}
}

func (s *session) stateNow() link.State {
	asking, busy := len(s.approvals) > 0, false
	for _, t := range s.threads {
		asking = asking || t.asking
		busy = busy || t.conversation != "" && (t.turn != "" || len(t.commands) > 0)
	}
	switch {
	case asking:
		return link.State{Activity: link.Asking}
	case s.isWorking():
		return link.State{Activity: link.Working}
	case s.current != nil && s.current.halted.Activity != "":
		return s.current.halted
	case busy:
		return link.State{Activity: link.Background}
	}
	return link.State{Activity: link.Idle}
}

// isWorking counts a turn from the moment that it is asked for.
func (s *session) isWorking() bool {
	return len(s.sent) > 0 || s.current != nil && s.current.turn != ""
}

// connect starts on a new connection. Texts wait until a conversation is entered.
func (s *session) connect(server *client) {
	s.update(func() { s.server = server })
}

// disconnect forgets all that has ended with the server.
func (s *session) disconnect() {
	s.update(func() {
		s.current = nil
		clear(s.threads)
		s.dropSent("Codex's app-server ended", func(*sentText) bool { return true })
		s.closeApprovals(func(approval) bool { return true })
	})
}

// enter makes a conversation the one that takes texts.
func (s *session) enter(id string) {
	s.update(func() {
		if s.current != nil && s.current.id == id {
			return
		}
		s.current = s.track(id, id)
		if !s.greeted {
			s.greeted = true
			s.post(link.Event{Hello: &s.hello})
		}
		s.post(link.Event{Conversation: id})
	})
}

// leave forgets a thread of which no more will be heard.
func (s *session) leave(id string) {
	s.update(func() {
		t := s.threads[id]
		if t == nil {
			return
		}
		// A text that was on its way must not set an unseen thread to work.
		for _, text := range s.sent {
			if text.thread == t && text.turn != "" {
				s.interruptTurn(t, text.turn)
			}
		}
		s.dropSent("the conversation was left", func(text *sentText) bool { return text.thread == t })
		s.closeApprovals(func(a approval) bool { return a.thread == t })
		delete(s.threads, id)
		if s.current == t {
			s.current = nil
		}
	})
}

func (s *session) track(id, conversation string) *thread {
	t := s.threads[id]
	if t == nil {
		t = &thread{id: id, commands: map[string]bool{}, edits: map[string][]fileChange{}}
		s.threads[id] = t
	}
	if t.conversation == "" {
		t.conversation = conversation
	}
	return t
}

// own returns the thread with this id, or nil if it is none of this Codex's.
func (s *session) own(id string) *thread {
	if s.private && id != "" {
		return s.track(id, "")
	}
	return s.threads[id]
}

// observe takes a notification or a request of the server's.
func (s *session) observe(m message) {
	if m.isRequest() {
		s.update(func() { s.openApproval(m) })
		return
	}
	handle := handlerOf(m.Method)
	var n notification
	if handle == nil || json.Unmarshal(m.Params, &n) != nil {
		return
	}
	s.update(func() {
		t := s.current // news of the account names no thread
		if n.ThreadID != "" {
			t = s.own(n.ThreadID)
		}
		if t != nil {
			handle(s, t, n)
		}
	})
}

func handlerOf(method string) func(*session, *thread, notification) {
	switch method {
	case "thread/status/changed":
		return (*session).statusChanged
	case "turn/started":
		return (*session).turnStarted
	case "turn/completed":
		return (*session).turnCompleted
	case "item/started":
		return (*session).itemStarted
	case "item/completed":
		return (*session).itemCompleted
	case "thread/tokenUsage/updated":
		return (*session).tokensUsed
	case "serverRequest/resolved":
		return (*session).requestResolved
	case "account/rateLimits/updated":
		return (*session).limitsUpdated
	case "account/updated":
		return (*session).accountUpdated
	}
	return nil
}

func (s *session) statusChanged(t *thread, n notification) {
	t.asking = len(n.Status.Flags) > 0
}

func (s *session) turnStarted(t *thread, n notification) {
	t.turn = n.Turn.ID
	t.halted = link.State{}
	if t.interrupting {
		s.interruptTurn(t, t.turn)
	}
}

func (s *session) turnCompleted(t *thread, n notification) {
	t.halted = s.haltOf(t, n.Turn)
	t.turn = ""
	t.lastTurn = n.Turn.ID
	t.asking = false
	t.interrupting = false
	clear(t.edits)
	s.closeApprovals(func(a approval) bool { return a.thread == t })
	s.dropSent(turnEnded, func(text *sentText) bool { return text.turn == n.Turn.ID })
	if t == s.current && t.halted.Activity != "" {
		s.dropWaiting("the seat is " + string(t.halted.Activity))
	}
}

// haltOf says what keeps a thread from going on after this turn, if anything does.
func (s *session) haltOf(t *thread, ended turn) link.State {
	if ended.Status == "interrupted" && !t.interrupting {
		return link.State{Activity: link.Stopped}
	}
	activity := activityOf(ended.Error.Info)
	if activity == link.Limited && s.limitEnds.After(time.Now()) {
		return link.State{Activity: activity, Until: s.limitEnds}
	}
	return link.State{Activity: activity}
}

func (s *session) itemStarted(t *thread, n notification) {
	switch n.Item.Type {
	case "commandExecution":
		if n.Item.ProcessID != "" {
			t.commands[n.Item.ID] = true
		}
	case "fileChange":
		t.edits[n.Item.ID] = n.Item.Changes
	}
	s.trackSubagents(t, n.Item)
}

func (s *session) itemCompleted(t *thread, n notification) {
	delete(t.commands, n.Item.ID)
	s.trackSubagents(t, n.Item)
	if n.Item.Type != "userMessage" {
		return
	}
	s.prompted = s.prompted || t.conversation != ""
	if s.sent[n.Item.ClientID] != nil {
		s.receipt(n.Item.ClientID, "")
	}
}

func (s *session) wasPrompted() bool {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	return s.prompted
}

func (s *session) trackSubagents(parent *thread, it item) {
	for _, id := range append(slices.Clone(it.ReceiverThreadIDs), it.AgentThreadID) {
		if id != "" {
			s.track(id, parent.conversation)
		}
	}
}

// tokensUsed posts the growth of a thread's total. Codex repeats a total, and tells a resumed
// or forked thread's old one before its first turn.
func (s *session) tokensUsed(t *thread, n notification) {
	total, used := n.TokenUsage.Total, n.TokenUsage.Last
	switch {
	case t.total != nil:
		used = total.minus(*t.total)
	case t.turn == "":
		used = tokenCount{}
	}
	t.total = &total
	tokens := slp.Tokens(used)
	tokens.Input = max(tokens.Input-tokens.CacheRead-tokens.CacheWrite, 0)
	if tokens.Total() > 0 {
		s.post(link.Event{Usage: &link.Usage{Conversation: t.conversation, Tokens: tokens}})
	}
}

func (c tokenCount) minus(earlier tokenCount) tokenCount {
	return tokenCount{
		Input:      max(c.Input-earlier.Input, 0),
		Output:     max(c.Output-earlier.Output, 0),
		CacheRead:  max(c.CacheRead-earlier.CacheRead, 0),
		CacheWrite: max(c.CacheWrite-earlier.CacheWrite, 0),
	}
}

// limitsUpdated notes when the last of the full windows opens again.
func (s *session) limitsUpdated(_ *thread, n notification) {
	var ends int64
	for _, window := range []limitWindow{n.RateLimits.Primary, n.RateLimits.Secondary} {
		if window.UsedPercent >= 100 {
			ends = max(ends, window.ResetsAt)
		}
	}
	s.limitEnds = time.Unix(ends, 0)
}

func (s *session) accountUpdated(t *thread, n notification) {
	if n.AuthMode != "" && t.halted.Activity == link.LoggedOut {
		t.halted = link.State{}
	}
}
