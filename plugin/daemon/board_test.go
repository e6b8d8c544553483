package daemon

import (
	"testing"

	"maestro/plugin/handlers"
	"maestro/runtime/api"
	"maestro/runtime/slp"
)

func TestNoSandboxReachesAnApproval(t *testing.T) {
	p := &process{Handlers: handlers.Handlers{Room: "/hub"}}
	p.routes = p.routeTable()
	route, err := p.findRoute([]byte(`{"op":"approve"}`))
	if err != nil {
		t.Fatal(err)
	}
	for _, folder := range []string{p.Room.Channel(), p.Room.SeatChannel(&slp.Generation{ID: "shop"}, slp.Lead)} {
		if _, err := p.admit(route, folder, api.Caller{Cwd: "/hub"}); !slp.Is(err, slp.RoleForbidden) {
			t.Errorf("through %s: %v", folder, err)
		}
	}
}
