package model

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"net/http"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"
)

// LaunchHeader carries "<instance>/<profile>" from a real harness, so that a seat is still
// known after /clear or a compaction has emptied its conversation.
const LaunchHeader = "X-Rig-Launch"

// FakePath takes a Request as JSON and answers with a Reply.
const FakePath = "/v1/fake"

// Hub is the Seat of an agent that was started with no instance. Its Team is empty.
const Hub = "hub-supervisor"

// An Exchange is one entry of the log. Reply is nil while the script has not answered.
type Exchange struct {
	Request
	New   []Step // what this request added to its conversation
	Reply *Reply
}

// A Server is a running scripted model.
type Server struct {
	URL string
	// CompactionUsage is reported for each compaction. Set it before any harness runs.
	CompactionUsage Usage

	http   *http.Server
	cancel context.CancelFunc

	mu     sync.Mutex
	script Script
	log    []*Exchange
	seats  map[string]identity // by instance
	latest map[string][]Step   // by session
}

type identity struct {
	team, seat string
	generation int
}

// A wire reads one harness's requests and writes its replies.
type wire struct {
	read  func(*Request, http.Header) error
	write func(w http.ResponseWriter, id int, r *Request, reply Reply)
}

// Start serves the script on a free loopback port.
func Start(script Script) (*Server, error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithCancel(context.Background())
	s := &Server{
		URL: "http://" + listener.Addr().String(), cancel: cancel, script: script,
		seats: map[string]identity{"": {seat: Hub}}, latest: map[string][]Step{},
	}
	routes := http.NewServeMux()
	routes.Handle("POST /v1/messages", s.handler(wire{readClaude, writeClaude}))
	routes.Handle("POST /v1/responses", s.handler(wire{readCodex, writeCodex}))
	for name, guest := range guests() {
		routes.Handle("POST /"+name+"/v1/messages", s.handler(guest.wire(name)))
	}
	routes.Handle("POST "+FakePath, s.handler(wire{readFake, writeFake}))
	s.http = &http.Server{Handler: routes, BaseContext: func(net.Listener) context.Context { return ctx }}
	go func() { _ = s.http.Serve(listener) }()
	return s, nil
}

// Close stops the server and releases scripts that wait on Done.
func (s *Server) Close() {
	s.cancel()
	_ = s.http.Close()
}

// Use replaces the script from the next request on.
func (s *Server) Use(script Script) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.script = script
}

// Log returns every exchange so far, oldest first, each with its seat as now known.
func (s *Server) Log() []Exchange {
	s.mu.Lock()
	defer s.mu.Unlock()
	log := make([]Exchange, len(s.log))
	for i, e := range s.log {
		log[i] = *e
		s.label(&log[i].Request)
	}
	return log
}

// Of returns a seat's exchanges over all its launches and generations, side requests aside.
func (s *Server) Of(team, seat string) []Exchange {
	return slices.DeleteFunc(s.Log(), func(e Exchange) bool { return e.Side || e.Team != team || e.Seat != seat })
}

// Prompts returns what has been typed into a seat and reached the model, first prompts aside.
func (s *Server) Prompts(team, seat string) []string {
	var prompts []string
	for _, e := range s.Of(team, seat) {
		for _, step := range e.New {
			if step.Prompt != "" && !firstPrompt.MatchString(step.Prompt) {
				prompts = append(prompts, step.Prompt)
			}
		}
	}
	return prompts
}

// Commands returns the commands of a seat whose results have reached the model.
func (s *Server) Commands(team, seat string) []Step {
	var commands []Step
	for _, e := range s.Of(team, seat) {
		commands = append(commands, slices.DeleteFunc(slices.Clone(e.New), func(step Step) bool { return step.Command == "" })...)
	}
	return commands
}

// Usage adds up the tokens reported to a seat. Side requests are left out.
func (s *Server) Usage(team, seat string) Usage {
	var sum Usage
	for _, e := range s.Of(team, seat) {
		if e.Reply != nil {
			sum = sum.Plus(e.Reply.Usage)
		}
	}
	return sum
}

