package supervisor

import (
	"time"

	"maestro/runtime/slp"
	"maestro/store"
)

// This file has the two ways in which a loop and its keeper write to the project store.

// commit writes what edit adds to a change.
func commit(team *store.Team, now func() time.Time, edit func(*slp.Change)) error {
	return team.Change(func(_ *store.Records, view *slp.Team) (*slp.Change, error) {
		change := view.Change(now())
		edit(change)
		return change, nil
	})
}

func (l *loop) changeTeam(edit func(*slp.Change)) error { return commit(l.team, l.env.Now, edit) }

// noteOnce writes the runtime's note, unless one with this request id is there already. note is given the team card.
func noteOnce(team *store.Team, now func() time.Time, request string, note func(c *slp.Change, card *slp.Item)) error {
	return team.Change(func(records *store.Records, view *slp.Team) (*slp.Change, error) {
		noted, err := records.WrittenBy(request)
		if err != nil || noted != 0 {
			return nil, err
		}
		card, err := records.Item(view, view.Card)
		if err != nil || card == nil {
			return nil, err
		}
		change := view.Change(now())
		note(change, card)
		return change, nil
	})
}
