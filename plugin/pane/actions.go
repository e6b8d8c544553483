package pane

import (
	"time"

	tea "charm.land/bubbletea/v2"

	"maestro/runtime/api"
	"maestro/runtime/slp"
)

// glance is how long something must have been on screen before a key can be meant for it.
const glance = 500 * time.Millisecond

// An action is what one key does on a row.
type action struct {
	key, label string
	run        func() tea.Cmd
}

// acted reports how a request has ended. from is the page that sent it, if one did.
type acted struct {
	from *page
	done string
	err  error
}

// actions returns what the keys can do to a row's team, the most useful first.
func (m *model) actions(at target) []action {
	team := m.teamNamed(at.team)
	if team == nil {
		return nil
	}
	diff := action{"d", "diff", func() tea.Cmd { return m.openDiff(at) }}
	if m.source.Act == nil || team.State == api.Stopped || team.Stopping {
		return []action{diff}
	}
	actions := m.needActions(at)
	releases := len(actions) > 0 && actions[len(actions)-1].key == "r"
	switch {
	case !team.Paused:
		pause := &api.StopRequest{Team: team.TeamID, Pause: true}
		return append(actions, diff, m.atOnce("p", "pause", pause, team.TeamID+" is paused. r resumes it."))
	case !releases:
		return append(actions, m.resume(team), diff)
	}
	return append(actions, diff)
}

// needActions returns the keys that meet a row's need.
func (m *model) needActions(at target) []action {
	need := m.needAt(at)
	if need == nil {
		return nil
	}
	team := m.teamNamed(at.team)
	answer := func() tea.Cmd { return m.openAnswer(at, *need) }
	switch need.Kind {
	case needApproval:
		return []action{{"a", "read and decide", func() tea.Cmd { return m.openApproval(at, need.Key) }}}
	case slp.NeedQuestion:
		return []action{{"a", "answer", answer}}
	case slp.NeedLoop, slp.NeedBusy:
		note := &api.NoteRequest{Item: at.team + ":" + at.item, Text: "The human has seen this, and says: go on.", Answers: slp.NoQuestion}
		return []action{{"a", "say how to go on", answer}, m.atOnce("r", "let it go on", note, at.item+" goes on.")}
	case slp.NeedBudget:
		return []action{m.resume(team)}
	}
	// The other needs are met by a start, which would resume a paused team too.
	if team.Paused {
		return nil
	}
	switch need.Kind {
	case slp.NeedTyped:
		attend := startRequest(team)
		attend.Unattended = new(false)
		return []action{m.atOnce("r", "let approvals wait for you", attend, "Approvals now wait for you.")}
	case slp.NeedGone:
		return []action{m.atOnce("r", "reopen", startRequest(team), "Reopening "+string(need.Seat)+".")}
	}
	return nil
}

// resume goes on from a pause, with the higher budget that it takes if the old one is used up.
func (m *model) resume(team *api.BoardTeam) action {
	start := startRequest(team)
	label := "resume"
	for _, need := range team.NeedsHuman {
		if need.Kind == slp.NeedBudget {
			start.Budget = need.Budget
			label = "resume, up to " + need.Budget.String()
		}
	}
	return m.atOnce("r", label, start, team.TeamID+" has resumed.")
}

func startRequest(team *api.BoardTeam) *api.StartRequest {
	return &api.StartRequest{Project: team.ProjectPath, Branch: string(team.Branch)}
}

// atOnce makes an action that sends its request with no further question.
func (m *model) atOnce(key, label string, request api.Request, done string) action {
	return action{key, label, func() tea.Cmd {
		if m.now().Sub(m.jumpedAt) < glance {
			m.remark = "The cursor has just moved. Press again."
			return nil
		}
		return m.send(nil, request, done)
	}}
}

func (m *model) send(from *page, request api.Request, done string) tea.Cmd {
	if m.lost != nil {
		m.remark = "Not live, so nothing was sent."
		return nil
	}
	m.remark = "Sending…"
	if from != nil {
		from.sending = true
	}
	return func() tea.Msg { return acted{from, done, m.source.Act(m.ctx, request)} }
}

// finish closes the page whose request has succeeded. A failure is shown whole.
func (m *model) finish(result acted) {
	m.remark = ""
	from := result.from
	switch {
	case result.err == nil:
		m.remark = result.done
		if from != nil {
			delete(m.drafts, from.key)
		}
		if from == m.page {
			m.page = nil
			m.jumpedAt = m.now() // keys that were meant for the page may still come
		}
	case from == m.page && from != nil:
		from.sending = false
		from.failure = explain(result.err)
	case m.page == nil:
		m.page = &page{kind: helpPage, title: "That did not work", text: explain(result.err)}
	default:
		m.remark = slp.AsError(result.err).Message
	}
}
