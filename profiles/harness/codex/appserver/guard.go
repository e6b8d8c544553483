package appserver

import (
	"context"
	"encoding/json"
	"fmt"
	"sync"
	"time"
)

// A guard keeps every thread to the sandbox and approvals of an unlinked launch.
//
// The server has the seat's flags, but they are only its defaults. The TUI asks for the person's
// own sandbox and approvals on each new thread, and a resumed thread brings back its old ones.
// So the guard takes those out of each request, and checks the reply before the TUI sees it.
type guard struct {
	pin Pin
	cwd string
	// roots are the workspace's folders, or nil for the server's own choice. Only a request can set them.
	roots []string

	mutex sync.Mutex
	// grants has each thread that has passed. It outlives a server, as the person's choices must.
	grants map[string]grant
	// choosing has the threads for which the person has just picked other permissions in the pane.
	choosing map[string]bool
}

func newGuard(pin Pin, cwd string, addedFolders ...string) *guard {
	g := &guard{pin: pin, cwd: cwd, grants: map[string]grant{}, choosing: map[string]bool{}}
	if len(addedFolders) > 0 {
		g.roots = append([]string{cwd}, addedFolders...)
	}
	return g
}

// params are a request's, with each value left as it came.
type params map[string]json.RawMessage

func (p params) text(key string) string {
	var text string
	_ = json.Unmarshal(p[key], &text)
	return text
}

// removeGrant deletes all that sets a sandbox or approvals, and reports whether there was any.
func (p params) removeGrant() (found bool) {
	for _, key := range []string{"sandbox", "sandboxPolicy", "permissions", "runtimeWorkspaceRoots", "approvalPolicy", "approvalsReviewer"} {
		found = found || p[key] != nil && string(p[key]) != "null"
		delete(p, key)
	}
	return found
}

// isSideJob is true of a start such as that of the thread which makes a title.
func (p params) isSideJob() bool {
	readOnly := p.text("permissions") == ":read-only" || p.text("sandbox") == "read-only"
	return string(p["ephemeral"]) == "true" && readOnly && p.text("approvalPolicy") == "never"
}

// pinOpening rewrites a request that starts, resumes or forks a thread. It returns the check
// that the reply must pass.
func (g *guard) pinOpening(ctx context.Context, server *client, method string, p params) (check func(grant) error, err error) {
	if method == "thread/start" && p.isSideJob() {
		return Pin{Approval: "never"}.check, nil
	}
	want, known := g.grantOf(p.text("threadId"))
	if !known {
		want, err = g.configured(ctx, server)
		if err != nil {
			return nil, err
		}
	}
	p.removeGrant()
	delete(p, "dynamicTools") // they start and drive other threads, which an unlinked seat cannot
	if method == "thread/start" {
		if g.roots != nil {
			p["runtimeWorkspaceRoots"] = encode(g.roots)
		}
		return want.check, nil
	}
	p["runtimeWorkspaceRoots"] = encode(want.Roots)
	p["approvalPolicy"] = encode(want.Approval)
	p["approvalsReviewer"] = encode(want.Reviewer)
	if want.Profile.ID != "" {
		p["permissions"] = encode(want.Profile.ID)
	} else {
		p["sandbox"] = encode(want.mode())
	}
	return want.check, nil
}

// configured returns what the seat's flags and the person's config now come to. Only Codex can
// work that out, so it is asked for a thread that is never used.
func (g *guard) configured(ctx context.Context, server *client) (grant, error) {
	var read struct {
		Config struct {
			MCPServers object `json:"mcp_servers"`
		}
	}
	if err := server.call(ctx, "config/read", object{"cwd": g.cwd}, &read); err != nil {
		return grant{}, fmt.Errorf("cannot be checked: %w", err)
	}
	switchedOff := object{}
	for name := range read.Config.MCPServers {
		switchedOff[name] = object{"enabled": false}
	}
	startsNothing := object{
		"mcp_servers": switchedOff, "features.hooks": false, "features.plugins": false, "features.apps": false,
		"features.memories": false, "features.shell_snapshot": false,
	}
	var opened openedThread
	start := object{"cwd": g.cwd, "runtimeWorkspaceRoots": g.roots, "ephemeral": true, "config": startsNothing}
	if err := server.call(ctx, "thread/start", start, &opened); err != nil {
		return grant{}, fmt.Errorf("cannot be checked: %w", err)
	}
	server.request("thread/unsubscribe", object{"threadId": opened.Thread.ID}, ignoreReply)
	return opened.grant, g.pin.check(opened.grant)
}

func (g *guard) grantOf(thread string) (grant, bool) {
	g.mutex.Lock()
	defer g.mutex.Unlock()
	found, known := g.grants[thread]
	return found, known
}

func (g *guard) admit(opened openedThread) {
	g.mutex.Lock()
	defer g.mutex.Unlock()
	g.grants[opened.Thread.ID] = opened.grant
}

// personChooses notes a choice at /permissions, which an unlinked seat allows too.
func (g *guard) personChooses(thread string) {
	g.mutex.Lock()
	defer g.mutex.Unlock()
	g.choosing[thread] = true
}

// checkSettings takes the news of a thread's settings, whose grant only the person may change.
func (g *guard) checkSettings(news json.RawMessage) error {
	var n struct {
		ThreadID       string
		ThreadSettings struct {
			grant
			SandboxPolicy object
		}
	}
	if err := json.Unmarshal(news, &n); err != nil {
		return fmt.Errorf("cannot be checked: %w", err)
	}
	g.mutex.Lock()
	defer g.mutex.Unlock()
	want, known := g.grants[n.ThreadID]
	if !known {
		return nil
	}
	got := n.ThreadSettings.grant
	got.Sandbox = n.ThreadSettings.SandboxPolicy
	got.Roots = want.Roots // the news leaves them out
	err := want.check(got)
	if err != nil && g.choosing[n.ThreadID] {
		delete(g.choosing, n.ThreadID)
		g.grants[n.ThreadID] = got
		return nil
	}
	return err
}

// checkSpawned checks a thread that the server has started by itself.
func (g *guard) checkSpawned(ctx context.Context, server *client, thread string) error {
	var opened openedThread
	if err := callPatiently(ctx, server, "thread/read", object{"threadId": thread}, &opened); err != nil {
		return err
	}
	parent, isSubagent := g.grantOf(opened.Thread.Parent)
	if !isSubagent { // Codex's own housekeeping, on which no client has a say
		return nil
	}
	// Resuming a thread that runs changes nothing, and is the only way to read its grant.
	if err := callPatiently(ctx, server, "thread/resume", object{"threadId": thread, "excludeTurns": true}, &opened); err != nil {
		return err
	}
	if err := parent.checkSubagent(opened.grant); err != nil {
		return err
	}
	g.admit(opened)
	return nil
}

// callPatiently repeats a request about a new thread, which fails until Codex has written its file.
func callPatiently(ctx context.Context, server *client, method string, p object, result any) error {
	const tries, pause = 200, 50 * time.Millisecond // a busy disk may take seconds
	var err error
	for range tries {
		err = server.call(ctx, method, p, result)
		if err == nil || ctx.Err() != nil {
			return err
		}
		time.Sleep(pause)
	}
	return fmt.Errorf("cannot be checked: %w", err)
}
