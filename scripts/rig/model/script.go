// Package model is a scripted language model on loopback. It speaks the wires of Claude Code
// and Codex, and a plain one for the fake harness, so that one Script drives all three.
package model

import (
	"regexp"
	"slices"
	"strings"
	"time"
)

// A Script decides a model's next move. It is called for many seats at once, and may block
// (until r.Done at the latest). Harnesses repeat requests, so a script that reads only the
// request is the easiest to get right.
type Script func(r *Request) Reply

// A Request is what a harness sent, in a form that does not depend on the wire.
type Request struct {
	// Who is asking. A seat is known from its first prompt.
	Harness    string // "claude" or "codex"
	Instance   string // empty for an agent that is no seat
	Profile    string // the value of --agent or --profile
	Session    string // the conversation id
	Team, Seat string
	Generation int

	Instructions  string // all system and developer text
	Model, Effort string
	Tools         []string
	Steps         []Step
	Side          bool // a title or a compaction, which the script never sees
	Compaction    bool

	// Fresh is all text since the model's last reply, as the harness worded it.
	Fresh string `json:"-"`

	Raw  []byte          `json:"-"`
	At   time.Time       `json:"-"`
	Done <-chan struct{} `json:"-"` // closed when the harness hangs up or the server closes
}

// A Step is one entry of a conversation: a prompt, a command with its result, or the words
// with which the model ended a turn. Real Claude reports exit 0 for a grep that finds nothing.
type Step struct {
	Prompt  string `json:",omitempty"`
	Command string `json:",omitempty"`
	Output  string `json:",omitempty"`
	Exit    int    `json:",omitempty"`
	Said    string `json:",omitempty"`
}

// A Reply is the model's move. The zero Reply ends the turn.
type Reply struct {
	Command string            // run this in the shell
	Text    string            // or end the turn with these words
	Status  int               // or fail with this HTTP status
	Header  map[string]string // sent with either
	Calls   []Call            // or, on real Claude, call these tools in one step

	ErrorType string // of a failure, if the harness is to tell it from others
	Subagent  string // or, on real Codex, start a subagent with this task

	Background bool   // the command goes on after its call has returned
	Approval   bool   // the harness asks first; real Claude asks exactly when no rule allows the command
	Keys       string // fake harness only: pressed once the turn has ended, such as "/model\r" or "!"

	Usage Usage // set by the server
}

// A Call is the use of one of the harness's tools.
type Call struct {
	Tool  string
	Input map[string]any
}

// Usage counts tokens. The three kinds of input do not overlap.
type Usage struct{ Input, CacheWrite, CacheRead, Output int }

// Total adds up all kinds.
func (u Usage) Total() int { return u.Input + u.CacheWrite + u.CacheRead + u.Output }

// Plus adds kind by kind.
func (u Usage) Plus(v Usage) Usage {
	return Usage{u.Input + v.Input, u.CacheWrite + v.CacheWrite, u.CacheRead + v.CacheRead, u.Output + v.Output}
}

// Run replies with a shell command.
func Run(command string) Reply { return Reply{Command: command} }

// Say ends the turn.
func Say(text string) Reply { return Reply{Text: text} }

// Fail replies with an HTTP error.
func Fail(status int) Reply { return Reply{Status: status} }

// Ask replies with a harmless command that opens an approval dialog on every harness.
func Ask() Reply { return Reply{Command: "touch approved.txt", Approval: true} }

// Prompt returns the latest prompt.
func (r *Request) Prompt() string {
	if i := r.lastPrompt(); i >= 0 {
		return r.Steps[i].Prompt
	}
	return ""
}

// Ran returns the commands since the latest prompt, the ready answer aside.
func (r *Request) Ran() []Step {
	var ran []Step
	for _, step := range r.Steps[r.lastPrompt()+1:] {
		if step.Command != "" && !strings.HasPrefix(step.Command, readyCommand) {
			ran = append(ran, step)
		}
	}
	return ran
}

// Turn returns the steps since the model last ended a turn.
func (r *Request) Turn() []Step {
	start := len(r.Steps)
	for start > 0 && r.Steps[start-1].Said == "" {
		start--
	}
	return r.Steps[start:]
}

// Each runs the commands one by one after the latest prompt, and then ends the turn.
func (r *Request) Each(commands ...string) Reply {
	if n := len(r.Ran()); n < len(commands) {
		return Run(commands[n])
	}
	return Reply{}
}

func (r *Request) lastPrompt() int {
	i := len(r.Steps) - 1
	for i >= 0 && r.Steps[i].Prompt == "" {
		i--
	}
	return i
}

var firstPrompt = regexp.MustCompile(`slp team (\S+) generation (\d+) instance (\S+); ready challenge (\S+)`)

const readyCommand = "maestro status --ready "

// Ready answers the ready challenge of each launch and leaves the rest to the script. With a
// nil script, every other prompt just ends its turn.
func Ready(script Script) Script {
	return func(r *Request) Reply {
		answer := ""
		for _, step := range r.Steps {
			if m := firstPrompt.FindStringSubmatch(step.Prompt); m != nil {
				answer = readyCommand + m[4]
			} else if answer != "" && strings.HasPrefix(step.Command, answer) {
				answer = ""
			}
		}
		switch {
		case answer != "" && slices.Contains(r.Tools, "Bash"):
			// Without a second operation, real Claude's link ends the turn before the script has its say.
			return Run(answer + " && maestro status")
		case answer != "":
			return Run(answer)
		case script == nil:
			return Reply{}
		}
		return script(r)
	}
}

// Play turns straight-line code into a script. For each request it runs play from the top:
// sh returns the result of a command that has run since the latest prompt, and the first
// command that has not run becomes the reply. A new prompt starts play afresh. So play must
// depend on nothing but the request and what sh returns.
func Play(play func(r *Request, sh func(command string) Step) Reply) Script {
	type next string
	return func(r *Request) (reply Reply) {
		defer func() {
			switch stop := recover().(type) {
			case nil:
			case next:
				reply = Run(string(stop))
			default:
				panic(stop)
			}
		}()
		ran := r.Ran()
		return play(r, func(command string) Step {
			if len(ran) == 0 {
				panic(next(command))
			}
			step := ran[0]
			ran = ran[1:]
			return step
		})
	}
}
