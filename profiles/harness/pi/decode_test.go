package pi

import (
	"testing"

	"maestro/profiles/harness/script/scripttest"
	"maestro/runtime/link"
	"maestro/runtime/slp"
)

var decoder = scripttest.Decoder{Decode: Harness{}.Decode, Events: map[string]string{
	"turn":      `{"type":"turn_start"}`,
	"end":       `{"type":"agent_settled","data":{"aborted":false}}`,
	"abort":     `{"type":"agent_settled","data":{"aborted":true}}`,
	"ask":       `{"type":"ui_prompt_start"}`,
	"answer":    `{"type":"ui_prompt_end"}`,
	"compact":   `{"type":"session_before_compact"}`,
	"compacted": `{"type":"session_compact"}`,
	"401":       `{"type":"failure","data":{"status":401}}`,
	"429":       `{"type":"failure","data":{"status":429}}`,
	"500":       `{"type":"failure","data":{"status":500}}`,
	"usage":     `{"type":"usage","data":{"input":1,"output":2,"cacheRead":3,"cacheWrite":4,"cost":{"total":0.1}}}`,
}}

func TestStates(t *testing.T) {
	decoder.CheckStates(t, map[string]link.Activity{
		"turn":                            link.Working,
		"turn end":                        link.Idle,
		"turn abort":                      link.Stopped,
		"turn interrupt abort":            link.Idle,
		"interrupt turn abort":            link.Stopped,
		"turn interrupt abort turn abort": link.Stopped,
		"turn ask":                        link.Asking,
		"turn ask answer":                 link.Working,
		"compact":                         link.Working,
		"compact compacted":               link.Idle,
		"turn 401 end":                    link.LoggedOut,
		"turn 429":                        link.Limited,
		"turn 429 turn end":               link.Idle,
		"turn 500 end":                    link.Idle,
	})
}

func TestTokens(t *testing.T) {
	want := slp.Tokens{Input: 2, Output: 4, CacheRead: 6, CacheWrite: 8}
	if got := decoder.After(t, "turn usage usage").Tokens["c1"]; got != want {
		t.Errorf("got %+v, want %+v", got, want)
	}
}

func FuzzDecode(f *testing.F) { decoder.Fuzz(f) }
