package ops

import (
	"maps"
	"slices"
	"strings"

	"maestro/profiles"
	"maestro/runtime/api"
	"maestro/runtime/attention"
	"maestro/runtime/show"
	"maestro/runtime/slp"
	"maestro/store"
)

// This file writes what a prompt brings beside its notices, which spares the seat a request to read it.

// briefedItems is how many items one prompt brings. next: leads on to the others.
const briefedItems = 4

// A Briefing is what status <id> would add for a seat, and next:.
type Briefing struct {
	Text string
	// Shown is for RecordBriefingArrived, once the text has arrived.
	Shown []Showing
}

// BuildBriefing returns what follows a prompt's lines, which were made when upTo was the latest entry.
// underWay is what earlier prompts will bring once they arrive. It records nothing.
func (s *Service) BuildBriefing(team *store.Team, prompt attention.Prompt, upTo int, underWay []Showing) (Briefing, error) {
	t, err := s.begin(Who{}, team)
	if err != nil {
		return Briefing{}, err
	}
	defer t.end()
	var ids []slp.WorkID
	lined := map[int]bool{}
	for _, id := range prompt.Notices {
		n := t.Notice(id)
		if n == nil || !n.FromTeammate() {
			continue
		}
		lined[n.Entry] = strings.Contains(prompt.Text, n.Line)
		if !slices.Contains(ids, n.Item) && len(ids) < briefedItems {
			ids = append(ids, n.Item)
		}
	}
	var readings []reading
	for _, id := range ids {
		item, err := t.item(id, prompt.To)
		if err != nil {
			return Briefing{}, err
		}
		r := s.whatIsNew(t, item, prompt.To, seatMaxBytes(t.Team, prompt.To)/len(ids))
		// A holder has read its item at the take, even if that has been forgotten here.
		if unread := t.mustRead(item, prompt.To); r.after == 0 && item.HeldBy(prompt.To) && len(unread) > 0 {
			r.after = unread[0] - 1
		}
		r.upTo = upTo
		r.quoted = func(e *slp.Entry) bool { return lined[e.ID] && e.Act == slp.ActNote && slp.Summary(e.Body) == e.Body }
		for _, showing := range underWay {
			if showing.Item == id && showing.Enough {
				r.after = max(r.after, showing.Last)
			}
		}
		readings = append(readings, r)
	}
	if len(readings) == 0 {
		return Briefing{}, nil
	}
	return s.buildBriefing(t, prompt.To, readings)
}

func (s *Service) buildBriefing(t *tx, to slp.Actor, readings []reading) (Briefing, error) {
	var briefing Briefing
	page := show.Page{Form: api.AsText, InSeat: to != slp.Hub}
	// next: is worked out on the team as it will be once the text has arrived.
	arrived := t.Change(t.now)
	reader := s.reader(t, to)
	reader.Sent = maps.Clone(reader.Sent)
	var rests []string
	var first *slp.Item
	for _, r := range readings {
		fitted, err := t.excerpt(r)
		if err != nil {
			return Briefing{}, err
		}
		page.Item(api.ItemRecord{Work: briefView(t.Generation, r.item), Excerpt: &fitted.text})
		briefing.Shown = append(briefing.Shown, fitted.Showing)
		item, err := t.markShown(arrived, r.item, to, Showing{Last: fitted.Last}, slp.Refusal{})
		if err != nil {
			return Briefing{}, err
		}
		if fitted.rest != "" {
			rests = append(rests, fitted.rest)
		}
		reader.Sent[item.ID] = fitted.Last
		if first == nil || item.HubSpoke {
			first = item
		}
	}
	if len(rests) > 0 {
		page.Next(strings.Join(rests, ", then "))
	} else {
		page.Next(arrived.Next(reader, first))
	}
	briefing.Text = strings.TrimSpace(page.String())
	return briefing, nil
}

// RecordBriefingArrived records that a briefing has entered a seat's conversation.
func (s *Service) RecordBriefingArrived(team *store.Team, to slp.Actor, shown []Showing) error {
	t, err := s.begin(Who{}, team)
	if err != nil {
		return err
	}
	defer t.end()
	shown = slices.Clone(shown)
	for i := range shown {
		shown[i].unanswered = true
	}
	return s.recordBriefingArrived(t, to, shown)
}

func (s *Service) recordBriefingArrived(t *tx, to slp.Actor, shown []Showing) error {
	if t.StopBegun() {
		return nil
	}
	change := t.Change(t.now)
	for _, showing := range shown {
		item, err := t.item(showing.Item, to)
		if err != nil {
			return err
		}
		if _, err := t.markShown(change, item, to, showing, slp.Refusal{}); err != nil {
			return err
		}
		s.remember(t, to, showing)
	}
	return t.commit(change)
}

// FirstPrompt returns what a launch starts with: its ready challenge, who it is, and what it owes.
func (s *Service) FirstPrompt(team *store.Team, name slp.Actor) (string, error) {
	t, err := s.begin(Who{}, team)
	if err != nil {
		return "", err
	}
	defer t.end()
	seat := t.Seat(name)
	head := t.ChallengeLine(seat) + "\n" + show.You(name, t.Name(), seat.Worktree)
	debt, owes := slp.FirstDebt(name, t.Items...)
	if !owes {
		return head + "next: maestro status --ready " + seat.Challenge, nil
	}
	briefing, err := s.buildBriefing(t, name, []reading{s.whatIsNew(t, debt.Item, name, seatMaxBytes(t.Team, name))})
	if err != nil {
		return "", err
	}
	// A text must stay text, even at the price of a request to read it.
	if profiles.Expands(seat.Harness, briefing.Text) {
		return head + "next: " + t.Next(slp.Reader{Actor: name, Quirks: profiles.Quirks(seat.Harness)}, nil), nil
	}
	s.memoryOf(t, name).firstPrompt = briefing.Shown
	return head + briefing.Text, nil
}

// MarkReady answers a launch's ready challenge, since any operation proves that its model can reach
// Maestro. One that writes also shows that the first prompt has arrived.
func (s *Service) MarkReady(who Who, r api.Request) error {
	seat := who.Team.View().Seat(who.Actor)
	if seat == nil || !seat.Launching() {
		return nil
	}
	status, isStatus := r.(*api.StatusRequest)
	if isStatus && status.Ready != "" {
		return nil // it answers for itself, rightly or wrongly
	}
	t, err := s.begin(who, who.Team)
	if err != nil {
		return err
	}
	defer t.end()
	if err := t.answerChallenge(who.Actor, seat.Challenge); err != nil {
		return err
	}
	if isStatus {
		return nil
	}
	return s.recordBriefingArrived(t, who.Actor, s.memoryOf(t, who.Actor).firstPrompt)
}
