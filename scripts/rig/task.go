package rig

import (
	"fmt"
	"slices"
	"strings"

	"maestro/scripts/rig/model"
)

// The task of TaskTeam, and the words that its seats send and wait for.
const (
	TaskObjective = "Add greet.sh, which greets a customer by name, and document it"
	TaskThanks    = "Thanks, the example is just what a reader needs."
	TaskStop      = "The owner is content. Please stop the team."
)

const (
	codePeer, docsPeer = "peer-code", "peer-docs"
	checkCode          = "sh greet.sh Ada"
	checkDocs          = "cat USAGE.md"
)

// TaskTeam is the script of a team that does a small real task from its notices alone. One
// Peer is blocked until the Lead decides, and the other's first return is sent back. The Team
// Supervisor stops the team once it has been told TaskStop and all is done.
//
// At every prompt a seat reads its status and does what that leaves to it, so repeated
// notices, relaunches and cleared conversations do no harm.
func TaskTeam() model.Script {
	return model.Ready(model.Play(func(r *model.Request, sh func(string) model.Step) model.Reply {
		if r.Seat == model.Hub {
			return model.Say("Noted.")
		}
		for range 12 {
			s := taskSeat{Request: r, sh: sh}
			if s.Data = s.read("--all"); !s.act() {
				return model.Say("Nothing more until the next notice.")
			}
		}
		return model.Say("I keep being refused.")
	}))
}

type taskSeat struct {
	*model.Request
	Data
	sh func(string) model.Step
}

// read gives empty data for a failure, which leaves nothing to do.
func (s taskSeat) read(argument string) Data {
	data, _ := ParseData(s.sh("maestro status " + argument + " --json").Output)
	return data
}

func (s taskSeat) do(format string, args ...any) bool {
	s.sh(fmt.Sprintf(format, args...))
	return true
}

func (s taskSeat) passes(check string) bool { return strings.Contains(s.sh(check).Output, "Ada") }

func (s taskSeat) itemOf(seat string) Item {
	if i := slices.IndexFunc(s.Items, func(item Item) bool { return item.AssignedTo == seat }); i >= 0 {
		return s.Items[i]
	}
	return Item{}
}

// act makes one move, and reports whether there was any.
func (s taskSeat) act() bool {
	mine := s.itemOf(s.Role.Name)
	switch {
	case s.Role.Name == "team-supervisor":
		return s.supervise(s.itemOf("lead"))
	case mine.State == "OPEN" || mine.State == "RETURNED" && mine.ReworkGranted:
		return s.do("maestro work take %s", mine.ID)
	case mine.State != "ACTIVE":
		return false
	case s.Role.Name == "lead":
		return s.lead(mine, s.itemOf(codePeer), s.itemOf(docsPeer))
	case s.Role.Name == codePeer:
		return s.code(mine)
	}
	return s.document(mine)
}

func (s taskSeat) supervise(card Item) bool {
	told := slices.ContainsFunc(s.Steps, func(step model.Step) bool { return strings.Contains(step.Prompt, TaskStop) })
	switch {
	case card.State == "RETURNED" && s.passes(checkCode):
		return s.do("maestro work accept %s", card.ID)
	case card.State == "DONE" && told:
		s.do(`maestro team stop %s --reason "The greeting is done and accepted"`, s.Data.Team.TeamID)
	}
	return false
}

func (s taskSeat) lead(card, code, docs Item) bool {
	switch {
	case code.ID == "":
		return s.do(`maestro work add "Write greet.sh: it prints a greeting for the name in its first argument" --to code`)
	case docs.ID == "":
		return s.do(`maestro work add "Write USAGE.md for greet.sh" --to docs`)
	case code.Blocked && len(s.read(code.ID).Decisions) == 0:
		return s.do(`maestro decide "Hello" --why "It suits every customer" --work %s`, code.ID)
	case s.review(code, checkCode, "greet.sh fails when it is run") || s.review(docs, checkDocs, "Add an example that a reader can paste"):
		return true
	case code.State != "DONE" || docs.State != "DONE":
		return false
	}
	if !slices.ContainsFunc(s.Steps[:len(s.Steps)-len(s.Ran())], func(step model.Step) bool { return strings.Contains(step.Command, TaskThanks) }) {
		s.do(`herdr agent prompt %s "%s"`, s.Data.Team.Seat(docsPeer).AgentName, TaskThanks)
	}
	s.read(card.ID)
	return s.do(`maestro work return %s "greet.sh and USAGE.md are in" --proof "%s prints %s"`, card.ID, checkCode, s.sh(checkCode).Output)
}

func (s taskSeat) review(item Item, check, complaint string) bool {
	if item.State != "RETURNED" || item.ReworkGranted {
		return false
	}
	if !s.passes(check) {
		return s.do(`maestro work note %s "%s" --rework`, item.ID, complaint)
	}
	return s.do("maestro work accept %s", item.ID)
}

func (s taskSeat) code(item Item) bool {
	decisions := s.read(item.ID).Decisions
	if len(decisions) == 0 {
		return !item.Blocked && s.do(`maestro work note %s "Which greeting: Hello or Howdy?" --blocked`, item.ID)
	}
	s.do("tee greet.sh <<'EOF'\necho \"%s, $1!\"\nEOF", decisions[0].Choice)
	return s.do(`maestro work return %s "Wrote greet.sh" --proof "%s prints %s"`, item.ID, checkCode, s.sh(checkCode).Output)
}

func (s taskSeat) document(item Item) bool {
	text, result := "greet.sh greets a customer by name.", "Wrote USAGE.md"
	if s.read(item.ID).Work.ReturnRevision > 0 {
		text, result = text+"\nTry: "+checkCode, "Added an example to USAGE.md"
	}
	s.do("tee USAGE.md <<'EOF'\n%s\nEOF", text)
	return s.do("maestro work return %s - <<'EOF'\n%s\nEOF", item.ID, result)
}
