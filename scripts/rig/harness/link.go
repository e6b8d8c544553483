package harness

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"maestro/profiles/harness/linkclient"
	"maestro/runtime/link"
	"maestro/runtime/slp"
	"maestro/scripts/rig/model"
)

// A fakeLink stands in for Claude's mod. The fake Codex has none, and so is typed to.
type fakeLink struct {
	stream *linkclient.Stream
	hangUp context.CancelFunc

	waiting []link.Send
	// ending is how the last turn ended, if not plainly.
	ending     link.Activity
	limitLifts time.Time
	// What was last posted.
	activity     link.Activity
	conversation string
	approvals    int
}

// addressFile finds the link's address as the mod would, if one would be loaded.
func (f *fake) addressFile() (file string) {
	if f.name != "claude" || strings.Contains(read(filepath.Join(configDir(f.name), "settings.json")), `"disableAllHooks": true`) {
		return ""
	}
	mod := f.line.mod
	if mod == "" {
		mod = ".claude/skills/maestro"
	}
	_, quoted, _ := strings.Cut(read(filepath.Join(mod, "hooks", "address.js")), "= ")
	_ = json.NewDecoder(strings.NewReader(quoted)).Decode(&file)
	return file
}

// dial opens the link, or opens it again.
func (f *fake) dial() {
	f.hangUp()
	client, err := linkclient.New(f.addressFile(), os.Getenv("HERDR_PANE_ID"))
	if err != nil {
		return
	}
	ctx, cancel := context.WithCancel(context.Background())
	f.link = fakeLink{stream: client.Stream(), hangUp: cancel}
	f.post(link.Event{Hello: &link.Hello{Version: "0.0.0"}})
	go f.link.stream.Run(ctx, func(order link.Order) { f.events <- func() { f.obey(order) } })
}

// hangUp lets the link go silent.
func (f *fake) hangUp() {
	if f.link.stream != nil {
		f.link.hangUp()
	}
	f.link = fakeLink{}
}

func (f *fake) post(event link.Event) {
	if f.link.stream != nil {
		f.link.stream.Post(event)
	}
}

func (f *fake) obey(order link.Order) {
	switch {
	case order.Send != nil:
		f.link.waiting = append(f.link.waiting, *order.Send)
	case order.Interrupt && f.interrupt != nil:
		f.mode = inBox
		f.endTurn()
	case order.Answer != nil && f.mode == inApproval && order.Answer.Approval == f.approvalID():
		f.mode = inBox
		if order.Answer.Allow {
			f.run(f.asked)
			return
		}
		f.check(f.talk.add(model.Step{Command: f.asked.Command, Output: order.Answer.Message, Exit: 1}))
		f.think()
	}
}

// keepLink runs after every event. It starts a turn for what waits, and reports what has changed.
func (f *fake) keepLink() {
	if f.link.ending == link.Stopped {
		for _, send := range f.link.waiting {
			f.post(link.Event{Receipt: &link.Receipt{Attempt: send.Attempt, Dropped: "a stop stands"}})
		}
		f.link.waiting = nil
	}
	if len(f.link.waiting) > 0 && f.interrupt == nil && f.mode < inMenu {
		f.postActivity(link.Working)
		f.takeSends(func(link.Send) bool { return true })
		f.wake()
	}
	if f.link.conversation != f.talk.id {
		f.link.conversation = f.talk.id
		f.post(link.Event{Conversation: f.talk.id})
	}
	f.postActivity(f.activity())
}

func (f *fake) postActivity(activity link.Activity) {
	if activity != f.link.activity {
		f.link.activity = activity
		f.post(link.Event{State: &link.State{Activity: activity, Until: f.link.limitLifts}})
	}
}

func (f *fake) activity() link.Activity {
	switch {
	case f.mode >= inMenu:
		return link.Asking
	case f.interrupt != nil:
		return link.Working
	case f.link.ending != "":
		return f.link.ending
	case f.background > 0:
		return link.Background
	}
	return link.Idle
}

// takeSends queues the waiting texts that may enter now.
func (f *fake) takeSends(mayEnter func(link.Send) bool) {
	f.link.waiting = slices.DeleteFunc(f.link.waiting, func(send link.Send) bool {
		if !mayEnter(send) {
			return false
		}
		f.queued = append(f.queued, strings.TrimSpace(send.Text))
		f.post(link.Event{Receipt: &link.Receipt{Attempt: send.Attempt}})
		return true
	})
}

func (f *fake) approvalID() string { return fmt.Sprint("approval-", f.link.approvals) }

func (f *fake) postApproval() {
	f.link.approvals++
	f.post(link.Event{Approval: &link.Approval{ID: f.approvalID(), Kind: link.Command, Subject: f.cwd, Request: f.asked.Command}})
}

func (f *fake) postUsage(u model.Usage) {
	tokens := slp.Tokens{Input: int64(u.Input), Output: int64(u.Output), CacheRead: int64(u.CacheRead), CacheWrite: int64(u.CacheWrite)}
	f.post(link.Event{Usage: &link.Usage{Tokens: tokens}})
}

// A failure is a request that the model has refused.
type failure struct {
	status     int
	limitLifts time.Time
}

func failureOf(response *http.Response) failure {
	f := failure{status: response.StatusCode}
	if seconds, err := strconv.ParseInt(response.Header.Get(model.LimitLiftsHeader), 10, 64); err == nil {
		f.limitLifts = time.Unix(seconds, 0)
	}
	return f
}

func (f failure) Error() string {
	return fmt.Sprintf("status %d %s", f.status, http.StatusText(f.status))
}

func (l *fakeLink) failed(err error) {
	f, _ := errors.AsType[failure](err)
	l.limitLifts = f.limitLifts
	switch f.status {
	case http.StatusTooManyRequests:
		l.ending = link.Limited
	case http.StatusUnauthorized:
		l.ending = link.LoggedOut
	}
}
