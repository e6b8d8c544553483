package handlers

import (
	"testing"

	"maestro/runtime/api"
	"maestro/runtime/slp"
)

func TestATeamsSpendingIsNoOlderThanItsSeats(t *testing.T) {
	view := api.TeamView{State: api.Running, Spent: 100, Roles: []api.RoleView{{Name: slp.Supervisor}, {Name: slp.Lead}, {Name: "peer-api"}}}
	addTokens(&view, map[slp.Actor]*slp.Tokens{slp.Supervisor: {Input: 100}, slp.Lead: {CacheRead: 500}})
	if view.Spent != 150 {
		t.Errorf("spent %d, want 150", view.Spent)
	}
}
