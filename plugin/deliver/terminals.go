package deliver

import (
	"maps"
	"sync"
	"time"
)

// settleTime covers Herdr's noticing that the agent works, and the 300 ms by which its own Enter
// follows a prompt's text.
const settleTime = 700 * time.Millisecond

// terminals keeps prompts to one terminal apart, since two close together would merge.
type terminals struct {
	mutex sync.Mutex
	busy  map[string]lastPrompt
}

type lastPrompt struct {
	// typedAt is zero while the prompt is being typed.
	typedAt time.Time
	// toIdle says that the agent was idle, so that its next turn shows that the prompt is through.
	toIdle bool
}

// claim takes the target's terminal, if it is free. Follow it with release.
func (ts *terminals) claim(t Target, now time.Time) bool {
	ts.mutex.Lock()
	defer ts.mutex.Unlock()
	maps.DeleteFunc(ts.busy, func(terminal string, last lastPrompt) bool {
		if last.typedAt.IsZero() {
			return false
		}
		through := terminal == t.TerminalID && last.toIdle && t.LastActiveAt.After(last.typedAt)
		return through || now.Sub(last.typedAt) >= settleTime
	})
	if _, busy := ts.busy[t.TerminalID]; busy {
		return false
	}
	if ts.busy == nil {
		ts.busy = map[string]lastPrompt{}
	}
	ts.busy[t.TerminalID] = lastPrompt{}
	return true
}

// typed keeps a claimed terminal until its prompt is through.
func (ts *terminals) typed(t Target, prompt lastPrompt) {
	ts.mutex.Lock()
	defer ts.mutex.Unlock()
	ts.busy[t.TerminalID] = prompt
}

// release frees a claimed terminal, unless a prompt has been typed into it.
func (ts *terminals) release(t Target) {
	ts.mutex.Lock()
	defer ts.mutex.Unlock()
	if ts.busy[t.TerminalID].typedAt.IsZero() {
		delete(ts.busy, t.TerminalID)
	}
}
