package api

import (
	"cmp"
	"unicode/utf8"

	"maestro/runtime/slp"
)

// The nine operations.
const (
	OpStart  Op = "team start"
	OpStop   Op = "team stop"
	OpStatus Op = "status"
	OpAdd    Op = "work add"
	OpTake   Op = "work take"
	OpNote   Op = "work note"
	OpReturn Op = "work return"
	OpAccept Op = "work accept"
	OpDecide Op = "decide"
)

// StartRequest is team start. A TeamResult answers it.
type StartRequest struct {
	Header
	// Project is a real, absolute path.
	Project string `json:"subject"`
	// Objective is empty for a repair.
	Objective   string `json:"text,omitempty"`
	PeerProfile string `json:"profile,omitempty"`
	// Budget and Unattended are zero and nil unless they were given. They may change a running team.
	Budget     slp.Budget `json:"budget,omitempty"`
	Unattended *bool      `json:"unattended,omitempty"`
	// Check takes the place of the project's in config.yaml.
	Check string `json:"checkCommand,omitempty"`
	// Branch is empty for a team in the project itself.
	Branch string `json:"branch,omitempty"`
}

func (*StartRequest) Operation() Op { return OpStart }

func (r *StartRequest) Validate() error {
	if r.Budget < slp.NoBudget || r.Budget > slp.MaxBudget {
		return badFlag(OpStart, "--budget is out of range")
	}
	if err := checkName(r.Project); err != nil {
		return err
	}
	if r.Branch != "" && (slp.Inert(r.Branch) != r.Branch || len(r.Branch) > 200) {
		return badFlag(OpStart, "--branch takes a name of at most 200 bytes, with no control characters")
	}
	if err := checkCommand("--check", r.Check); err != nil {
		return err
	}
	return checkOptionalText("the text", r.Objective)
}

// PersonsFlag returns a flag of the request that an agent may give only with approval, or "".
func (r *StartRequest) PersonsFlag() string {
	if r.Check != "" {
		return "--check"
	}
	if r.Budget != 0 {
		return "--budget"
	}
	return ""
}

// StopRequest is team stop. A TeamResult answers it.
type StopRequest struct {
	Header
	Team      string `json:"subject"`
	Reason    string `json:"reason,omitempty"`
	Emergency bool   `json:"emergency,omitempty"`
	Pause     bool   `json:"pause,omitempty"`
}

func (*StopRequest) Operation() Op { return OpStop }

func (r *StopRequest) Validate() error {
	if err := checkName(r.Team); err != nil {
		return err
	}
	if r.Emergency && r.Pause {
		return badFlag(OpStop, "--pause keeps the work and --emergency abandons it, so give only one")
	}
	if r.Emergency {
		return slp.CheckText("the reason", r.Reason)
	}
	return checkOptionalText("the reason", r.Reason)
}

// StatusRequest is status. A StatusResult answers it.
type StatusRequest struct {
	Header
	// Record is the id of an item or a decision, or empty for an overview.
	Record string `json:"subject,omitempty"`
	All    bool   `json:"all,omitempty"`
	// Ready answers a launch's challenge.
	Ready string `json:"ready,omitempty"`
	// From is a Place in the record.
	From string `json:"from,omitempty"`
}

func (*StatusRequest) Operation() Op { return OpStatus }

func (r *StatusRequest) Validate() error {
	if r.Record != "" && (r.All || r.Ready != "") {
		return badFlag(OpStatus, "--all and --ready do not go with an id")
	}
	if r.From != "" && r.Record == "" {
		return badFlag(OpStatus, "--from needs an id")
	}
	if _, err := ParsePlace(cmp.Or(r.From, "0")); err != nil {
		return err
	}
	return checkOptionalID(r.Record, slp.AnyRecord)
}

// AddRequest is work add. A WorkResult answers it.
type AddRequest struct {
	Header
	Objective string `json:"text"`
	To        string `json:"to,omitempty"`
	Profile   string `json:"profile,omitempty"`
	Worktree  bool   `json:"worktree,omitempty"`
}

func (*AddRequest) Operation() Op { return OpAdd }

func (r *AddRequest) Validate() error {
	if err := slp.CheckText("the text", r.Objective); err != nil {
		return err
	}
	if r.To == "" {
		return nil
	}
	_, err := slp.ParseAssignee(r.To)
	return err
}

// TakeRequest is work take. An ItemRecord answers it.
type TakeRequest struct {
	Header
	Item string `json:"subject"`
}

