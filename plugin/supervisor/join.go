package supervisor

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"sync"
	"time"

	"maestro/profiles"
	"maestro/profiles/harness"
	"maestro/profiles/harness/linkclient"
	"maestro/runtime/api"
	"maestro/runtime/link"
	"maestro/runtime/slp"
)

// This file links a Hub agent whose harness loads nothing of Maestro's. The plugin process
// itself joins its conversation, and is then the link's client too.

type hubJoins struct {
	env Env
	// conversations has those that are joined, or are about to be.
	conversations sync.Map
}

// JoinCaller links the conversation in which a command of the Hub's runs. It does not block.
func (s *Supervisor) JoinCaller(caller api.Caller) {
	for name, conversation := range caller.Conversations {
		s.joins.join(profiles.Named(name), caller.Dirs[name], conversation, func() slp.HubTarget {
			return s.CallerAgent(caller, caller.Socket)
		})
	}
}

// rejoin takes up the link of a Hub agent that an earlier plugin process had joined.
func (j *hubJoins) rejoin(h harness.Harness, status link.Status, agent slp.HubTarget) {
	j.join(h, "", status.Conversation, func() slp.HubTarget { return agent })
}

func (j *hubJoins) join(h harness.Harness, configDir, conversation string, find func() slp.HubTarget) {
	joiner, joinable := h.(harness.Joiner)
	if !joinable {
		return
	}
	_, joined := j.conversations.LoadOrStore(conversation, true)
	if joined {
		return
	}
	if configDir == "" {
		configDir = h.ConfigDir(os.Getenv)
	}
	go func() {
		defer j.conversations.Delete(conversation)
		agent := find()
		client, err := linkclient.New(filepath.Join(j.env.Room.HubLink(h.Info().Name), link.AddressFile), agent.PaneID)
		if err != nil || agent.PID == 0 {
			return
		}
		ctx, end := context.WithCancelCause(context.Background())
		defer end(nil)
		go j.endWithProcess(ctx, agent.PID, end)
		joiner.Join(ctx, configDir, string(j.env.Room), conversation, client)
	}()
}

// endWithProcess is needed because a daemon keeps a conversation going after its pane has quit.
func (j *hubJoins) endWithProcess(ctx context.Context, pid int, end context.CancelCauseFunc) {
	for j.env.Processes.Alive(pid) {
		select {
		case <-ctx.Done():
			return
		case <-time.After(time.Second):
		}
	}
	end(errors.New("the agent has quit"))
}
