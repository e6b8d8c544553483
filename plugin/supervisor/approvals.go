package supervisor

import (
	"crypto/sha256"
	"errors"
	"fmt"

	"maestro/plugin/deliver"
	"maestro/plugin/deliver/linkserver"
	"maestro/runtime/api"
	"maestro/runtime/link"
	"maestro/runtime/slp"
	"maestro/store"
)

const refusedByHuman = "The human has refused this. Find another way, or ask with: maestro work note <id> \"<what you need>\" --blocked"

// Approvals returns the requests for which a team's linked seats await a person.
func (s *Supervisor) Approvals(team *store.Team) []api.Approval {
	var approvals []api.Approval
	for _, seat := range team.View().Seats {
		if seat.State == slp.Gone {
			continue
		}
		for _, asked := range s.env.Carrier.Approvals(s.seatTarget(team, seat.Name)) {
			digest := sha256.Sum256(fmt.Appendf(nil, "%q %#v", seat.Instance, asked))
			approvals = append(approvals, api.Approval{Approval: asked, Seat: seat.Name, Digest: fmt.Sprintf("%x", digest)})
		}
	}
	return approvals
}

// Approve allows or refuses the request with that digest, if it still waits.
func (s *Supervisor) Approve(team *store.Team, digest string, allow bool) error {
	gone := slp.Errorf(slp.InvalidState, "that request no longer waits, so nothing was done").Hintf("maestro board")
	for _, approval := range s.Approvals(team) {
		if approval.Digest != digest {
			continue
		}
		answer := link.Answer{Approval: approval.ID, Allow: allow}
		if !allow {
			answer.Message = refusedByHuman
		}
		err := s.env.Carrier.Approve(s.seatTarget(team, approval.Seat), answer)
		if errors.Is(err, linkserver.ErrNoApproval) || errors.Is(err, deliver.ErrNotLinked) {
			return gone
		}
		return err
	}
	return gone
}
