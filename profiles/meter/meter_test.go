package meter

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"maestro/profiles"
	"maestro/profiles/harness"
	"maestro/runtime/slp"
)

var transcriptPaths = map[string]string{
	"claude": "projects/-shop/%s.jsonl",
	"codex":  "sessions/2026/03/02/rollout-2026-03-02T09-00-00-%s.jsonl",
}

// usageLine has the fields of a real line. The reply took 10 fresh, 200 cached and 30 newly cached tokens.
func usageLine(harness, conversation, reply string, output int) string {
	if harness == "claude" {
		return fmt.Sprintf(`{"isSidechain":false,"message":{"id":%q,"type":"message","role":"assistant","model":"claude-opus-5-6","content":[{"type":"text","text":"ok"}],`+
			`"usage":{"input_tokens":10,"cache_creation_input_tokens":30,"cache_read_input_tokens":200,"output_tokens":%d,"iterations":[]}},"type":"assistant","sessionId":%q}`+"\n",
			reply, output, conversation)
	}
	return fmt.Sprintf(`{"ordinal":14,"type":"token_usage_record","payload":{"session_id":%q,"response_id":%q,"usage":{"input_tokens":240,"cached_input_tokens":200,`+
		`"cache_write_input_tokens":30,"output_tokens":%d,"reasoning_output_tokens":1},"thread_token_usage":{"input_tokens":9999}}}`+"\n", conversation, reply, output)
}

func write(t *testing.T, dir, name, text string) {
	t.Helper()
	if err := harness.WriteFile(filepath.Join(dir, name), []byte(text)); err != nil {
		t.Fatal(err)
	}
}

func TestMeter(t *testing.T) {
	subagents := map[string]string{"claude": "projects/-shop/a/subagents/agent-1.jsonl", "codex": "sessions/2026/04/01/rollout-2026-04-01T08-00-00-sub.jsonl"}
	for harness, path := range transcriptPaths {
		var meter Meter
		dir, written := t.TempDir(), map[string]string{}
		a, b := fmt.Sprintf(path, "a"), fmt.Sprintf(path, "b")
		line := func(conversation, reply string, output int) string {
			return usageLine(harness, conversation, reply, output)
		}
		// Each step appends to a file, and then a running meter and a fresh one must agree.
		step := func(name, file, more string, replies, output int64, conversations ...string) {
			t.Helper()
			written[file] += more
			write(t, dir, file, written[file])
			want := slp.Tokens{Input: 10 * replies, Output: output, CacheRead: 200 * replies, CacheWrite: 30 * replies}
			for _, m := range []*Meter{&meter, {}} {
				if got := m.Tokens(harness, dir, conversations); (got == nil) != (replies == 0) || got != nil && *got != want {
					t.Errorf("%s, %s: got %+v, want %+v", harness, name, got, want)
				}
			}
		}
		step("no transcript", "other", "", 0, 0, "a")
		step("no reply yet", a, "not JSON\n"+`{"type":"assistant","message":{"id":"e","model":"<synthetic>","usage":{}}}`+"\n", 0, 0, "a")
		step("first reply", a, line("a", "r1", 1), 1, 1, "a")
		step("the same reply, grown", a, line("a", "r1", 5)+line("a", "r1", 2), 1, 5, "a")
		step("half a line", a, line("a", "r2", 7)[:90], 1, 5, "a")
		step("its other half", a, line("a", "r2", 7)[90:], 2, 12, "a")
		step("usage in a tool's result", a, `{"type":"user","message":{"id":"x","usage":{"input_tokens":5}},"toolUseResult":{"type":"token_usage_record"}}`+"\n", 2, 12, "a")
		step("a subagent", subagents[harness], line("a", "r3", 1), 3, 13, "a")
		step("an earlier reply, written again", a, line("a", "r1", 1)+line("a", "r1", 5), 3, 13, "a")
		step("another's conversation", b, line("b", "r4", 1), 3, 13, "a")
		step("now the seat's, with a copied reply", b, line("a", "r1", 5), 4, 14, "a", "b", "a")
		step("ids that are patterns or paths", b, "", 0, 0, "*", "../-shop/a")
		step("one conversation again", b, "", 3, 13, "a")
		step("after an overlong line", a, strings.Repeat(" ", maxLine)+line("a", "r5", 1)+line("a", "r6", 1), 4, 14, "a")

		write(t, dir, a, line("a", "r1", 5)+line("a", "r7", 1))
		if got := meter.Tokens(harness, dir, []string{"a"}); got.Output != 15 {
			t.Errorf("%s, after a rewrite: got %+v", harness, got)
		}
	}
}

func TestAReplyGrowsAfterItsSubagentHasAnswered(t *testing.T) {
	tally := newTally()
	var own, subagent transcript
	tally.count(&own, harness.Reply{ID: "asks", Tokens: slp.Tokens{Output: 1}})
	for i := range 1000 {
		tally.count(&subagent, harness.Reply{ID: fmt.Sprint(i), Tokens: slp.Tokens{Output: 1}})
	}
	tally.count(&own, harness.Reply{ID: "asks", Tokens: slp.Tokens{Output: 50}})
	if tally.total.Output != 1050 {
		t.Errorf("counted %d tokens, want 1050", tally.total.Output)
	}
}

func FuzzUsage(f *testing.F) {
	for _, harness := range profiles.HarnessNames() {
		f.Add([]byte(usageLine(harness, "a", "r", -5)))
	}
	f.Fuzz(func(t *testing.T, line []byte) {
		for _, name := range profiles.HarnessNames() {
			tally := newTally()
			transcriber, ok := profiles.Named(name).(harness.Transcriber)
			if !ok {
				continue
			}
			var file, fork transcript
			tally.count(&file, transcriber.Usage(line))
			once := tally.total
			tally.count(&file, transcriber.Usage(line))
			tally.count(&fork, transcriber.Usage(line))
			if tally.total != once || min(once.Input, once.Output, once.CacheRead, once.CacheWrite) < 0 {
				t.Errorf("%s: %+v, then %+v", name, once, tally.total)
			}
		}
	})
}
