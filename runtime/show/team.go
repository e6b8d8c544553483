package show

import (
	"maestro/runtime/api"
	"maestro/runtime/slp"
)

// This file prints the replies to team start and team stop, for which the command itself waits.

// Started prints the reply to team start.
func (p *Page) Started(result api.TeamResult) {
	if result.Resumed {
		p.Printf("%s was paused, and has resumed\n", result.Team.TeamID)
	} else if result.Repeated {
		p.Printf("%s was already running; whatever it had lost is open again\n", result.Team.TeamID)
	}
	p.Team(result.Team)
	p.warnings(result.Warnings)
	if result.Team.Branch != "" && !result.Repeated {
		p.Printf("\nYour checkout stays as it is, and its uncommitted changes are not on the branch.")
	}
	p.Printf("\nThe team card is %s.\n", p.ItemID(*result.Work))
	if !result.Team.Paused {
		p.Printf("The team works by itself now.\n")
	}
	p.Next(slp.HubRests + ", in maestro status and on maestro board")
}

func (p *Page) warnings(warnings []string) {
	for _, warning := range warnings {
		p.Printf("%s %s\n", p.Paint(Yellow, "warning:"), Indented(warning))
	}
}

// Stopped prints the reply to team stop.
func (p *Page) Stopped(result api.TeamResult) {
	if result.Repeated {
		p.Printf("%s had already stopped\n", result.Team.TeamID)
	}
	p.Team(result.Team)
	p.Next("maestro report " + result.Team.TeamID + " prints its record")
}

// Paused prints the reply to team stop --pause.
func (p *Page) Paused(result api.TeamResult) {
	team := result.Team
	p.Printf("%s is paused%s\n", team.TeamID, already(result.Guide))
	p.Team(team)
	p.Next(result.Next)
}
