// Package slp is the protocol of a supervised team, as pure code: four roles, four work
// states, what a seat owes, the notices that tell it so, and the team's outcome.
// Start at lifecycle.go.
package slp

import "strings"

// A Role is a place in the team's hierarchy.
type Role string

// The four roles.
const (
	RoleHub        Role = "hub-supervisor"
	RoleSupervisor Role = "team-supervisor"
	RoleLead       Role = "lead"
	RolePeer       Role = "peer"
)

// An Actor is whoever writes a record: a seat, the Hub Supervisor or the runtime.
type Actor string

// The actors that every team has. A Peer is "peer-" and its name.
const (
	Hub        Actor = "hub-supervisor"
	Supervisor Actor = "team-supervisor"
	Lead       Actor = "lead"
	Runtime    Actor = "runtime"
)

const peerPrefix = "peer-"

// Role returns the actor's role.
func (a Actor) Role() Role {
	if strings.HasPrefix(string(a), peerPrefix) {
		return RolePeer
	}
	return Role(a)
}

// Above returns who reviews the actor's work and answers its questions.
func (a Actor) Above() Actor {
	switch a.Role() {
	case RolePeer:
		return Lead
	case RoleLead:
		return Supervisor
	default:
		return Hub
	}
}

// Outranks reports whether a stands anywhere above b.
func (a Actor) Outranks(b Actor) bool { return a.rank() > b.rank() }

func (a Actor) rank() int {
	switch a.Role() {
	case RolePeer:
		return 1
	case RoleLead:
		return 2
	case RoleSupervisor:
		return 3
	case RoleHub:
		return 4
	default:
		return 0
	}
}
