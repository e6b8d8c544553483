package pi

import (
	"encoding/json"

	"maestro/profiles/harness/script"
	"maestro/runtime/link"
	"maestro/runtime/slp"
)

// data has the fields of all the extension's events.
type data struct {
	Aborted bool `json:"aborted"`
	Status  int  `json:"status"`
	// pi's names for the counts are Maestro's.
	slp.Tokens
}

// Decode implements harness.LinkDecoder.
func (Harness) Decode(raw, memory json.RawMessage) ([]link.Event, json.RawMessage, error) {
	return script.Decode(raw, memory, apply)
}

func apply(s *script.Session, kind string, d data) (known bool) {
	switch kind {
	case "turn_start":
		s.Begin()
	case "agent_settled":
		s.End(d.Aborted)
	case "ui_prompt_start":
		s.Open("")
	case "ui_prompt_end":
		s.Close("")
	case "session_before_compact":
		s.Compacting = true
	case "session_compact", "session_compact_failed":
		s.Compacting = false
	case "failure":
		s.Fail(d.Status)
	case "usage":
		s.Count(d.Tokens)
	default:
		return false
	}
	return true
}
