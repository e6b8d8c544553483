package claude

import (
	"encoding/json"
	"strings"
	"testing"
	"time"

	"maestro/runtime/link"
)

var rawEvents = map[string]string{
	"turn":       `{"event":"turn.start"}`,
	"busy":       `{"event":"session.state","status":"busy"}`,
	"waiting":    `{"event":"session.state","status":"waiting"}`,
	"idle":       `{"event":"session.state","status":"idle"}`,
	"esc":        `{"event":"session.stop","isTurnRunning":true}`,
	"idle-esc":   `{"event":"session.stop"}`,
	"clear":      `{"event":"session.end"}`,
	"error":      `{"event":"turn.complete","reason":"error"}`,
	"answer":     `{"event":"turn.complete","reason":"answer"}`,
	"stop":       `{"event":"Stop"}`,
	"background": `{"event":"Stop","background":true}`,
	"429":        `{"event":"StopFailure","error":"rate_limit"}`,
	"401":        `{"event":"StopFailure","error":"authentication_failed"}`,
	"500":        `{"event":"StopFailure","error":"server_error"}`,
	"usage":      `{"event":"usage","usage":{"input_tokens":3,"cache_read_input_tokens":4,"model":"m"}}`,
	"limits": `{"event":"session.measure","rateLimits":[
		{"percentUsed":100,"resetsAt":"2030-01-01T05:00:00Z"},{"percentUsed":40,"resetsAt":"2030-01-07T00:00:00Z"}]}`,
}

func statusAfter(t *testing.T, names string) (status link.Status) {
	var memory json.RawMessage
	for name := range strings.FieldsSeq(names) {
		events, remember, err := Harness{}.Decode(json.RawMessage(rawEvents[name]), memory)
		if err != nil {
			t.Fatal(err)
		}
		memory = remember
		for _, event := range events {
			if err := status.Apply(event, time.Now()); err != nil {
				t.Fatal(err)
			}
		}
	}
	return status
}

func TestTheStateIsNamedInWhateverOrderTheHooksCome(t *testing.T) {
	for events, want := range map[string]link.Activity{
		"turn":                                link.Working,
		"turn waiting":                        link.Asking,
		"turn stop idle":                      link.Idle,
		"turn background idle":                link.Background,
		"turn idle background":                link.Background,
		"turn background idle turn stop idle": link.Idle,
		"401 turn error idle":                 link.LoggedOut,
		"background turn idle":                link.Background,
		"turn 429 error stop idle":            link.Limited,
		"turn error waiting 429":              link.Limited,
		"turn idle turn 429 stop idle":        link.Idle,
		"turn error idle 401":                 link.LoggedOut,
		"turn error idle 401 turn":            link.Working,
		"turn error idle 500":                 link.Idle,
		"turn esc idle":                       link.Stopped,
		"turn esc idle stop":                  link.Stopped,
		"turn esc idle clear":                 link.Idle,
		"turn esc idle turn idle":             link.Idle,
		"turn idle idle-esc":                  link.Idle,
	} {
		if got := statusAfter(t, events).State.Activity; got != want {
			t.Errorf("after %s: %s, want %s", events, got, want)
		}
	}
}

func TestAFailuresCauseGoesToTheTurnThatFailed(t *testing.T) {
	for events, want := range map[string]link.Activity{
		"429 turn answer idle turn error idle":                   link.Limited,
		"turn error 401 429 turn answer turn error idle":         link.Limited,
		"turn error 401 turn answer turn error idle":             link.Idle,
		"401 turn error turn answer turn error idle":             link.Idle,
		"turn error turn answer 429 turn answer turn error idle": link.Limited,
	} {
		if got := statusAfter(t, events).State.Activity; got != want {
			t.Errorf("after %s: %s, want %s", events, got, want)
		}
	}
}

func TestALimitLiftsWhenItsOwnWindowDoes(t *testing.T) {
	want := time.Date(2030, 1, 1, 5, 0, 0, 0, time.UTC)
	if got := statusAfter(t, "turn 429 error idle limits").State.Until; !got.Equal(want) {
		t.Errorf("got %v", got)
	}
}

func TestEachRequestIsCountedAtOnce(t *testing.T) {
	if got := statusAfter(t, "turn usage usage").Tokens[""]; got.Input != 6 || got.CacheRead != 8 {
		t.Errorf("got %+v", got)
	}
}

func FuzzDecode(f *testing.F) {
	for _, raw := range rawEvents {
		f.Add(raw, `{"status":"idle"}`)
	}
	f.Fuzz(func(t *testing.T, raw, memory string) {
		_, remember, err := Harness{}.Decode(json.RawMessage(raw), json.RawMessage(memory))
		if err == nil && json.Valid([]byte(memory)) && (!json.Valid(remember) || len(remember) > len(memory)*6+256) {
			t.Errorf("it would remember %q", remember)
		}
	})
}

func TestAnApprovalHoldsTheWholeRequest(t *testing.T) {
	for input, want := range map[string]link.Approval{
		`{"tool_name":"Bash","cwd":"/p","tool_input":{"command":"a &&\nb","dangerouslyDisableSandbox":true}}`: {
			Kind: link.Command, Subject: "/p", Request: "a &&\nb", Reason: "To run outside the sandbox. ",
		},
		`{"tool_name":"Write","tool_input":{"file_path":"/p/f","content":"x < y"}}`: {
			Kind: link.Edit, Subject: "/p/f", Request: "{\n  \"file_path\": \"/p/f\",\n  \"content\": \"x < y\"\n}",
		},
		`{"tool_name":"mcp__db__drop","tool_input":{"command":7}}`: {
			Kind: link.ToolCall, Subject: "mcp__db__drop", Request: "{\n  \"command\": 7\n}",
		},
	} {
		var hook hookInput
		if err := json.Unmarshal([]byte(input), &hook); err != nil {
			t.Fatal(err)
		}
		got := hook.approval()
		got.ID = ""
		if got != want {
			t.Errorf("got %+v, want %+v", got, want)
		}
	}
}
