package store

import (
	"fmt"

	"maestro/runtime/slp"
)

// Both stores keep decisions in the same way.

func (t *transaction) addDecision(d *slp.Decision) {
	ref, _ := slp.ParseRef(d.ID, "dh")
	t.exec(`INSERT INTO decisions VALUES (?, ?, ?, ?, ?, ?, ?, ?, nullif(?, ''), ?, nullif(?, ''))`,
		ref.Number, d.Scope, d.Actor, d.Choice, d.Why, d.TeamID, d.Generation, d.WorkID, d.Replaces, asTime{&d.CreatedAt}, d.Request)
}

// decisions lists those that match. ReplacedBy is filled only from the same store.
func (f *file) decisions(where string, args ...any) ([]*slp.Decision, error) {
	return list(f, func(d *slp.Decision) []any {
		return []any{&d.ID, &d.Scope, &d.Actor, &d.Choice, &d.Why, &d.TeamID, &d.Generation, &d.WorkID, &d.Replaces, asTime{&d.CreatedAt}, &d.ReplacedBy}
	}, fmt.Sprintf(`SELECT '%c' || id, scope, actor, choice, why, team, generation, work, coalesce(replaces, ''), created_at,
		coalesce((SELECT '%[1]c' || later.id FROM decisions later WHERE later.replaces = '%[1]c' || decisions.id), '')
		FROM decisions WHERE %s ORDER BY id`, f.letter, where), args...)
}

// A DecisionQuery picks decisions from either store.
type DecisionQuery struct {
	where string
	args  []any
}

// Numbered picks a decision by the number in its id.
func Numbered(number int) DecisionQuery { return DecisionQuery{"id = ?", []any{number}} }

// ByRequest picks the decision that a request has made.
func ByRequest(request string) DecisionQuery { return DecisionQuery{"request = ?", []any{request}} }

// LinkedTo picks the decisions linked to an item.
func LinkedTo(team string, work slp.WorkID) DecisionQuery {
	return DecisionQuery{"team = ? AND work = ?", []any{team, work.String()}}
}

// MadeIn picks the decisions made in or about a generation.
func MadeIn(team string, generation int) DecisionQuery {
	return DecisionQuery{"team = ? AND generation = ?", []any{team, generation}}
}

// BindingOn picks the decisions that bind a team, in whichever generation they were made.
func BindingOn(team string) DecisionQuery {
	return DecisionQuery{"team = ? OR scope = ?", []any{team, slp.ScopeCrossTeam}}
}

// Every picks them all.
func Every() DecisionQuery { return DecisionQuery{where: "TRUE"} }

// Decisions lists the Hub's decisions that match.
func (h *Hub) Decisions(q DecisionQuery) ([]*slp.Decision, error) {
	return h.file.decisions(q.where, q.args...)
}

// Decide appends a decision of the Hub's, and gives it its id. The caller holds the Hub's lock.
func (h *Hub) Decide(d *slp.Decision) error {
	ref := slp.Ref{Kind: slp.HubDecisionRecord}
	if err := h.file.get(`SELECT coalesce(max(id), 0) + 1 FROM decisions`, nil, &ref.Number); err != nil {
		return err
	}
	d.ID = ref.String()
	return h.file.write(func(tx *transaction) { tx.addDecision(d) })
}

// Decisions lists the project's decisions that match. The Hub may have replaced any of them.
func (r *Records) Decisions(q DecisionQuery) ([]*slp.Decision, error) {
	found, err := r.file.decisions(q.where, q.args...)
	if err != nil {
		return nil, err
	}
	for _, d := range found {
		if d.ReplacedBy != "" {
			continue
		}
		idAtHub := string(d.TeamID) + ":" + d.ID
		err := r.hub.file.get(`SELECT 'h' || id FROM decisions WHERE replaces = ?`, []any{idAtHub}, &d.ReplacedBy)
		if err != nil {
			return nil, err
		}
	}
	return found, nil
}
