package handlers

import (
	"context"
	"strings"

	"maestro/plugin/ops"
	"maestro/runtime/api"
	"maestro/runtime/slp"
	"maestro/store"
)

// Talk types one seat's words to another, along an edge of the team. Nothing is stored.
func (h *Handlers) Talk(ctx context.Context, c Call, r *api.TalkRequest) (to slp.Actor, err error) {
	team, to, err := h.edge(c.Who, r.To)
	if err != nil {
		return to, err
	}
	return to, h.Supervisor.Talk(ctx, team, r.ID, c.Who.Actor, to, r.Text)
}

// edge finds whom a name means to the caller: one of a team's seats, or its Hub.
func (h *Handlers) edge(who ops.Who, name string) (*store.Team, slp.Actor, error) {
	forbidden := func(message string) (*store.Team, slp.Actor, error) {
		return nil, "", slp.Errorf(slp.RoleForbidden, "%s", message).Hintf("maestro status")
	}
	for _, team := range h.Hub.Running() {
		seat := team.View().Teammate(name)
		own := team == who.Team
		switch {
		case own && (strings.EqualFold(name, "supervisor") || strings.EqualFold(name, string(slp.Hub))):
			if who.Actor != slp.Supervisor {
				return forbidden("only the Team Supervisor talks with the Hub; to reach that seat, use the name team-supervisor")
			}
			return team, slp.Hub, nil
		case seat == nil, !own && strings.EqualFold(name, string(seat.Name)):
			// A short name such as lead means only a seat of the caller's own team.
		case own && seat.Name == who.Actor:
			return forbidden("that is your own name")
		case own, who.Actor == slp.Hub && seat.Name == slp.Supervisor:
			return team, seat.Name, nil
		case who.Actor == slp.Hub:
			return forbidden("the Hub reaches a team only through its Team Supervisor, " + team.View().Seat(slp.Supervisor).AgentName)
		}
	}
	return nil, "", slp.Errorf(slp.NotFound, "no teammate is named %q", slp.Shorten(name, 60)).Hintf("maestro status")
}
