package model

import (
	"encoding/json"
	"net/http"
	"slices"
	"strings"
	"testing"
)

func TestSeatOutlivesItsConversation(t *testing.T) {
	s, err := Start(Ready(Play(func(r *Request, sh func(string) Step) Reply {
		if r.Prompt() == "fail" {
			return Fail(http.StatusTooManyRequests)
		}
		return Say(r.Seat + " saw " + sh("echo "+sh("date").Output).Output)
	})))
	if err != nil {
		t.Fatal(err)
	}
	defer s.Close()

	first := Step{Prompt: "slp team shop generation 2 instance i1; ready challenge c1"}
	ready := Step{Command: "maestro status --ready c1", Output: "you: lead in shop g2\n"}
	date, echo := Step{Command: "date", Output: "noon"}, Step{Command: "echo noon", Output: "it"}
	for _, c := range []struct {
		session string
		steps   []Step
		want    string
	}{
		{"a", []Step{first}, ready.Command},
		{"a", []Step{first, ready}, date.Command},
		{"a", []Step{first, ready, date}, echo.Command},
		{"a", []Step{first, ready, date, echo}, "lead saw it"},
		{"a", []Step{{Said: "a summary"}, {Prompt: "compacted"}}, date.Command},
		{"b", []Step{{Prompt: "fail"}}, "429 Too Many Requests"},
		{"b", []Step{{Prompt: "fail"}}, "429 Too Many Requests"},
		{"b", []Step{{Prompt: "fail"}, {Prompt: "cleared"}, date, echo}, "lead saw it"},
	} {
		if got := post(t, s, Request{Instance: "i1", Session: c.session, Steps: c.steps}); got != c.want {
			t.Errorf("%+v: got %q, want %q", c.steps, got, c.want)
		}
	}
	if got, want := s.Prompts("shop", "lead"), []string{"compacted", "fail", "cleared"}; !slices.Equal(got, want) {
		t.Errorf("prompts are %q, want %q", got, want)
	}
	if got, want := s.Commands("shop", "lead"), []Step{ready, date, echo, date, echo}; !slices.Equal(got, want) {
		t.Errorf("commands are %+v, want %+v", got, want)
	}
}

func post(t *testing.T, s *Server, r Request) string {
	response, err := http.Post(s.URL+FakePath, "application/json", strings.NewReader(encode(r)))
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()
	var reply Reply
	if response.StatusCode != http.StatusOK || json.NewDecoder(response.Body).Decode(&reply) != nil {
		return response.Status
	}
	if reply.Command != "" {
		return reply.Command
	}
	return reply.Text
}
