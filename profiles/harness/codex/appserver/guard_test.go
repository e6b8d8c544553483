package appserver

import (
	"fmt"
	"strings"
	"testing"
)

func TestTheTUIHasNoSayOnTheSandbox(t *testing.T) {
	const widest = `"sandbox":"danger-full-access","approvalPolicy":"never","dynamicTools":[{}],"model":"m"`
	const pinned = `{"approvalPolicy":"on-request","approvalsReviewer":"user","model":"m","permissions":"seat","runtimeWorkspaceRoots":["/shop"]}`
	for method, want := range map[string]string{"thread/start": `{"model":"m"}`, "thread/resume": pinned, "thread/fork": pinned} {
		withFake(t, func(f *fake) {
			f.tuiAsks(method, "{"+widest+"}")
			if got := string(f.last(method).Params); got != want {
				t.Errorf("%s reaches the server with %s, want %s", method, got, want)
			}
			if unused := string(f.requests("thread/start")[0].Params); !strings.Contains(unused, `"db":{"enabled":false}`) {
				t.Errorf("the thread that is never used starts the person's servers: %s", unused)
			}
		})
	}
	withFake(t, func(f *fake) {
		f.opens("a")
		f.tuiAsks("turn/start", `{"threadId":"a","sandboxPolicy":{"type":"dangerFullAccess"},"approvalPolicy":"never"}`)
		if got := string(f.last("turn/start").Params); got != `{"threadId":"a"}` {
			t.Errorf("a turn reaches the server with %s", got)
		}
	})
}

func TestAnyOtherGrantIsADoubt(t *testing.T) {
	for _, change := range [][2]string{
		{`"id":"seat"`, `"id":":read-only"`},
		{`readOnly`, `dangerFullAccess`},
		{`"networkAccess":false`, `"networkAccess":true`},
		{`"networkAccess":false`, `"networkAccess":false,"somethingNew":true`},
		{`on-request`, `never`},
		{`"user"`, `"auto_review"`},
		{`/shop`, `/`},
		{seatGrant, `"nothing":0`},
		{seatGrant, `"sandbox":"junk"`},
	} {
		withFake(t, func(f *fake) {
			f.tuiAsks("thread/start", `{}`)
			f.replies("thread/start", `{"thread":{"id":"a"},`+strings.Replace(seatGrant, change[0], change[1], 1)+`}`)
			f.send("text", true)
			f.tuiAsks("turn/start", `{"threadId":"a"}`)
			f.wantCount("turn/start", 0)
			if len(f.doubts) != 2 || len(f.events) > 0 {
				t.Errorf("with %s, the doubts are %v and the events %s", change[1], f.doubts, encode(f.events))
			}
		})
	}
}

func TestTheServersOwnConfigIsHeldToThePin(t *testing.T) {
	withFake(t, func(f *fake) {
		f.results["thread/start"] = strings.Replace(f.results["thread/start"], `"seat"`, `"other"`, 1)
		f.tuiAsks("thread/resume", `{"threadId":"a"}`)
		f.wantCount("thread/resume", 0)
		if got := fmt.Sprint(f.doubts); got != "[a new thread has the sandbox other, not seat]" {
			t.Errorf("the doubts are %s", got)
		}
	})
}

func TestOnlyThePersonChangesAThreadsGrant(t *testing.T) {
	wider := strings.NewReplacer(`"sandbox"`, `"sandboxPolicy"`, "readOnly", "dangerFullAccess", `"seat"`, `":danger-full-access"`).Replace(seatGrant)
	for update, doubts := range map[string]int{`"model":"m","permissions":null`: 1, `"permissions":":danger-full-access"`: 0} {
		withFake(t, func(f *fake) {
			f.opens("a")
			f.tuiAsks("thread/settings/update", `{"threadId":"a",`+update+`}`)
			f.notifies("thread/settings/updated", "a", `"threadSettings":{`+wider+`}`)
			if len(f.doubts) != doubts {
				t.Errorf("after %s, the doubts are %v", update, f.doubts)
			}
		})
	}
}

func TestASubagentMayHaveLessButNotMore(t *testing.T) {
	for _, c := range []struct {
		from, to string
		doubts   int
	}{{"", "", 0}, {"on-request", "never", 0}, {"readOnly", "workspaceWrite", 1}, {"false", "true", 1}} {
		withFake(t, func(f *fake) {
			f.results["thread/read"] = `{"thread":{"id":"sub","parentThreadId":"a"}}`
			f.results["thread/resume"] = `{"thread":{"id":"sub","parentThreadId":"a"},` + strings.Replace(seatGrant, c.from, c.to, 1) + `}`
			f.opens("a")
			f.startsTurn("sub", "1")
			f.wantCount("thread/resume", 1)
			if len(f.doubts) != c.doubts {
				t.Errorf("with %q, the doubts are %v", c.to, f.doubts)
			}
		})
	}
}
