package supervisor

import (
	"slices"
	"time"

	"maestro/plugin/notify"
	"maestro/profiles"
	"maestro/runtime/attention"
	"maestro/runtime/slp"
)

// This file is how a loop reaches the human, and their machine.

// An Awake keeps the machine from sleeping while any team wants that.
type Awake interface {
	Set(team string, wanted bool)
}

// showInHerdr updates the sidebar, and raises Herdr's notifications. The store notes what has
// been announced, so that a restart repeats nothing.
func (l *loop) showInHerdr(needs []slp.Need) error {
	view := l.team.View()
	state := notify.State{
		Team:       view,
		Needs:      needs,
		Server:     l.keeper.layout.Server,
		Missing:    l.keeper.missing(),
		LabelInUse: l.keeper.layout.workspaceMarksPane(view.Generation),
		Now:        l.env.Now(),
	}
	l.notifier.Show(state)
	announcedNeeds := l.notifier.AnnounceNeeds(state)
	announced := view.Announced
	if view.Outcome().Finished() && announced != view.LastWork && l.notifier.AnnounceOutcome(view) {
		announced = view.LastWork
	}
	if announced == view.Announced && slices.Equal(announcedNeeds, view.AnnouncedNeeds) {
		return nil
	}
	return l.team.Edit(view.Generation, func(g *slp.Generation) bool {
		g.Announced = announced
		g.AnnouncedNeeds = announcedNeeds
		return true
	})
}

// callHuman ends every pass, with Herdr or without: it hands what the pass has found to the notify
// command, and says whether the machine may sleep.
func (l *loop) callHuman(observed attention.Observations, now time.Time) {
	view := l.team.View()
	if view.Number != l.number {
		l.keepAwake(false)
		return
	}
	// Nobody is woken for a fault that passes at once, such as Herdr's hand-over.
	if now.Sub(l.failingSince) < faultAfter {
		observed.Fault = nil
	}
	needs := attention.NeedsHuman(view, observed)
	l.env.Outbox.Post(view, needs)

	needsSomeone := slices.ContainsFunc(needs, func(need slp.Need) bool { return need.Kind != slp.NeedNotify })
	atWork := !view.Outcome().Finished() && !view.Paused() && !view.StopBegun() && !needsSomeone
	// A machine that is long idle sleeps the moment it may, and the call would never leave it.
	calling := l.keepsAwake && !view.Stopped() && l.env.Outbox.Sending(view.ID)
	l.keepAwake((atWork || calling) && !view.Config.MaySleep)
}

func (l *loop) keepAwake(wanted bool) {
	l.keepsAwake = wanted
	l.env.Awake.Set(l.links.generation.Name(), wanted)
}

// forgetSettledTrust ends the looks at the harnesses' trust once nothing is left to warn of. Those files can
// be megabytes long, and the runtime pane would have them read all night.
func (l *loop) forgetSettledTrust() error {
	view := l.team.View()
	lead := view.Seat(slp.Lead)
	if lead == nil || len(lead.Untrusted) == 0 {
		return nil
	}
	// A seat that is launching may show the question itself, and get an answer that does not last.
	launching := slices.ContainsFunc(view.Seats, func(seat slp.Seat) bool { return seat.Launching() })
	if launching || len(profiles.TrustWarnings(view.Generation)) > 0 {
		return nil
	}
	return l.team.Edit(view.Generation, func(g *slp.Generation) bool {
		g.Seat(slp.Lead).Untrusted = nil
		return true
	})
}
