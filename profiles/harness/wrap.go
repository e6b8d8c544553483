package harness

import (
	"context"

	"maestro/profiles/harness/linkclient"
)

// WrapVariable, in a Command's Env, has the launcher call Wrap or Finish. It holds the link's address file.
const WrapVariable = "MAESTRO_WRAP"

// A Wrapper is linked by a process of Maestro's that stays in the pane and owns the harness.
type Wrapper interface {
	// Wrap runs the harness on the terminal, linked, given the arguments of an unlinked launch.
	// It returns nil when the harness has ended. If the link cannot be had or kept, it tells the
	// link why, and returns the arguments with which the launcher is to become the harness.
	Wrap(program string, args []string, addressFile string) (unlinked []string)
}

// A PolicyReader asks its harness what an organization has set. That happens in the launcher,
// since the person's command may work only in their own environment.
type PolicyReader interface {
	// ReadPolicy returns what Launch is to find in Own.Policy.
	ReadPolicy(program string) []byte
}

// A Finisher has the last word on a launch, in the launcher, which has the person's own environment.
type Finisher interface {
	// Finish may add to that environment. An error keeps the harness from starting.
	Finish(program, addressFile string) error
}

// A Joiner can link an agent that a person has started, from outside its pane.
type Joiner interface {
	// Join serves the link for a conversation that was begun in the folder cwd. When that may no
	// longer be the one on show, or the context ends, it tells the link why and returns.
	Join(ctx context.Context, configDir, cwd, conversation string, client *linkclient.Client)
}