func (s *Server) handler(wire wire) http.HandlerFunc {
	return func(w http.ResponseWriter, in *http.Request) {
		r := &Request{At: time.Now(), Done: in.Context().Done()}
		r.Instance, r.Profile, _ = strings.Cut(in.Header.Get(LaunchHeader), "/")
		var err error
		if r.Raw, err = io.ReadAll(in.Body); err == nil {
			err = wire.read(r, in.Header)
		}
		if err != nil {
			http.Error(w, err.Error(), http.StatusBadRequest)
			return
		}
		id, reply := s.answer(r)
		for name, value := range reply.Header {
			w.Header().Set(name, value)
		}
		if reply.Status != 0 {
			w.Header().Set("Content-Type", "application/json")
			w.WriteHeader(reply.Status)
			fmt.Fprintf(w, `{"type":"error","error":{"type":%q,"message":%q}}`, cmp.Or(reply.ErrorType, "api_error"), http.StatusText(reply.Status))
			return
		}
		wire.write(w, id, r, reply)
	}
}

func (s *Server) answer(r *Request) (id int, reply Reply) {
	s.mu.Lock()
	exchange := s.record(r)
	id, script := len(s.log), s.script
	s.mu.Unlock()

	// This one answer is a fit title for Codex and a fit summary for both.
	reply = Say(`{"title":"Scripted"}`)
	if !r.Side {
		reply = script(r)
	}
	if !r.Side && reply.Status == 0 {
		reply.Usage = Usage{Input: 120 + 7*len(r.Steps), CacheWrite: 300, CacheRead: 4000 + 50*len(r.Steps), Output: 25 + len(reply.Command)/4}
	}
	if r.Compaction {
		reply = Say("<summary>Scripted</summary>")
		reply.Usage = s.CompactionUsage
	}
	// The number tells this turn's end from earlier ones on a screen.
	reply.Text = cmp.Or(reply.Text, fmt.Sprintf("Done %d.", id))

	s.mu.Lock()
	defer s.mu.Unlock()
	exchange.Reply = &reply
	return id, reply
}

var youLine = regexp.MustCompile(`(?m)^you: (\S+) in (\S+) g(\d+)`)

func (s *Server) record(r *Request) *Exchange {
	exchange := &Exchange{}
	if !r.Side {
		exchange.New = added(s.latest[r.Session], r.Steps)
		s.latest[r.Session] = r.Steps
	}
	// A launch with no first prompt is known by the conversation that it has resumed.
	if _, known := s.seats[r.Instance]; !known {
		for _, earlier := range s.log {
			if earlier.Session == r.Session {
				s.seats[r.Instance] = s.seats[earlier.Instance]
			}
		}
	}
	for _, step := range exchange.New {
		who := s.seats[r.Instance]
		if m := firstPrompt.FindStringSubmatch(step.Prompt); m != nil && m[3] == r.Instance {
			who.team = m[1]
			who.generation, _ = strconv.Atoi(m[2])
		}
		if m := youLine.FindStringSubmatch(step.Prompt + step.Output); m != nil && who.seat == "" {
			who.seat = m[1]
		}
		s.seats[r.Instance] = who
	}
	s.label(r)
	exchange.Request = *r
	s.log = append(s.log, exchange)
	return exchange
}

func (s *Server) label(r *Request) {
	who := s.seats[r.Instance]
	r.Team, r.Seat, r.Generation = who.team, who.seat, who.generation
}

// added returns the steps that are new. A history that a compaction has rewritten is old up
// to the summary, which reads as the model's words.
func added(before, now []Step) []Step {
	if len(before) <= len(now) && slices.Equal(before, now[:len(before)]) {
		return now[len(before):]
	}
	return (&Request{Steps: now}).Turn()
}

func readFake(r *Request, _ http.Header) error { return json.Unmarshal(r.Raw, r) }

func writeFake(w http.ResponseWriter, _ int, _ *Request, reply Reply) {
	_ = json.NewEncoder(w).Encode(reply)
}
