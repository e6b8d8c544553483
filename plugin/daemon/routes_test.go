package daemon

import (
	"encoding/json"
	"reflect"
	"strings"
	"testing"

	"maestro/plugin/handlers"
	"maestro/runtime/api"
	"maestro/runtime/slp"
)

// 0.1.0 decodes every request into one struct before it checks whether to hand over. So a key
// that it knows must keep its type, in whichever request it stands.
func TestRequestsKeepTheTypesOfTheirKeys(t *testing.T) {
	known := map[string]reflect.Kind{"caller": reflect.Struct}
	for kind, keys := range map[reflect.Kind]string{
		reflect.String: "id op subject text to profile flag proof blocker risk reason work replaces scope ready seen",
		reflect.Bool:   "print worktree emergency all patient",
		reflect.Int:    "form generation",
	} {
		for key := range strings.FieldsSeq(keys) {
			known[key] = kind
		}
	}
	for _, route := range (&process{}).routeTable() {
		for _, field := range reflect.VisibleFields(reflect.TypeOf(route.newRequest()).Elem()) {
			key, _, _ := strings.Cut(field.Tag.Get("json"), ",")
			if want, ok := known[key]; ok && field.Type.Kind() != want {
				t.Errorf("%s: %q is a %s, and must stay a %s", route.op, key, field.Type.Kind(), want)
			}
		}
	}
}

func TestWhatAViewOfTheFirstReleaseSendsIsUnderstood(t *testing.T) {
	p := &process{}
	p.routes = p.routeTable()
	for message, want := range map[string]api.Request{
		`{"op":"watch","subject":"shop","generation":2,"seen":"ab"}`: &api.WatchRequest{
			Header: api.Header{Op: api.OpWatch}, Wait: api.Wait{Team: "shop", Generation: 2, Seen: "ab"},
		},
		`{"op":"look","subject":"shop","generation":2,"caller":{"socket":"s"}}`: &api.LookRequest{
			Header: api.Header{Op: api.OpLook, Caller: api.Caller{Socket: "s"}}, Team: "shop",
		},
		`{"op":"peek","subject":"shop:w1","form":1,"print":true}`: &api.PeekRequest{
			Header: api.Header{Op: api.OpPeek, Form: api.AsText, Print: true}, Item: "shop:w1",
		},
	} {
		route, err := p.findRoute([]byte(message))
		if err != nil {
			t.Fatal(err)
		}
		got := route.newRequest()
		err = json.Unmarshal([]byte(message), got)
		if err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%s is read as %+v, %v", message, got, err)
		}
	}
}

func TestWhatASandboxMayAskWithoutProof(t *testing.T) {
	p := &process{Handlers: handlers.Handlers{Room: "/room"}}
	allowed := func(folder string) string {
		var names []string
		for _, route := range p.routeTable() {
			if route.callers != anyone {
				continue
			}
			_, err := p.admit(route, folder, api.Caller{})
			if !slp.Is(err, slp.RoleForbidden) {
				names = append(names, string(route.op))
			}
		}
		return strings.Join(names, ", ")
	}
	if got := allowed("/room/.maestro/run/shop-g1/lead/channel"); got != "await stop, health" {
		t.Errorf("a seat's folder takes: %s", got)
	}
	if got := allowed(p.Room.Channel()); strings.Contains(got, "launch") || strings.Contains(got, "quit") || !strings.Contains(got, "report") {
		t.Errorf("the Hub room's folder takes: %s", got)
	}
}
