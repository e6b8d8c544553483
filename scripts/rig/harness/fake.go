package harness

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"os/signal"
	"strings"
	"syscall"
	"time"

	"golang.org/x/term"

	"maestro/runtime/link"
	"maestro/scripts/rig/model"
)

// A mode is what has the keyboard.
type mode int

const (
	inBox mode = iota
	inShell
	inSearch
	inMenu
	inTrust
	inApproval
)

// A fake is one running fake harness. Only its loop touches it: everything that waits runs
// aside and sends a function back.
type fake struct {
	name, cwd string
	line      line
	talk      *conversation
	events    chan func()

	mode       mode
	choice     int // in a dialog or menu
	draft      string
	history    []string
	queued     []string
	asked      model.Reply        // the command that awaits approval
	interrupt  context.CancelFunc // set while a turn runs
	turn       context.Context
	background int
	link       fakeLink

	quit bool
	err  error
}

func play(name, cwd string, l line) (err error) {
	f := &fake{name: name, cwd: cwd, line: l, talk: newConversation(name, cwd), events: make(chan func())}
	if l.resume != "" {
		if f.talk, err = resumeConversation(name, cwd, l.resume); err != nil {
			return err
		}
	}
	cooked, err := term.MakeRaw(0)
	if err != nil {
		return err
	}
	defer func() { _ = term.Restore(0, cooked) }()
	fmt.Print("\x1b[?2004h\x1b[?25l")
	defer fmt.Print("\x1b[?2004l\x1b[?25h\x1b]0;\a\x1b[H\x1b[2J")

	resized := make(chan os.Signal, 1)
	signal.Notify(resized, syscall.SIGWINCH)
	go f.readKeys()
	if f.trusted() {
		f.dial()
		f.prompt(l.prompt)
	} else {
		f.mode = inTrust
	}
	for !f.quit && f.err == nil {
		f.keepLink()
		f.draw()
		select {
		case event := <-f.events:
			event()
		case <-resized:
		}
	}
	return f.err
}

func (f *fake) check(err error) { f.err = cmp.Or(f.err, err) }

func (f *fake) show(marker, text string) {
	for line := range strings.Lines(text) {
		f.history = append(f.history, marker+" "+strings.TrimSuffix(line, "\n"))
		marker = " "
	}
}

// prompt starts a turn, or joins the running one at its next request.
func (f *fake) prompt(text string) {
	if text = strings.TrimSpace(text); text != "" {
		f.queued = append(f.queued, text)
		f.wake()
	}
}

func (f *fake) wake() {
	if f.interrupt == nil {
		f.link.ending = ""
		f.turn, f.interrupt = context.WithCancel(context.Background())
		f.think()
	}
}

func (f *fake) endTurn() {
	f.interrupt()
	f.interrupt = nil
	if len(f.queued) > 0 {
		f.wake()
	}
}

// aside runs slow work off the loop, and drops its outcome if the turn has been interrupted.
func (f *fake) aside(work func(ctx context.Context) (then func())) {
	ctx := f.turn
	go func() {
		then := work(ctx)
		f.events <- func() {
			if ctx.Err() == nil {
				then()
			}
		}
	}()
}

func (f *fake) think() {
	f.takeSends(func(send link.Send) bool { return send.MidTurn })
	for _, text := range f.queued {
		f.show(f.look().marker, text)
		f.check(f.talk.add(model.Step{Prompt: text}))
	}
	f.queued = nil
	body, _ := json.Marshal(model.Request{
		Harness: f.name, Instance: os.Getenv("MAESTRO_INSTANCE"), Profile: f.line.profile, Session: f.talk.id,
		Instructions: f.line.instructions, Model: f.line.model, Effort: f.line.effort, Steps: f.talk.steps,
	})
	f.aside(func(ctx context.Context) func() {
		reply, err := ask(ctx, body)
		return func() { f.follow(reply, err) }
	})
}

func ask(ctx context.Context, body []byte) (reply model.Reply, err error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, os.Getenv("ANTHROPIC_BASE_URL")+model.FakePath, bytes.NewReader(body))
	if err != nil {
		return reply, err
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return reply, err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return reply, failureOf(response)
	}
	err = json.NewDecoder(response.Body).Decode(&reply)
	return reply, err
}

func (f *fake) follow(reply model.Reply, err error) {
	if err != nil {
		f.show("■", "API Error: "+err.Error())
		f.link.failed(err)
		f.endTurn()
		return
	}
	f.check(f.talk.count(reply.Usage))
	f.postUsage(reply.Usage)
	switch {
	case reply.Approval:
		f.mode, f.choice, f.asked = inApproval, 0, reply
		f.postApproval()
	case reply.Command != "":
		f.run(reply)
	default:
		f.show("●", reply.Text)
		f.check(f.talk.add(model.Step{Said: reply.Text}))
		f.endTurn()
		f.feed(reply.Keys)
	}
}

func (f *fake) run(reply model.Reply) {
	f.show("▸", reply.Command)
	session := f.talk.id
	ran := func(step model.Step) {
		f.show(" ", step.Output)
		f.check(f.talk.add(step))
		f.think()
	}
	if !reply.Background {
		f.aside(func(ctx context.Context) func() {
			step := shell(ctx, f.name, session, reply.Command)
			return func() { ran(step) }
		})
		return
	}
	f.background++
	go func() {
		shell(context.Background(), f.name, session, reply.Command)
		f.events <- func() {
			if f.background--; f.name == "claude" {
				f.wake()
			}
		}
	}()
	ran(model.Step{Command: reply.Command, Output: "Command running in background."})
}

func shell(ctx context.Context, harness, session, command string) model.Step {
	cmd := exec.CommandContext(ctx, "sh", "-c", command)
	cmd.Env = append(os.Environ(), "CLAUDECODE=1", "CLAUDE_CODE_SESSION_ID="+session)
	if harness == "codex" {
		cmd.Env = append(os.Environ(), "CODEX_THREAD_ID="+session, "CODEX_SESSION_ID="+session)
	}
	cmd.WaitDelay = time.Second // a child left behind may hold the output open
	output, _ := cmd.CombinedOutput()
	return model.Step{Command: command, Output: strings.TrimSpace(string(output)), Exit: cmd.ProcessState.ExitCode()}
}
