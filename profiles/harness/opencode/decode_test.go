package opencode

import (
	"testing"

	"maestro/profiles/harness/script/scripttest"
	"maestro/runtime/link"
	"maestro/runtime/slp"
)

var decoder = scripttest.Decoder{Decode: Harness{}.Decode, Events: map[string]string{
	"turn":   `{"type":"session.execution.started","data":{"sessionID":"c1"}}`,
	"step":   `{"type":"session.step.started","data":{}}`,
	"end":    `{"type":"session.execution.succeeded","data":{}}`,
	"abort":  `{"type":"session.execution.interrupted","data":{"reason":"user"}}`,
	"nokey":  `{"type":"session.execution.failed","data":{"error":{"type":"provider.auth"}}}`,
	"429":    `{"type":"session.retry.scheduled","data":{"error":{"type":"provider.rate-limit","status":429}}}`,
	"child":  `{"type":"background","data":{"running":true}}`,
	"alone":  `{"type":"background","data":{"running":false}}`,
	"ask":    `{"type":"permission.asked","data":{"id":"p1","action":"shell","resources":["b"],"input":{"command":"a && b"},"directory":"/p"}}`,
	"answer": `{"type":"permission.replied","data":{"requestID":"p1"}}`,
	"form":   `{"type":"form.created","data":{"form":{"id":"f1"}}}`,
	"filled": `{"type":"form.replied","data":{"id":"f1"}}`,
	"usage":  `{"type":"session.usage.updated","data":{"sessionID":"c1","tokens":{"input":1,"output":2,"reasoning":5,"cache":{"read":3,"write":4}}}}`,
}}

func TestStates(t *testing.T) {
	decoder.CheckStates(t, map[string]link.Activity{
		"turn":                        link.Working,
		"turn end":                    link.Idle,
		"turn child end":              link.Background,
		"turn child end alone":        link.Idle,
		"turn abort":                  link.Stopped,
		"turn interrupt abort":        link.Idle,
		"turn nokey":                  link.LoggedOut,
		"turn nokey turn end":         link.LoggedOut,
		"turn 429":                    link.Limited,
		"turn 429 step":               link.Working,
		"turn ask form answer":        link.Asking,
		"turn ask form answer filled": link.Working,
		"turn ask interrupt abort":    link.Idle,
	})
}

func TestTokens(t *testing.T) {
	want := slp.Tokens{Input: 1, Output: 7, CacheRead: 3, CacheWrite: 4}
	if got := decoder.After(t, "turn usage usage").Tokens["c1"]; got != want {
		t.Errorf("got %+v, want %+v", got, want)
	}
}

func TestAnApprovalHoldsTheWholeCommand(t *testing.T) {
	want := link.Approval{ID: "p1", Kind: link.Command, Subject: "/p", Request: "a && b"}
	if got := decoder.After(t, "turn ask").Approvals; len(got) != 1 || got[0] != want {
		t.Errorf("got %+v", got)
	}
}

func FuzzDecode(f *testing.F) { decoder.Fuzz(f) }
