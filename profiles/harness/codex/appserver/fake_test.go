package appserver

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"

	"maestro/runtime/link"
)

// The seat's own grant, as a server reports it.
const seatGrant = `"cwd":"/shop","runtimeWorkspaceRoots":["/shop"],"approvalPolicy":"on-request","approvalsReviewer":"user",` +
	`"sandbox":{"type":"readOnly","networkAccess":false},"activePermissionProfile":{"id":"seat","extends":":read-only"}`

// A fake is an app-server behind a relay. It answers the guard's questions by itself, and the
// test plays the rest. It runs in a synctest bubble, so each step has settled when it returns.
type fake struct {
	t     *testing.T
	relay *relay
	// results are the replies that it gives unasked, by method.
	results map[string]string

	mutex    sync.Mutex
	received []message
	events   []link.Event
	doubts   []error
}

func withFake(t *testing.T, test func(f *fake)) {
	synctest.Test(t, func(t *testing.T) {
		f := &fake{t: t, results: map[string]string{
			"config/read":  `{"config":{"mcp_servers":{"db":{"command":"db"}}}}`,
			"thread/start": `{"thread":{"id":"unused","ephemeral":true},` + seatGrant + `}`,
		}}
		server := newClient()
		s := newSession(f.post, "1.2.3", true)
		s.connect(server)
		f.relay = newRelay(server, newGuard(Pin{Permissions: "seat"}, "/shop"), s, f.doubt, func(string) {})
		ctx, cancel := context.WithCancel(t.Context())
		defer cancel()
		go server.writeTo(ctx, f.receive)
		test(f)
	})
}

func (f *fake) post(events ...link.Event) {
	f.mutex.Lock()
	defer f.mutex.Unlock()
	f.events = append(f.events, events...)
}

func (f *fake) doubt(err error) {
	f.mutex.Lock()
	defer f.mutex.Unlock()
	if err != nil {
		f.doubts = append(f.doubts, err)
	}
}

func (f *fake) receive(data []byte) error {
	m, err := parseMessage(data)
	f.mutex.Lock()
	f.received = append(f.received, m)
	f.mutex.Unlock()
	if result := f.results[m.Method]; result != "" && strings.Contains(string(m.ID), "maestro") {
		_, err = f.relay.fromServer(f.t.Context(), encode(message{ID: m.ID, Result: json.RawMessage(result)}))
	}
	return err
}

func (f *fake) tuiAsks(method, params string) {
	f.doubt(f.relay.fromTUI(f.t.Context(), fmt.Appendf(nil, `{"id":7,"method":%q,"params":%s}`, method, params)))
	synctest.Wait()
}

func (f *fake) says(line string) {
	_, err := f.relay.fromServer(f.t.Context(), []byte(line))
	f.doubt(err)
	synctest.Wait()
}

func (f *fake) notifies(method, thread, fields string) {
	f.says(fmt.Sprintf(`{"method":%q,"params":{"threadId":%q,%s}}`, method, thread, fields))
}

// replies answers the latest request with this method.
func (f *fake) replies(method, result string) {
	f.says(fmt.Sprintf(`{"id":%s,"result":%s}`, f.last(method).ID, result))
}

func (f *fake) opens(thread string) {
	f.tuiAsks("thread/start", `{}`)
	f.replies("thread/start", `{"thread":{"id":"`+thread+`"},`+seatGrant+`}`)
}

func (f *fake) startsTurn(thread, turn string) {
	f.notifies("turn/started", thread, `"turn":{"id":"`+turn+`"}`)
}

func (f *fake) endsTurn(turn, status, errorInfo string) {
	f.notifies("turn/completed", "a", fmt.Sprintf(`"turn":{"id":%q,"status":%q,"error":{"codexErrorInfo":%s}}`, turn, status, errorInfo))
}

func (f *fake) takesText(attempt string) {
	f.notifies("item/completed", "a", `"item":{"type":"userMessage","clientId":"`+attempt+`"}`)
}

func (f *fake) order(order link.Order) {
	f.relay.session.obey(order)
	synctest.Wait()
}

func (f *fake) send(attempt string, midTurn bool) {
	f.order(link.Order{Send: &link.Send{Attempt: attempt, Text: "text of " + attempt, MidTurn: midTurn}})
}

// requests returns what has been received with this method. An answer has none.
func (f *fake) requests(method string) []message {
	return slices.DeleteFunc(slices.Clone(f.received), func(m message) bool { return m.Method != method })
}

func (f *fake) last(method string) message {
	f.t.Helper()
	requests := f.requests(method)
	if len(requests) == 0 {
		f.t.Fatalf("the server was sent no %q", method)
	}
	return requests[len(requests)-1]
}

// status is what the plugin process would make of the events.
func (f *fake) status() (status link.Status) {
	f.t.Helper()
	for _, event := range f.events {
		if err := status.Apply(event, status.Since); err != nil {
			f.t.Fatalf("%s: %v", encode(event), err)
		}
	}
	return status
}

func (f *fake) wantActivity(want link.Activity) {
	f.t.Helper()
	if got := f.status().State.Activity; got != want {
		f.t.Errorf("the seat is %s, want %s", got, want)
	}
}

// wantReceipts takes each as its attempt, with a "-" in front if it was dropped.
func (f *fake) wantReceipts(want ...string) {
	f.t.Helper()
	var got []string
	for _, event := range f.events {
		switch {
		case event.Receipt == nil:
		case event.Receipt.Dropped != "":
			got = append(got, "-"+event.Receipt.Attempt)
		default:
			got = append(got, event.Receipt.Attempt)
		}
	}
	if !slices.Equal(got, want) {
		f.t.Errorf("the receipts are %q, want %q", got, want)
	}
}

func (f *fake) wantCount(method string, want int) {
	f.t.Helper()
	if got := len(f.requests(method)); got != want {
		f.t.Errorf("the server was sent %d of %q, want %d", got, method, want)
	}
}
