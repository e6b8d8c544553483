package slp

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// A NoticeKind decides how long a notice stands and how hard it is pressed.
type NoticeKind string

// The kinds of notice.
const (
	// Owed points at a debt, and stands until the store ends that.
	Owed NoticeKind = "owed"
	// News points at an entry and asks for nothing.
	News NoticeKind = "news"
	// Nudge goes to a silent holder, and stands until a role writes to the item.
	Nudge NoticeKind = "nudge"
	// AfterDialog goes to a seat that a dialog has left idle.
	AfterDialog NoticeKind = "after-dialog"
	// AfterLimit goes to a seat whose turn a rate limit has ended, once that lifts.
	AfterLimit NoticeKind = "after-limit"
	// GoOn goes to a seat whose turn a pause or a full disk has cut short.
	GoOn NoticeKind = "go-on"
	// Overworked tells of a holder that has worked for long with no write.
	Overworked NoticeKind = "overworked"
	// Copy tells of another seat's stall.
	Copy NoticeKind = "copy"
	// Unanswered tells of a notice that has had no effect.
	Unanswered NoticeKind = "unanswered"
	// Unheard tells a talker that its words may have been lost on the way.
	Unheard NoticeKind = "unheard"
	// Idle tells of a seat with nothing to do.
	Idle NoticeKind = "idle"
	// Absent tells of a seat that is gone or did not start.
	Absent NoticeKind = "absent"
	// Challenge repeats a launch's first prompt.
	Challenge NoticeKind = "challenge"
	// StopNews tells the Hub that a generation has stopped itself.
	StopNews NoticeKind = "stopped"
)

// A Notice is a line to send to a seat: a pointer into the store, committed with the change
// that it reports. A Notice in a Team is never changed in place.
type Notice struct {
	ID    int        `json:"-"`
	Kind  NoticeKind `json:"kind"`
	To    Actor      `json:"to"`
	Line  string     `json:"line"`
	At    Time       `json:"at"`
	Item  WorkID     `json:"item,omitempty"`
	Entry int        `json:"entry,omitempty"`
	// About is the seat that the notice tells of, and Cause the notice that went unanswered.
	About Actor `json:"about,omitempty"`
	Cause int   `json:"cause,omitempty"`
	// Transitions is the count of the seat that an Absent or Challenge notice concerns, as it was then.
	Transitions int `json:"transitions,omitempty"`

	// Sent counts the times that the notice has been sent, the last of them at SentAt.
	Sent      int  `json:"typed,omitempty"`
	SentAt    Time `json:"typedAt,omitzero"`
	Escalated bool `json:"escalated,omitempty"`
	// WasDormant says that the notice was dormant when last looked at, so that its timers start afresh afterwards.
	WasDormant bool `json:"slept,omitempty"`
	// DormantByGuard says that a pause or a loop guard made it so, and its seat may not know of it.
	DormantByGuard bool `json:"held,omitempty"`
}

// FromTeammate reports whether an operation sent the notice. Only those reopen a gone seat.
func (n *Notice) FromTeammate() bool { return n.Kind == Owed || n.Kind == News }

// MayEnterTurn reports whether the notice need not wait for the end of a linked seat's turn. That
// holds for a note or decision from above, the first time that it is sent.
func (n *Notice) MayEnterTurn() bool { return n.Kind == News && n.To != Hub && n.Sent == 0 }

// Pressing reports whether the notice is sent again until the store ends it. News for the Team
// Supervisor is the human's word, and no debt or timer would make up for its loss.
func (n *Notice) Pressing() bool {
	return n.To != Hub && (n.Kind == Owed || n.Kind == Nudge || n.Kind == Challenge || n.Kind == News && n.To == Supervisor)
}

// Dormant reports whether the notice is kept but not pressed, as its seat waits on somebody else.
func (t *Team) Dormant(n *Notice) bool {
	if t.Holds(n) != "" {
		return true
	}
	item := t.Item(n.Item)
	return item != nil && (n.Kind == Owed && item.AskedBy(n.To) || (n.Kind == Nudge || n.Kind == AfterDialog) && !t.ShouldWork(item))
}

// Waiting returns the lines that have not yet been sent to the seat, less those that are only
// meant for a seat at rest, and those that point at the item which it is reading.
func (t *Team) Waiting(seat Actor, reading string) (lines []string) {
	for _, n := range t.Notices {
		onlyAtRest := slices.Contains([]NoticeKind{Challenge, AfterDialog, AfterLimit, GoOn, Nudge}, n.Kind)
		isRead := n.FromTeammate() && n.Item.String() == reading
		if n.To == seat && n.Sent == 0 && !onlyAtRest && !isRead && !t.Dormant(n) {
			lines = append(lines, n.Line)
		}
	}
	return lines
}

// overtakenBy reports whether a role's entry, just folded into the notice's item, ends the notice.
func (n *Notice) overtakenBy(e Entry, item *Item) bool {
	switch n.Kind {
	case Owed:
		for d := range item.Debts() {
			if d.Seat == n.To && d.Entry == n.Entry {
				return false
			}
		}
		return true
	case News:
		return e.Act == ActAccept && n.To == item.AssignedTo
	default:
		return n.Kind == Nudge || n.Kind == AfterDialog || n.Kind == Copy
	}
}

