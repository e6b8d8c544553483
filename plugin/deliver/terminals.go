package deliver

import (
	"maps"
	"sync"
	"time"
)

// settleTime covers Herdr's Enter, which follows a prompt's text by 300 ms, and its noticing
// that the agent works.
const settleTime = 700 * time.Millisecond

// rememberedTexts bounds terminals.texts.
const rememberedTexts = 1024

// terminals keeps prompts to one terminal apart, since two close together would merge.
type terminals struct {
	mutex sync.Mutex
	busy  map[string]lastPrompt
	// texts holds what was last typed into each, which stays in its box if Enter does not send.
	texts map[string]string
}

type lastPrompt struct {
	// typedAt is zero while the prompt is being typed.
	typedAt time.Time
	// toIdle says that the agent was idle, so that its next turn shows that the prompt is through.
	toIdle bool
}

// claim takes the target's terminal, if it is free. Follow it with typed or release.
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
	if ts.texts == nil || len(ts.texts) > rememberedTexts {
		ts.texts = map[string]string{}
	}
	ts.busy[t.TerminalID] = lastPrompt{}
	return true
}

// typed keeps a claimed terminal until its prompt is through.
func (ts *terminals) typed(t Target, prompt lastPrompt, text string) {
	ts.mutex.Lock()
	defer ts.mutex.Unlock()
	ts.busy[t.TerminalID] = prompt
	ts.texts[t.TerminalID] = text
}

// lastText returns what was last typed into the target's terminal.
func (ts *terminals) lastText(t Target) string {
	ts.mutex.Lock()
	defer ts.mutex.Unlock()
	return ts.texts[t.TerminalID]
}

// release frees a claimed terminal into which nothing was typed.
func (ts *terminals) release(t Target) {
	ts.mutex.Lock()
	defer ts.mutex.Unlock()
	delete(ts.busy, t.TerminalID)
}
