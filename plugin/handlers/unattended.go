package handlers

import (
	"maestro/plugin/supervisor"
	"maestro/profiles"
	"maestro/runtime/attention"
	"maestro/runtime/slp"
)

// Only a link can refuse an approval, so an unattended start fails for a typed seat that could ask.

const neverAsks = "give its profile a permission that never asks"

// checkProfileRefusable fails the start before anything is opened, if a profile's seat is sure to be typed to.
func checkProfileRefusable(profile profiles.Profile, dirs profiles.Dirs, project string) error {
	whyTyped := profiles.WhyTyped(profile, dirs, project)
	if whyTyped == "" || !profiles.MayAsk(profile) {
		return nil
	}
	return slp.Errorf(slp.SeatNotReady, "--unattended cannot refuse the approvals of a seat with the profile %s, which is typed to: %s", profile.Name, whyTyped).
		Hintf("mend that, or %s, or start without --unattended", neverAsks)
}

// checkRefusable fails it for a seat that has turned out to be typed to.
func checkRefusable(team *slp.Team, seat *slp.Seat, seen attention.Observation) error {
	if !team.Unattended || seen.WhyTyped == "" || !supervisor.MayAsk(team.Generation, seat.Profile) {
		return nil
	}
	return slp.Errorf(slp.SeatNotReady, "--unattended cannot refuse the approvals of %s in %s, which is typed to: %s", seat.Name, team.Name(), seen.WhyTyped).
		Hintf("the team runs; to have its approvals wait for you: %s; for a later start, %s", team.AttendCommand(), neverAsks)
}
