// Package herdr is a typed client for the socket of a Herdr server, version 0.8.2 or later.
// This file holds the transport; methods.go has one method for each call that Maestro makes.
package herdr

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"path/filepath"
	"syscall"
	"time"

	"maestro/store/failpoint"
)

// Herdr puts no time limit on a request, so the client does.
const callTimeout = 5 * time.Second

// SocketPath returns the socket that the herdr command would use in this environment.
func SocketPath(getenv func(string) string) string {
	if path := getenv("HERDR_SOCKET_PATH"); path != "" {
		return path
	}
	dir := filepath.Join(cmp.Or(getenv("XDG_CONFIG_HOME"), filepath.Join(getenv("HOME"), ".config")), "herdr")
	if session := getenv("HERDR_SESSION"); session != "" && session != "default" {
		dir = filepath.Join(dir, "sessions", session)
	}
	return filepath.Join(dir, "herdr.sock")
}

// A Client calls one server. Each call has a connection and a deadline of its own.
type Client struct{ Socket string }

// An Error is a refusal by Herdr, as opposed to a failure to reach it.
type Error struct {
	Code    string `json:"code"`
	Message string `json:"message"`
}

func (e *Error) Error() string { return e.Message + " (" + e.Code + ")" }

// Is reports whether err is a refusal with the code.
func Is(err error, code string) bool {
	refusal, ok := errors.AsType[*Error](err)
	return ok && refusal.Code == code
}

// Refused reports whether err is Herdr's considered no, such as "no such pane". Any other
// failure says nothing about the subject of the call.
func Refused(err error) bool {
	refusal, ok := errors.AsType[*Error](err)
	return ok && refusal.Code != "server_unavailable" && refusal.Code != "timeout" && refusal.Code != "internal_error"
}

// Down reports whether err means that no server listens on the socket.
// A server that is slow or out of a sandbox's reach is not down.
func Down(err error) bool {
	return errors.Is(err, syscall.ENOENT) || errors.Is(err, syscall.ECONNREFUSED)
}

type object = map[string]any

// Call makes one request and decodes the reply's result. Params and result may be nil.
func (c Client) Call(method string, params, result any) error {
	conn, _, err := c.open(method, params, result)
	if err != nil {
		return err
	}
	_ = conn.Close()
	return nil
}

// change makes a call that changes something. The crash tests strike on either side of it.
func (c Client) change(method string, params object, result any) error {
	failpoint.Hit("before herdr " + method)
	if err := c.Call(method, params, result); err != nil {
		return err
	}
	failpoint.Hit("after herdr " + method)
	return nil
}

// open sends a request and reads its reply. On success the caller closes the connection.
func (c Client) open(method string, params, result any) (conn net.Conn, lines *json.Decoder, err error) {
	defer func() {
		if err != nil {
			if conn != nil {
				_ = conn.Close()
			}
			err = fmt.Errorf("herdr %s: %w", method, err)
		}
	}()
	if params == nil {
		params = object{}
	}
	// Encode before dialling: Herdr sleeps 100 ms if a new connection has nothing to read.
	request, err := json.Marshal(object{"id": "maestro", "method": method, "params": params})
	if err != nil {
		return nil, nil, err
	}
	dialer := net.Dialer{Deadline: time.Now().Add(callTimeout)}
	if conn, err = dialer.Dial("unix", c.Socket); err != nil {
		return nil, nil, err
	}
	_ = conn.SetDeadline(dialer.Deadline)
	if _, err = conn.Write(append(request, '\n')); err != nil {
		return conn, nil, err
	}
	reply := struct {
		Result any
		Error  *Error
	}{Result: result}
	lines = json.NewDecoder(conn)
	if err = lines.Decode(&reply); err == nil && reply.Error != nil {
		err = reply.Error
	}
	return conn, lines, err
}

// An Event is a reason to look again, never the truth: Herdr replays old ones and drops others.
// Its Name has underscores, as in pane_closed. For a move, the ids are those from before it.
type Event struct{ Name, PaneID, WorkspaceID string }

// Subscribe passes on lifecycle events until ctx or the connection ends, and returns the cause.
func (c Client) Subscribe(ctx context.Context, on func(Event)) error {
	var wanted []object
	for _, kind := range []string{"pane.closed", "pane.exited", "pane.moved", "pane.agent_detected", "pane.focused", "tab.closed", "workspace.closed"} {
		wanted = append(wanted, object{"type": kind})
	}
	conn, lines, err := c.open("events.subscribe", object{"subscriptions": wanted}, nil)
	if err != nil {
		return err
	}
	defer conn.Close()
	_ = conn.SetDeadline(time.Time{})
	defer context.AfterFunc(ctx, func() { _ = conn.Close() })()
	for {
		var line struct {
			Event string
			Data  struct {
				Pane         string `json:"pane_id"`
				Workspace    string `json:"workspace_id"`
				OldPane      string `json:"previous_pane_id"`
				OldWorkspace string `json:"previous_workspace_id"`
			}
		}
		if err := lines.Decode(&line); err != nil {
			return fmt.Errorf("herdr events: %w", cmp.Or(ctx.Err(), err))
		}
		on(Event{line.Event, cmp.Or(line.Data.OldPane, line.Data.Pane), cmp.Or(line.Data.OldWorkspace, line.Data.Workspace)})
	}
}
