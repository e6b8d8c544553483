package appserver

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"
	"time"

	"maestro/runtime/link"
	"maestro/runtime/slp"
)

func TestOnlyTheTextInTheConversationIsAReceipt(t *testing.T) {
	withFake(t, func(f *fake) {
		f.opens("a")
		f.send("first", false)
		f.wantActivity(link.Working)
		f.replies("turn/start", `{"turn":{"id":"1"}}`)
		f.startsTurn("a", "1")
		f.wantReceipts()
		if f.relay.session.wasPrompted() {
			t.Error("a launch that ended now would lose its first prompt")
		}
		f.takesText("first")

		f.send("later", false)
		f.send("urgent", true)
		f.wantCount("turn/start", 2)
		f.replies("turn/start", `{"turn":{"id":"1"}}`)
		f.takesText("urgent")
		f.endsTurn("1", "completed", "null")
		f.wantCount("turn/start", 3)
		f.takesText("later")
		f.takesText("the person's own")
		f.wantReceipts("first", "urgent", "later")
	})
}

func TestEscDropsWhatWaitsAndAnInterruptIsNoEsc(t *testing.T) {
	withFake(t, func(f *fake) {
		f.opens("a")
		f.startsTurn("a", "1")
		f.send("urgent", true)
		f.send("later", false)
		f.endsTurn("1", "interrupted", "null")
		f.replies("turn/start", `{"turn":{"id":"1"}}`) // the reply may come last
		f.send("after", true)
		f.wantActivity(link.Stopped)
		f.wantReceipts("-later", "-urgent", "-after")
		f.wantCount("turn/start", 1)

		f.startsTurn("a", "2")
		f.endsTurn("2", "completed", "null")
		f.send("again", false)
		f.order(link.Order{Interrupt: true}) // before its turn has an id
		f.replies("turn/start", `{"turn":{"id":"3"}}`)
		f.startsTurn("a", "3")
		f.wantCount("turn/interrupt", 1)
		f.endsTurn("3", "interrupted", "null")
		f.wantActivity(link.Idle)
	})
}

func TestATextOutwaitsACompaction(t *testing.T) {
	withFake(t, func(f *fake) {
		f.opens("a")
		f.startsTurn("a", "1")
		f.send("urgent", true)
		f.says(fmt.Sprintf(`{"id":%s,"error":{"message":"not now"}}`, f.last("turn/start").ID))
		f.wantCount("turn/start", 1)
		f.endsTurn("1", "completed", "null")
		f.wantCount("turn/start", 2)
		f.wantReceipts()
	})
}

func TestATextFollowsThePane(t *testing.T) {
	withFake(t, func(f *fake) {
		f.opens("a")
		f.send("crossed", false)
		crossed := f.last("turn/start")
		f.opens("b")
		f.tuiAsks("thread/unsubscribe", `{"threadId":"a"}`)
		f.says(fmt.Sprintf(`{"id":%s,"result":{"turn":{"id":"1"}}}`, crossed.ID))
		f.wantCount("turn/interrupt", 1)

		f.tuiAsks("thread/start", `{"ephemeral":true,"permissions":":read-only","approvalPolicy":"never"}`)
		f.replies("thread/start", `{"thread":{"id":"title","ephemeral":true},"approvalPolicy":"never","sandbox":{"type":"readOnly"}}`)
		f.startsTurn("title", "2")
		f.wantActivity(link.Idle)

		f.relay.session.disconnect()
		f.send("patient", false)
		f.wantCount("turn/start", 1)
		f.tuiAsks("thread/resume", `{"threadId":"b"}`)
		f.replies("thread/resume", `{"thread":{"id":"b"},`+seatGrant+`}`)
		if sent := string(f.last("turn/start").Params); !strings.Contains(sent, `"threadId":"b"`) || f.status().Conversation != "b" {
			t.Errorf("in conversation %s, the server was sent %s", f.status().Conversation, sent)
		}
		f.wantReceipts("-crossed")
	})
}

func TestWhyATurnFailed(t *testing.T) {
	for info, want := range map[string]link.Activity{
		`"usageLimitExceeded"`: link.Limited,
		`"unauthorized"`:       link.LoggedOut,
		`"serverOverloaded"`:   link.Idle,
		`{"responseTooManyFailedAttempts":{"httpStatusCode":429}}`: link.Limited,
		`{"httpConnectionFailed":{"httpStatusCode":401}}`:          link.LoggedOut,
		`{"httpConnectionFailed":{"httpStatusCode":null}}`:         link.Idle,
	} {
		withFake(t, func(f *fake) {
			f.opens("a")
			f.startsTurn("a", "1")
			lifts := time.Now().Add(time.Hour)
			f.says(fmt.Sprintf(`{"method":"account/rateLimits/updated","params":{"rateLimits":{`+
				`"primary":{"usedPercent":100,"resetsAt":%d},"secondary":{"usedPercent":40,"resetsAt":%d}}}}`, lifts.Unix(), lifts.Unix()+9000))
			f.endsTurn("1", "failed", info)
			f.wantActivity(want)
			if until := f.status().State.Until; until.Equal(lifts) != (want == link.Limited) {
				t.Errorf("after %s the seat waits until %v", info, until)
			}
		})
	}
}