func (*TakeRequest) Operation() Op { return OpTake }

func (r *TakeRequest) Validate() error { return checkID(r.Item, slp.AnyItem) }

// NoteRequest is work note. A WorkResult answers it.
type NoteRequest struct {
	Header
	Item string `json:"subject"`
	Text string `json:"text"`
	// Flag is empty, slp.Blocked or slp.Rework.
	Flag slp.Flag `json:"flag,omitempty"`
	// Answers is the id of the one question that the note closes. Zero closes all, and slp.NoQuestion none.
	Answers int `json:"answers,omitempty"`
}

func (*NoteRequest) Operation() Op { return OpNote }

func (r *NoteRequest) Validate() error {
	if err := slp.CheckText("the text", r.Text); err != nil {
		return err
	}
	if r.Flag != "" && r.Flag != slp.Blocked && r.Flag != slp.Rework {
		return badFlag(OpNote, "a note's flag is --blocked or --rework")
	}
	return checkID(r.Item, slp.AnyItem)
}

// ReturnRequest is work return. A WorkResult answers it.
type ReturnRequest struct {
	Header
	Item    string `json:"subject"`
	Result  string `json:"text"`
	Proof   string `json:"proof,omitempty"`
	Blocker string `json:"blocker,omitempty"`
	Risk    string `json:"risk,omitempty"`
	// Check is the result of the order with which the return was just refused.
	Check *slp.Check `json:"check,omitempty"`
}

func (*ReturnRequest) Operation() Op { return OpReturn }

func (r *ReturnRequest) Validate() error {
	if err := slp.CheckText("the text", r.Result); err != nil {
		return err
	}
	if err := checkOptionalText("--proof", r.Proof); err != nil {
		return err
	}
	if err := checkOptionalText("--blocker", r.Blocker); err != nil {
		return err
	}
	if err := checkOptionalText("--risk", r.Risk); err != nil {
		return err
	}
	return checkID(r.Item, slp.AnyItem)
}

// AcceptRequest is work accept. A WorkResult answers it.
type AcceptRequest struct {
	Header
	Item string `json:"subject"`
	// Outcome is slp.Accepted or slp.Cancelled.
	Outcome slp.Flag `json:"flag"`
	Reason  string   `json:"reason,omitempty"`
}

func (*AcceptRequest) Operation() Op { return OpAccept }

func (r *AcceptRequest) Validate() error {
	if err := checkOptionalText("the reason", r.Reason); err != nil {
		return err
	}
	if r.Outcome != slp.Accepted && r.Outcome != slp.Cancelled {
		return badFlag(OpAccept, "--outcome is accepted or cancelled")
	}
	return checkID(r.Item, slp.AnyItem)
}

// DecideRequest is decide. A DecisionResult answers it.
type DecideRequest struct {
	Header
	Choice   string    `json:"text"`
	Why      string    `json:"reason"`
	Work     string    `json:"work,omitempty"`
	Replaces string    `json:"replaces,omitempty"`
	Scope    slp.Scope `json:"scope,omitempty"`
}

func (*DecideRequest) Operation() Op { return OpDecide }

func (r *DecideRequest) Validate() error {
	if err := slp.CheckText("the text", r.Choice); err != nil {
		return err
	}
	if err := slp.CheckText("the reason", r.Why); err != nil {
		return err
	}
	switch r.Scope {
	case "", slp.ScopeTechnical, slp.ScopeTeam, slp.ScopeOwner, slp.ScopeCrossTeam:
	default:
		return badFlag(OpDecide, "--scope is owner or cross-team")
	}
	if err := checkOptionalID(r.Work, slp.AnyItem); err != nil {
		return err
	}
	return checkOptionalID(r.Replaces, slp.AnyDecision)
}

// checkName refuses a name or path that JSON would not carry unchanged.
func checkName(name string) error {
	if !utf8.ValidString(name) {
		return slp.Errorf(slp.InvalidArgument, "%q is not valid UTF-8", name).Hintf("rename it")
	}
	return nil
}

func checkOptionalText(what, text string) error {
	if text == "" {
		return nil
	}
	return slp.CheckText(what, text)
}

func checkID(id, kinds string) error {
	_, err := slp.ParseRef(id, kinds)
	return err
}

func checkOptionalID(id, kinds string) error {
	if id == "" {
		return nil
	}
	return checkID(id, kinds)
}

func badFlag(op Op, message string) error {
	return slp.Errorf(slp.InvalidArgument, "%s", message).Hintf("maestro %s --help", op)
}
