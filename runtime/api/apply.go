package api

// OpApply is slp apply.
const OpApply Op = "apply"

// ApplyRequest merges a snapshot into a project, or undoes that. A slp.Merge answers it.
type ApplyRequest struct {
	Header
	// Project is a real, absolute path.
	Project string `json:"subject"`
	Commit  string `json:"text"`
	Undo    bool   `json:"undo,omitempty"`
}

func (*ApplyRequest) Operation() Op { return OpApply }

func (r *ApplyRequest) Validate() error { return checkName(r.Project) }