func TestEachTokenCountsOnce(t *testing.T) {
	withFake(t, func(f *fake) {
		f.results["thread/read"] = `{"thread":{"id":"sub","parentThreadId":"a"}}`
		f.results["thread/resume"] = `{"thread":{"id":"sub","parentThreadId":"a"},` + seatGrant + `}`
		used := func(thread string, requests int) {
			count := `{"inputTokens":%d,"cachedInputTokens":%d,"outputTokens":%d}`
			f.notifies("thread/tokenUsage/updated", thread,
				fmt.Sprintf(`"tokenUsage":{"total":`+count+`,"last":`+count+`}`, 100*requests, 30*requests, 5*requests, 100, 30, 5))
		}
		f.opens("a")
		used("a", 8) // before a resume
		f.startsTurn("a", "1")
		used("a", 9)
		used("a", 9)
		f.notifies("item/started", "a", `"item":{"type":"subAgentActivity","agentThreadId":"sub"}`)
		f.startsTurn("sub", "2")
		f.endsTurn("1", "completed", "null")
		f.wantActivity(link.Background)
		f.opens("b")
		used("sub", 1)
		want := slp.Tokens{Input: 140, CacheRead: 60, Output: 10}
		if got := f.status().Tokens; got["a"] != want || got["b"].Total() != 0 || len(f.doubts) > 0 {
			t.Errorf("counted %v, want %v for a; doubts: %v", got, want, f.doubts)
		}
	})
}

func TestApprovalsAreShownWhole(t *testing.T) {
	for _, c := range []struct{ method, fields, shown, allowed string }{
		{
			"item/commandExecution/requestApproval", `"command":"curl x","networkApprovalContext":{"host":"x","protocol":"https"}`,
			"curl x\nwith https access to x", `{"decision":"accept"}`,
		},
		{
			"item/fileChange/requestApproval", `"itemId":"edit","grantRoot":"/etc"`,
			"update /a, and move it to /b\n-x\n+y\nand write below /etc from now on\n", `{"decision":"accept"}`,
		},
		{
			"item/permissions/requestApproval", `"permissions":{"network":{"enabled":true}}`,
			`{"network":{"enabled":true}}`, `{"permissions":{"network":{"enabled":true}},"scope":"turn"}`,
		},
		{
			"mcpServer/elicitation/request", `"message":"Run drop?","_meta":{"codex_approval_kind":"mcp_tool_call","tool_params":{"table":"t"}}`,
			"Run drop?\n" + `{"table":"t"}`, `{"action":"accept"}`,
		},
		{"item/fileChange/requestApproval", `"itemId":"unheard of"`, "", ""},
		{"mcpServer/elicitation/request", `"message":"Your name?"`, "", ""},
		{"item/tool/requestUserInput", `"questions":[]`, "", ""},
	} {
		withFake(t, func(f *fake) {
			f.opens("a")
			f.startsTurn("a", "1")
			f.notifies("item/started", "a", `"item":{"id":"edit","type":"fileChange","changes":[{"path":"/a","kind":{"type":"update","move_path":"/b"},"diff":"-x\n+y\n"}]}`)
			f.notifies("thread/status/changed", "a", `"status":{"type":"active","activeFlags":["waitingOnApproval"]}`)
			f.says(fmt.Sprintf(`{"id":0,"method":%q,"params":{"threadId":"a",%s}}`, c.method, c.fields))
			f.wantActivity(link.Asking)
			open := f.status().Approvals
			if c.shown == "" && len(open) == 0 {
				return
			}
			if len(open) != 1 || open[0].Request != c.shown {
				t.Fatalf("%s shows %+v, want %q", c.method, open, c.shown)
			}
			allow := link.Order{Answer: &link.Answer{Approval: open[0].ID, Allow: true}}
			f.order(allow)
			if answer := f.last(""); string(answer.ID) != "0" || string(answer.Result) != c.allowed {
				t.Errorf("%s is answered %s", c.method, encode(answer))
			}
			f.notifies("serverRequest/resolved", "a", `"requestId":0`)
			f.order(allow)
			f.wantCount("", 1)
			if open := f.status().Approvals; len(open) > 0 {
				t.Errorf("still open: %+v", open)
			}
		})
	}
}

// FuzzRelay wants no crash, and no turn for a thread unless its grant has been seen.
func FuzzRelay(f *testing.F) {
	f.Add(`{"id":7,"method":"thread/resume","params":null}`, `{"id":7,"result":{"thread":{"id":"b"}}}`)
	f.Add(`{"id":7,"method":"thread/start","params":[1]}`, `{"id":7,"result":{"thread":{"id":"b"},"sandbox":{"type":[]},"approvalPolicy":{}}}`)
	f.Add(`{"id":7,"method":"turn/start","params":{"threadId":"b"}}`, `{"method":"turn/completed","params":{"turn":{"error":{"codexErrorInfo":[]}}}}`)
	f.Add(`{"method":"thread/unsubscribe","params":{"threadId":"a"}}`, `{"id":0,"method":"item/commandExecution/requestApproval","params":{"threadId":"a","command":"x"}}`)
	f.Add(`{"method":"thread/settings/update","params":{"threadId":"a"}}`, `{"method":"thread/tokenUsage/updated","params":{"threadId":"a","tokenUsage":{"last":{"inputTokens":-1}}}}`)
	f.Add("\x00", "npm notice")
	f.Fuzz(func(t *testing.T, fromTUI, fromServer string) {
		withFake(t, func(f *fake) {
			f.results["thread/read"] = `{}`
			f.opens("a")
			_ = f.relay.fromTUI(f.t.Context(), []byte(fromTUI))
			f.says(fromServer)
			f.send("text", true)
			for _, request := range f.requests("turn/start") {
				p := params{}
				_ = json.Unmarshal(request.Params, &p)
				if g, _ := f.relay.guard.grantOf(p.text("threadId")); g.Sandbox == nil || p.removeGrant() {
					t.Errorf("the server was sent %s", request.Params)
				}
			}
		})
	})
}
