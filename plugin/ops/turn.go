package ops

import (
	"maestro/runtime/api"
	"maestro/runtime/slp"
)

// EndsTurn reports whether a seat's request, which has just succeeded, leaves its model nothing to say.
func EndsTurn(who Who, r api.Request) bool {
	handsOn := false
	switch r := r.(type) {
	case *api.ReturnRequest:
		handsOn = true
	case *api.NoteRequest:
		handsOn = r.Flag == slp.Blocked
	case *api.StatusRequest:
		handsOn = r.Ready != ""
	}
	return r.Head().EndTurn || handsOn && who.Team.View().Rests(who.Actor)
}
