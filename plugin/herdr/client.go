// Package herdr is a typed client for the socket of a Herdr server, version 0.8.2 or later.
// This file holds the transport. There is one method for each call that Maestro makes: read.go has
// those that look, change.go those that act, and events.go the subscription.
package herdr

import (
	"encoding/json"
	"errors"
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
	config := getenv("XDG_CONFIG_HOME")
	if config == "" {
		config = filepath.Join(getenv("HOME"), ".config")
	}
	dir := filepath.Join(config, "herdr")
	session := getenv("HERDR_SESSION")
	if session != "" && session != "default" {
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

// A CallError is any failure of a call, be it a refusal or no answer.
type CallError struct {
	Method string
	Err    error
}

func (e *CallError) Error() string { return "herdr " + e.Method + ": " + e.Err.Error() }
func (e *CallError) Unwrap() error { return e.Err }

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

// open sends a request and reads its reply. On success the caller closes the connection, from
// which lines reads whatever follows the reply.
func (c Client) open(method string, params, result any) (conn net.Conn, lines *json.Decoder, err error) {
	if params == nil {
		params = object{}
	}
	// Encode before dialling: Herdr sleeps 100 ms if a new connection has nothing to read.
	request, err := json.Marshal(object{"id": "maestro", "method": method, "params": params})
	if err != nil {
		return nil, nil, callError(method, err)
	}
	dialer := net.Dialer{Deadline: time.Now().Add(callTimeout)}
	conn, err = dialer.Dial("unix", c.Socket)
	if err != nil {
		return nil, nil, callError(method, err)
	}
	_ = conn.SetDeadline(dialer.Deadline)
	lines, err = exchange(conn, request, result)
	if err != nil {
		_ = conn.Close()
		return nil, nil, callError(method, err)
	}
	return conn, lines, nil
}

func exchange(conn net.Conn, request []byte, result any) (*json.Decoder, error) {
	if _, err := conn.Write(append(request, '\n')); err != nil {
		return nil, err
	}
	reply := struct {
		Result any
		Error  *Error
	}{Result: result}
	lines := json.NewDecoder(conn)
	if err := lines.Decode(&reply); err != nil {
		return nil, err
	}
	if reply.Error != nil {
		return nil, reply.Error
	}
	return lines, nil
}

func callError(method string, err error) error { return &CallError{Method: method, Err: err} }
