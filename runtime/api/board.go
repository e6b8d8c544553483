package api

import (
	"maestro/runtime/link"
	"maestro/runtime/slp"
)

// The requests that only the board sends.
const (
	OpApprove Op = "approve"
	OpDiff    Op = "diff"
)

// An Approval is a request for which a linked seat awaits a person.
type Approval struct {
	link.Approval
	Seat slp.Actor `json:"seat"`
	// Digest covers the seat's launch and all that the request says. An answer names it, so that
	// it can apply to nothing else.
	Digest string `json:"digest"`
}

// ApproveRequest allows or refuses an Approval. No command sends it: it stands for a person's key.
type ApproveRequest struct {
	Header
	Team   string `json:"subject"`
	Digest string `json:"digest"`
	Allow  bool   `json:"allow"`
}

func (*ApproveRequest) Operation() Op { return OpApprove }

// DiffRequest asks for the patch of an item's latest return from a worktree. Without such a
// return, it is that of the team's folder since the team's start. A Diff answers it.
type DiffRequest struct {
	Header
	Team string `json:"subject"`
	Item string `json:"work,omitempty"`
}

func (*DiffRequest) Operation() Op { return OpDiff }

func (r *DiffRequest) Validate() error { return checkOptionalID(r.Item, slp.AnyItem) }

// A Diff is a patch, and what it is of.
type Diff struct {
	Title string `json:"title"`
	Patch string `json:"patch"`
}
