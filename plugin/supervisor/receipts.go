package supervisor

import (
	"encoding/json"
	"slices"

	"maestro/plugin/deliver"
	"maestro/plugin/ops"
	"maestro/profiles"
	"maestro/runtime/attention"
	"maestro/runtime/slp"
)

// A memo says what a prompt stands for. A link keeps it, through any restart, until the prompt's
// receipt has been recorded.
type memo struct {
	Notices []int `json:"notices,omitempty"`
	// Stops are lines that tell the Hub of a stop, which are no notices of the project store's.
	Stops []string `json:"stops,omitempty"`
	// Shown is what the prompt has of the items that its notices point at.
	Shown []ops.Showing `json:"shown,omitempty"`
	// Talker is whose talk the prompt is.
	Talker slp.Actor `json:"talker,omitempty"`
}

func memoOf(plan *attention.Plan, prompt attention.Prompt, stops bool, shown []ops.Showing) json.RawMessage {
	m := memo{Notices: prompt.Notices, Shown: shown}
	if stops {
		m = memo{Stops: plan.UntoldStops()[:len(prompt.Notices)]}
	}
	return m.encode()
}

func (m memo) encode() json.RawMessage {
	encoded, _ := json.Marshal(m)
	return encoded
}

// collectReceipts records the prompts that have arrived over links, and observes those still on their way.
func (l *loop) collectReceipts() error {
	view := l.team.View()
	l.delivery.underWay = map[slp.Actor][]ops.Showing{}
	for to, seen := range l.observed.Seats {
		target := l.delivery.hub
		if to != slp.Hub {
			seat := view.Seat(to)
			if !l.notYetStopped() || seat == nil {
				continue
			}
			target = l.target(seat, seen)
		}
		pending, err := l.env.Carrier.Collect(target, view.ID, func(arrival deliver.Arrival) error { return l.recordArrival(to, arrival) })
		if err != nil {
			return err
		}
		seen.Sending = len(pending) > 0
		seen.InFlight = nil
		for _, encoded := range pending {
			m := readMemo(encoded)
			seen.InFlight = append(seen.InFlight, m.Notices...)
			l.delivery.underWay[to] = append(l.delivery.underWay[to], m.Shown...)
		}
		l.observed.Seats[to] = seen
	}
	return l.collectFromHubLinks()
}

// collectFromHubLinks finds out what has come of talk to the Hub, whose agent may have gone since.
func (l *loop) collectFromHubLinks() error {
	record := func(arrival deliver.Arrival) error { return l.recordArrival(slp.Hub, arrival) }
	for _, name := range profiles.Linkers() {
		for _, hubLink := range l.env.Links.Links(l.env.Room.HubLink(name)) {
			if _, err := l.env.Carrier.Collect(deliver.Target{Link: hubLink}, l.team.View().ID, record); err != nil {
				return err
			}
		}
	}
	return nil
}

func readMemo(encoded json.RawMessage) (m memo) {
	_ = json.Unmarshal(encoded, &m) // another team's is nil
	return m
}

func (l *loop) recordArrival(to slp.Actor, arrival deliver.Arrival) error {
	m := readMemo(arrival.Memo)
	if m.Talker != "" && arrival.Dropped != "" {
		return l.reportUnheard(m.Talker, to, arrival.Dropped)
	}
	if m.Talker != "" || arrival.Dropped != "" {
		return nil // the store has a dropped notice still, and it goes again
	}
	told := 0
	for _, line := range l.team.View().UntoldStops() {
		if slices.Contains(m.Stops, line) {
			told++
		}
	}
	if err := l.dropStopNotices(told); err != nil {
		return err
	}
	if len(m.Shown) > 0 && l.notYetStopped() {
		if err := l.env.Ops.RecordBriefingArrived(l.team, to, m.Shown); err != nil {
			return err
		}
	}
	return l.record(&sentPrompt{Prompt: attention.Prompt{To: to, Notices: m.Notices}, at: arrival.SentAt, delivered: true})
}