// announce sends the notices for a role's entry.
func (c *Change) announce(e Entry, item *Item, answered []Actor) {
	send := func(kind NoticeKind, to Actor, word, text string) {
		id := item.ID.For(to, c.ID)
		line := fmt.Sprintf("[from %s][%s %s] %s; read: maestro status %[2]s", e.Actor, id, word, Summary(text))
		c.Send(Notice{Kind: kind, To: to, Line: line, Item: item.ID, Entry: e.ID})
	}
	word := "NOTE"
	if e.Act == ActDecide {
		word = "DECIDED"
	}
	switch {
	case item.Waiting && e.Flag != Blocked && e.Actor != Hub && len(answered) == 0: // its Peer hears of it when its turn comes
	case e.Act == ActAdd:
		send(Owed, item.AssignedTo, "OPEN", e.Body)
	case e.Act == ActReturn:
		send(Owed, item.Reviewer(), "RETURNED", e.Body)
	case e.Flag == Blocked:
		send(Owed, e.Actor.Above(), "BLOCKED", e.Body)
	case e.Flag == Rework:
		send(Owed, item.AssignedTo, "REWORK", e.Body)
	case e.Act == ActAccept:
		if item.AssignedTo == Lead {
			verdict := string(e.Flag)
			if c.Result != nil && c.Result.Blocked() {
				verdict += ", but the job is blocked"
			}
			send(News, Hub, "DONE", verdict+": "+cmp.Or(e.Body, item.Summary))
		}
	case e.Actor == Hub:
		send(News, Supervisor, word, e.Body)
	case e.Actor.Outranks(item.AssignedTo):
		if item.State != Done {
			send(News, item.AssignedTo, word, e.Body)
		}
		for _, asker := range answered {
			if asker != item.AssignedTo || item.State == Done {
				send(News, asker, word, e.Body)
			}
		}
	}
}

// RecordStall notes a seat's stall on an item, and tells the seat and its supervisor.
func (c *Change) RecordStall(item *Item, stall Stall, evidence string) {
	item = c.Record(item, Entry{Act: ActNote, Actor: Runtime, Flag: stall.Kind, Body: evidence})
	item.Stalls = append(item.Stalls[:len(item.Stalls):len(item.Stalls)], stall)
	own := Notice{Kind: Nudge, To: stall.Seat, Item: item.ID, Line: fmt.Sprintf(
		`[from runtime][%s] %s %s; stop and run: maestro work note %[1]s "<what you need>" --blocked`, item.ID, stall.Kind, evidence)}
	if stall.Kind == StallDialog {
		own.Kind = AfterDialog
	}
	// A dialog may also interrupt a seat that has nothing to go on with.
	if item.HeldBy(stall.Seat) && c.ShouldWork(item) {
		c.Send(own)
	}
	to := overseer(stall.Seat)
	c.Send(Notice{Kind: Copy, To: to, Item: item.ID, About: stall.Seat, Line: fmt.Sprintf(
		"[from runtime][%s copy] %s %s; read: maestro status %[1]s", item.ID.For(to, c.ID), stall.Kind, evidence)})
}

// RecordLoss notes on the team card that a seat's pane has gone, and reports it.
func (c *Change) RecordLoss(card *Item, seat Actor, how Flag, request string) {
	what := strings.Replace(string(how), ":", " ", 1)
	c.Record(card, Entry{Act: ActNote, Actor: Runtime, Flag: how, Body: string(seat) + " " + what, Request: request})
	c.Alert(Notice{Kind: Absent, To: overseer(seat), About: seat}, what)
	if seat.Role() == RolePeer && c.Unfinished(seat) != nil {
		c.Alert(Notice{Kind: Absent, To: Lead, About: seat}, what)
	}
}

// Alert sends n as an [attention] line that says what about its seat.
func (c *Change) Alert(n Notice, what string) {
	n.Line = fmt.Sprintf("[attention] %s %s", n.About, what)
	if seat := c.Seat(n.About); seat != nil && n.Kind == Absent {
		n.Transitions = seat.Transitions
	}
	if n.To == Hub && n.Kind != Unanswered {
		n.Line += " in " + c.Name()
	}
	c.Send(n)
}

func overseer(seat Actor) Actor {
	if seat == Supervisor {
		return Hub
	}
	return Supervisor
}

// UntoldStops returns the lines of the team's stops that the Hub has yet to be sent, oldest first.
func (g *Generation) UntoldStops() []string {
	lines := slices.Clone(g.EarlierStops)
	if g.Stop.Untold {
		lines = append(lines, g.StoppedLine())
	}
	return lines
}

// UntoldStopsAsTeam dresses the untold stops as the notices of a team with no work, so that the
// same rules deliver them. They are in the Hub store, since they may outlive their project.
func (g *Generation) UntoldStopsAsTeam() *Team {
	team := &Team{Generation: g}
	for i, line := range g.UntoldStops() {
		team.Notices = append(team.Notices, &Notice{ID: i + 1, Kind: StopNews, To: Hub, Line: line})
	}
	return team
}

// DropStopNotices ends the first count of a clone's untold stops.
func (g *Generation) DropStopNotices(count int) {
	if count > len(g.EarlierStops) {
		g.Stop.Untold = false
	}
	g.EarlierStops = g.EarlierStops[min(count, len(g.EarlierStops)):]
}

// StoppedLine tells the Hub of the generation's end.
func (g *Generation) StoppedLine() string {
	reason := g.Stop.Reason
	if reason == "" {
		reason = "all work is DONE"
	}
	return fmt.Sprintf("[from %s][%s STOPPED] %s; read: maestro status --all", g.Stop.By, g.Name(), Summary(reason))
}
