package rig

import "strings"

// Answer waits for a dialog that asks the question, and closes it with the key.
func (p Pane) Answer(question, key string) {
	p.w.t.Helper()
	p.WaitScreen(question)
	p.press(key, func() bool { return !strings.Contains(p.Screen(), question) })
}
