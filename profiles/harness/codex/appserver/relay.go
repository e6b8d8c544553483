package appserver

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"sync"
)

// A relay stands on one connection between the TUI and the server. Maestro's requests share that
// connection, so the session hears of exactly the threads that the pane shows.
//
// An error from either direction is a doubt about the sandbox. It ends the link.
type relay struct {
	server  *client
	guard   *guard
	session *session
	// doubt takes the error of a check that runs beside the relay.
	doubt func(error)
	// entered is told each conversation that the pane moves to.
	entered func(thread string)

	mutex         sync.Mutex
	openings      map[string]func(grant) error // the checks that wait for a reply, by its id
	conversations map[string]bool
}

func newRelay(server *client, g *guard, s *session, doubt func(error), entered func(string)) *relay {
	return &relay{
		server: server, guard: g, session: s, doubt: doubt, entered: entered,
		openings: map[string]func(grant) error{}, conversations: map[string]bool{},
	}
}

// fromTUI passes a message on to the server.
func (r *relay) fromTUI(ctx context.Context, data []byte) error {
	m, err := parseMessage(data)
	if err != nil {
		return fmt.Errorf("its TUI sent what Maestro cannot read: %w", err)
	}
	p := params{}
	_ = json.Unmarshal(m.Params, &p) // not every method takes an object
	thread := p.text("threadId")

	switch m.Method {
	case "thread/start", "thread/resume", "thread/fork":
		data, err = r.pinOpening(ctx, m, p)
		if err != nil {
			return fmt.Errorf("a new thread %w", err)
		}
	case "turn/start":
		_, known := r.guard.grantOf(thread)
		if !known {
			return errors.New("its TUI asked for a turn in a thread that was never checked")
		}
		p.removeGrant()
		m.Params = encode(p)
		data = encode(m)
		// The person can move between open conversations with no word to the server.
		defer r.enter(thread)
	case "thread/settings/update":
		if maps.Clone(p).removeGrant() {
			r.guard.personChooses(thread)
		}
	case "thread/unsubscribe":
		r.session.leave(thread)
	}
	r.server.send(data)
	return nil
}

// pinOpening returns a request for a thread as the guard will have it, and notes the check for its reply.
func (r *relay) pinOpening(ctx context.Context, m message, p params) ([]byte, error) {
	if p == nil {
		p = params{}
	}
	check, err := r.guard.pinOpening(ctx, r.server, m.Method, p)
	if err != nil {
		return nil, err
	}
	r.mutex.Lock()
	r.openings[string(m.ID)] = check
	r.mutex.Unlock()
	m.Params = encode(p)
	return encode(m), nil
}

// fromServer reports whether a message is to be passed on to the TUI.
func (r *relay) fromServer(ctx context.Context, data []byte) (forTUI bool, err error) {
	if !json.Valid(data) { // a line from a shim around the program
		return false, nil
	}
	m, err := parseMessage(data)
	if err != nil {
		return false, fmt.Errorf("its app-server sent what Maestro cannot read: %w", err)
	}
	if r.server.takeReply(m) {
		return false, nil
	}
	if m.isReply() {
		return true, r.checkReply(m)
	}
	switch m.Method {
	case "thread/settings/updated":
		if err := r.guard.checkSettings(m.Params); err != nil {
			return false, fmt.Errorf("a thread now %w", err)
		}
	case "turn/started":
		r.checkTurn(ctx, m)
	}
	r.session.observe(m)
	return true, nil
}

func (r *relay) checkReply(m message) error {
	r.mutex.Lock()
	check := r.openings[string(m.ID)]
	delete(r.openings, string(m.ID))
	r.mutex.Unlock()
	if check == nil || m.Error != nil {
		return nil
	}
	var opened openedThread
	if err := m.decodeResult(&opened); err != nil {
		return fmt.Errorf("a new thread cannot be checked: %w", err)
	}
	if err := check(opened.grant); err != nil {
		return fmt.Errorf("a new thread %w", err)
	}
	r.guard.admit(opened)
	r.mutex.Lock()
	r.conversations[opened.Thread.ID] = opened.Thread.isConversation()
	r.mutex.Unlock()
	r.enter(opened.Thread.ID)
	return nil
}

// checkTurn has a thread checked that no request of the TUI's has opened.
func (r *relay) checkTurn(ctx context.Context, m message) {
	var n notification
	_ = json.Unmarshal(m.Params, &n)
	_, known := r.guard.grantOf(n.ThreadID)
	if known {
		return
	}
	go func() {
		err := r.guard.checkSpawned(ctx, r.server, n.ThreadID)
		if err != nil && ctx.Err() == nil {
			r.doubt(fmt.Errorf("a subagent %w", err))
		}
	}()
}

func (r *relay) enter(thread string) {
	r.mutex.Lock()
	isConversation := r.conversations[thread]
	r.mutex.Unlock()
	if isConversation {
		r.session.enter(thread)
		r.entered(thread)
	}
}
