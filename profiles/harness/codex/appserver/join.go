package appserver

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"net/http"
	"path/filepath"
	"slices"
	"sync"

	"github.com/coder/websocket"

	"maestro/profiles/harness/linkclient"
)

var (
	errNoDaemon  = errors.New("this Codex does not run in its shared daemon: start it as plain `codex`")
	errMovedOn   = errors.New("another conversation is open in the folder, and Codex does not say which is on show")
	errElsewhere = errors.New("the conversation was begun in another folder")
	errUnloaded  = errors.New("the conversation was closed")
)

// Join links a conversation that runs in Codex's shared daemon, as one more client of it. It opens
// no thread and sets nothing, so the sandbox stays the person's. It returns why the link ended.
// checkVersion is given the daemon's description of itself.
func Join(ctx context.Context, socket, cwd, conversation string, stream *linkclient.Stream, checkVersion func(string) (string, error)) error {
	conn, err := dial(ctx, socket)
	if err != nil {
		return errNoDaemon
	}
	defer func() { _ = conn.CloseNow() }()

	var running sync.WaitGroup
	defer running.Wait()
	posting, stopPosting := context.WithCancel(context.WithoutCancel(ctx))
	defer stopPosting()
	ctx, end := context.WithCancelCause(ctx)
	defer end(nil)

	j := &joined{server: newClient(), session: newSession(stream.Post, "", false), cwd: cwd, end: end}
	j.session.connect(j.server)
	running.Go(func() { stream.Run(posting, j.session.obey) })
	running.Go(func() {
		j.server.writeTo(ctx, func(data []byte) error { return conn.Write(ctx, websocket.MessageText, data) })
	})
	running.Go(func() { end(j.read(ctx, conn)) })
	if err := j.subscribe(ctx, conversation, checkVersion); err != nil {
		end(err)
	}
	<-ctx.Done()
	flush(stream)
	return context.Cause(ctx)
}

func dial(ctx context.Context, socket string) (*websocket.Conn, error) {
	target, err := filepath.EvalSymlinks(socket) // Codex keeps the socket itself at a short path
	if err != nil {
		return nil, err
	}
	transport := &http.Transport{DialContext: func(ctx context.Context, _, _ string) (net.Conn, error) {
		return new(net.Dialer).DialContext(ctx, "unix", target)
	}}
	conn, _, err := websocket.Dial(ctx, "ws://localhost", &websocket.DialOptions{HTTPClient: &http.Client{Transport: transport}})
	if err != nil {
		return nil, err
	}
	conn.SetReadLimit(-1)
	return conn, nil
}

// A joined is a session on a server that other sessions share.
type joined struct {
	server  *client
	session *session
	cwd     string
	end     func(why error)
	// thread is the linked conversation. Only the reader of the connection uses it.
	thread threadInfo
}

func (j *joined) subscribe(ctx context.Context, conversation string, checkVersion func(string) (string, error)) error {
	var daemon struct{ UserAgent string }
	if err := j.server.call(ctx, "initialize", object{"clientInfo": object{"name": "maestro", "version": "0"}}, &daemon); err != nil {
		return err
	}
	version, err := checkVersion(daemon.UserAgent)
	if err != nil {
		return err
	}
	j.session.update(func() { j.session.hello.Version = version })
	j.server.send(encode(message{Method: "initialized"}))

	// Resuming a thread that runs elsewhere would start a second, unseen copy of it.
	var loaded struct{ Data []string }
	if err := j.server.call(ctx, "thread/loaded/list", object{}, &loaded); err != nil {
		return err
	}
	if !slices.Contains(loaded.Data, conversation) {
		return errNoDaemon
	}
	if err := j.checkOnShow(ctx, conversation, loaded.Data); err != nil {
		return err
	}
	j.server.request("thread/resume", object{"threadId": conversation, "excludeTurns": true}, j.subscribed)
	return nil
}

// checkOnShow takes a conversation only if it is the only one in its folder. The daemon says
// nothing when a pane resumes another that is still loaded.
func (j *joined) checkOnShow(ctx context.Context, conversation string, loaded []string) error {
	var own openedThread
	if err := j.server.call(ctx, "thread/read", object{"threadId": conversation}, &own); err != nil {
		return err
	}
	if cwd, _ := filepath.EvalSymlinks(own.Thread.Cwd); cwd != j.cwd {
		return errElsewhere
	}
	for _, id := range loaded {
		var other openedThread
		_ = j.server.call(ctx, "thread/read", object{"threadId": id}, &other) // it may have gone since
		if own.Thread.isRival(other.Thread) {
			return errMovedOn
		}
	}
	return nil
}

// isRival reports whether a pane that showed t may show the other thread in its place.
func (t threadInfo) isRival(other threadInfo) bool {
	return other.ID != t.ID && other.isConversation() && other.Cwd != "" && other.Cwd == t.Cwd
}

// subscribed finds the running turn, since a link is made while a command of the agent's runs.
func (j *joined) subscribed(reply message) {
	var opened openedThread
	if err := reply.decodeResult(&opened); err != nil {
		j.end(err)
		return
	}
	j.thread = opened.Thread
	j.session.update(func() {
		j.session.track(j.thread.ID, j.thread.ID).asking = len(j.thread.Status.Flags) > 0
	})
	latest := object{"threadId": j.thread.ID, "limit": 1, "sortDirection": "desc", "itemsView": "notLoaded"}
	j.server.request("thread/turns/list", latest, func(reply message) {
		var turns struct{ Data []turn }
		if err := reply.decodeResult(&turns); err != nil {
			j.end(err)
			return
		}
		j.session.update(func() {
			t := j.session.track(j.thread.ID, j.thread.ID)
			for _, latest := range turns.Data {
				if latest.Status == "inProgress" && t.lastTurn == "" {
					t.turn = latest.ID
				}
			}
		})
		j.session.enter(j.thread.ID)
	})
}

func (j *joined) read(ctx context.Context, conn *websocket.Conn) error {
	for {
		_, data, err := conn.Read(ctx)
		if err != nil {
			return fmt.Errorf("the connection to Codex's daemon ended: %w", err)
		}
		m, err := parseMessage(data)
		if err != nil || j.server.takeReply(m) {
			continue
		}
		j.watchOthers(m)
		j.session.observe(m)
	}
}

// watchOthers ends the link when another conversation stirs in the same folder. The daemon does
// not say which pane shows it, and after /clear or /resume the old one would take texts unseen.
func (j *joined) watchOthers(m message) {
	if m.Method != "thread/started" && m.Method != "thread/status/changed" {
		return
	}
	var n struct {
		ThreadID string
		Status   threadStatus
		Thread   threadInfo
	}
	_ = json.Unmarshal(m.Params, &n)
	unloaded := n.Status.Type == "notLoaded"
	switch {
	case n.ThreadID == "":
		j.checkOther(n.Thread)
	case n.ThreadID == j.thread.ID && unloaded:
		j.end(errUnloaded)
	case n.ThreadID != j.thread.ID && !unloaded:
		j.server.request("thread/read", object{"threadId": n.ThreadID}, func(reply message) {
			var other openedThread
			_ = reply.decodeResult(&other)
			j.checkOther(other.Thread)
		})
	}
}

func (j *joined) checkOther(other threadInfo) {
	if j.thread.isRival(other) {
		j.end(errMovedOn)
	}
}
