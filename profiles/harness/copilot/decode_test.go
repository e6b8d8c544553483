package copilot

import (
	"testing"

	"maestro/profiles/harness/script/scripttest"
	"maestro/runtime/link"
	"maestro/runtime/slp"
)

var decoder = scripttest.Decoder{Decode: Harness{}.Decode, Events: map[string]string{
	"turn":      `{"type":"assistant.turn_start","data":{}}`,
	"end":       `{"type":"assistant.idle","data":{}}`,
	"abort":     `{"type":"assistant.idle","data":{"aborted":true}}`,
	"idle":      `{"type":"session.idle","data":{}}`,
	"401":       `{"type":"session.error","data":{"errorType":"authentication"}}`,
	"429":       `{"type":"model.call_failure","data":{"statusCode":429}}`,
	"ask":       `{"type":"dialog.requested","data":{"requestId":"p1","permissionRequest":{"kind":"shell","fullCommandText":"a && b"}}}`,
	"answer":    `{"type":"dialog.completed","data":{"requestId":"p1"}}`,
	"compact":   `{"type":"session.compaction_start","data":{}}`,
	"compacted": `{"type":"session.compaction_complete","data":{"compactionTokensUsed":{"inputTokens":10}}}`,
	"usage":     `{"type":"assistant.usage","data":{"inputTokens":8,"outputTokens":2,"cacheReadTokens":3,"cacheWriteTokens":4}}`,
}}

func TestStates(t *testing.T) {
	decoder.CheckStates(t, map[string]link.Activity{
		"turn":                          link.Working,
		"turn end":                      link.Background,
		"turn end idle":                 link.Idle,
		"turn abort idle":               link.Stopped,
		"turn interrupt abort idle":     link.Idle,
		"turn end interrupt abort idle": link.Idle,
		"turn end interrupt turn abort": link.Stopped,
		"turn 401 end idle":             link.LoggedOut,
		"turn 429":                      link.Limited,
		"turn 429 usage":                link.Working,
		"turn ask":                      link.Asking,
		"turn ask answer":               link.Working,
		"compact":                       link.Working,
		"compact compacted":             link.Idle,
	})
}

func TestTokens(t *testing.T) {
	want := slp.Tokens{Input: 11, Output: 2, CacheRead: 3, CacheWrite: 4}
	if got := decoder.After(t, "turn usage compact compacted").Tokens["c1"]; got != want {
		t.Errorf("got %+v, want %+v", got, want)
	}
}

func TestACommandIsShownAsOneWhateverCopilotAsksAbout(t *testing.T) {
	for _, kind := range []string{"shell", "url"} {
		asked := data{Permission: []byte(`{"kind":"` + kind + `","fullCommandText":"curl http://localhost/cart"}`)}
		if got := asked.approval(); got.Kind != link.Command || got.Request != "curl http://localhost/cart" {
			t.Errorf("%s: got %+v", kind, got)
		}
	}
	fetch := `{"kind":"url","url":"http://localhost/cart"}`
	if got := (data{Permission: []byte(fetch)}).approval(); got.Kind != link.ToolCall || got.Request != fetch {
		t.Errorf("a tool's fetch: got %+v", got)
	}
}

func FuzzDecode(f *testing.F) { decoder.Fuzz(f) }
