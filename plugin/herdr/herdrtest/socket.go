package herdrtest

import (
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"strings"
	"time"

	"maestro/plugin/herdr"
)

const (
	maxRequest = 1 << 20
	keptEvents = 512
)

type object = map[string]any

func refuse(code, format string, args ...any) error {
	return &herdr.Error{Code: code, Message: fmt.Sprintf(format, args...)}
}

// reply wraps a result or an error as Herdr does.
func reply(id string, result any, err error) object {
	if err == nil {
		return object{"id": id, "result": result}
	}
	refusal, ok := errors.AsType[*herdr.Error](err)
	if !ok {
		refusal = &herdr.Error{Code: "internal_error", Message: err.Error()}
	}
	return object{"id": id, "error": refusal}
}

func (s *Server) accept(r *run) {
	for {
		conn, err := r.listener.Accept()
		if err != nil {
			return
		}
		go s.serve(r, conn)
	}
}

// serve answers the one request that a connection carries.
func (s *Server) serve(r *run, conn net.Conn) {
	served := make(chan struct{})
	defer close(served)
	go func() {
		select {
		case <-served:
		case <-r.over:
		}
		_ = conn.Close()
	}()
	_ = conn.SetReadDeadline(time.Now().Add(5 * time.Second))
	in, out := bufio.NewReader(io.LimitReader(conn, maxRequest)), json.NewEncoder(conn)
	line, err := in.ReadBytes('\n')
	if err != nil {
		return
	}
	_ = conn.SetReadDeadline(time.Time{})
	request, err := parse(line)
	if err != nil {
		if s.old() {
			request.ID = ""
		}
		_ = out.Encode(reply(request.ID, nil, refuse("invalid_request", "%v", err)))
		return
	}

	fault := s.record(request)
	switch {
	case fault.Hang:
		_, _ = in.ReadByte()
	case fault.Code != "":
		_ = out.Encode(reply(request.ID, nil, refuse(fault.Code, "refused for the test")))
	case fault.Ignore:
		_ = out.Encode(reply(request.ID, done(), nil))
	case request.Method == "events.subscribe":
		s.stream(r, request, in, out)
	default:
		answer := s.perform(r, request)
		if request.Method == "agent.prompt" && !s.old() && answer["error"] == nil {
			<-request.params.entered
		}
		if !fault.LoseReply {
			_ = out.Encode(answer)
		}
	}
}

type request struct {
	ID, Method string
	Params     object
	params     *params
}

func parse(line []byte) (request, error) {
	var r request
	typed := struct{ Params *params }{&params{}}
	if err := errors.Join(json.Unmarshal(line, &r), json.Unmarshal(line, &typed)); err != nil {
		return r, err
	}
	r.params = typed.Params
	m, known := methods[r.Method]
	if !known {
		return r, fmt.Errorf("the stand-in has no method %q", r.Method)
	}
	if r.Params == nil {
		return r, errors.New("params must be an object")
	}
	for field := range strings.FieldsSeq(m.required) {
		if r.Params[field] == nil {
			return r, fmt.Errorf("%s needs %s", r.Method, field)
		}
	}
	if env, given := r.Params["env"]; given && env == nil {
		return r, errors.New("env must be an object")
	}
	return r, nil
}

func (s *Server) record(r request) Fault {
	s.mu.Lock()
	s.calls = append(s.calls, Call{r.Method, r.Params, time.Now()})
	decide := s.intercept
	s.mu.Unlock()
	if decide == nil {
		return Fault{}
	}
	return decide(r.Method, r.Params)
}

func (s *Server) perform(r *run, request request) object {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.run != r {
		return reply(request.ID, nil, refuse("server_unavailable", "the server is stopping"))
	}
	result, err := methods[request.Method].do(s, request.params)
	return reply(request.ID, result, err)
}

type event struct {
	Name   string `json:"event"`
	Data   object `json:"data"`
	kind   string // dotted, as subscriptions and manifests spell it
	number int
}

// emit tells subscribers and hooks. The subject is nil if the pane has gone.
func (s *Server) emit(kind string, subject *pane, data object) {
	r := s.run
	if r == nil {
		return
	}
	e := event{Name: strings.ReplaceAll(kind, ".", "_"), Data: data, kind: kind, number: r.lastEvent() + 1}
	data["type"] = e.Name
	r.events = append(r.events[max(0, len(r.events)+1-keptEvents):], e)
	close(r.emitted)
	r.emitted = make(chan struct{})
	s.fireEvent(e, subject)
}

func (r *run) lastEvent() int {
	if len(r.events) == 0 {
		return 0
	}
	return r.events[len(r.events)-1].number
}

// stream serves a subscription. Each entry has a place of its own in the history, so order holds
// only within a kind. 0.8.2 starts from the oldest event, and sends one of each kind in a round.
func (s *Server) stream(r *run, request request, in *bufio.Reader, out *json.Encoder) {
	entries := request.params.Subscriptions
	sent := make([]int, len(entries))
	for i, entry := range entries {
		if entry.PaneID != "" || entry.Type == "pane.agent_status_changed" {
			_ = out.Encode(reply(request.ID, nil, refuse("invalid_request", "the stand-in has no subscriptions to single panes")))
			return
		}
		if !s.old() {
			s.mu.Lock()
			sent[i] = r.lastEvent()
			s.mu.Unlock()
		}
	}
	_ = out.Encode(reply(request.ID, object{"type": "subscription_started"}, nil))
	left := make(chan struct{})
	go func() {
		_, _ = in.ReadByte() // Any further byte counts as hanging up.
		close(left)
	}()
	for {
		s.mu.Lock()
		events, emitted := r.events, r.emitted
		s.mu.Unlock()
		quiet := true
		for i, entry := range entries {
			for _, e := range events {
				if e.kind != entry.Type || e.number <= sent[i] {
					continue
				}
				if out.Encode(e) != nil {
					return
				}
				sent[i], quiet = e.number, false
				if s.old() {
					break
				}
			}
		}
		if quiet {
			select {
			case <-emitted:
			case <-left:
				return
			}
		}
		time.Sleep(s.wait.events)
	}
}
