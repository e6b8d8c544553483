package seats

import (
	"cmp"
	"slices"

	"maestro/runtime/slp"
)

// surfaces is what Herdr's sidebar and notifications have last been given for the workspace.
type surfaces struct {
	workspace slp.Workspace
	label     string
	needs     []string
	done      bool
}

// Show puts each seat's role and item in the sidebar. "Needs you" and "done" go there too, as
// Herdr's notifications are off by default. A call that fails is made again next time.
func (k *Keeper) Show(needs []slp.Need) {
	view := k.Team.View()
	for i := range view.Seats {
		seat := &view.Seats[i]
		display := string(seat.Name)
		if item := cmp.Or(view.Held(seat.Name), view.Concern(seat.Name)); item != nil {
			display += " · " + item.ID.String()
		}
		if slices.ContainsFunc(needs, func(need slp.Need) bool { return need.Seat == seat.Name }) {
			display = "! " + display + " needs you"
		}
		l := k.launch(seat)
		if seat.State != slp.Gone && seat.PID != 0 && l.missedAt.IsZero() && seat.Server == k.Layout.Server &&
			display != l.display && k.Herdr.SetDisplay(seat.PaneID, display) == nil {
			l.display = display
		}
		// The next agent in a gone seat's pane is a person's own.
		if seat.State == slp.Gone && seat.PaneID != "" && l.display != "" && k.Herdr.SetDisplay(seat.PaneID, "") == nil {
			l.display = ""
		}
	}

	done := view.Card != 0 && len(view.Items) == 0
	// A narrow sidebar cuts the end off, so a sign comes first and the words last.
	label := view.Name()
	if len(needs) > 0 {
		label = "! " + label + " needs you"
	} else if done {
		label = "✓ " + label + " done"
	}
	// The workspace carries the first mark until a seat has its binding.
	bound := slices.ContainsFunc(view.Seats, func(s slp.Seat) bool { return s.TerminalID != "" })
	if bound && view.Workspace.Server == k.Layout.Server && (label != k.shown.label || view.Workspace != k.shown.workspace) &&
		k.Herdr.RenameWorkspace(view.Workspace.ID, label) == nil {
		k.shown.workspace, k.shown.label = view.Workspace, label
	}

	var lines []string
	for _, need := range needs {
		line := string(need.Seat) + " " + need.Reason
		if slices.Contains(k.shown.needs, line) || k.Herdr.Notify(view.ID+" needs you", line, "request") == nil {
			lines = append(lines, line)
		}
	}
	if done && !k.shown.done {
		done = k.Herdr.Notify(view.ID+" is done", slp.Shorten(view.Objective, slp.SummaryLength), "done") == nil
	}
	k.shown.needs, k.shown.done = lines, done
}
