package supervisor

import (
	"cmp"
	"os"
	"slices"

	"maestro/profiles"
	"maestro/runtime/api"
	"maestro/runtime/slp"
)

// Launch answers a launcher, or a runtime pane. path is the PATH of the pane's shell.
func (k *Keeper) Launch(seat *slp.Seat, c api.Caller, path string) (plan api.LaunchPlan, err error) {
	k.planning.RLock()
	defer k.planning.RUnlock()
	retyped, err := k.Claim(seat, c)
	if err == nil && seat.Name != slp.Runtime {
		plan, err = k.plan(seat, c, path)
	}
	plan.Retyped = retyped
	return plan, err
}

// Claim binds a launch to the launcher that asks for it. A launch is used once. retyped says
// that more than one line may have been typed.
func (k *Keeper) Claim(seat *slp.Seat, c api.Caller) (retyped bool, err error) {
	l := k.launch(seat)
	k.typing.Lock()
	defer k.typing.Unlock()
	refusal := error(ErrSpent)
	err = k.edit(seat, func(g *slp.Generation, seat *slp.Seat) {
		if g.Stopping() || seat.State == slp.Gone || seat.PID != 0 && seat.PID != c.PID {
			return
		}
		refusal, seat.PID, seat.HarnessDir = nil, c.PID, c.Dirs[seat.Harness]
		if seat.Name == slp.Runtime {
			seat.Become(slp.Ready, "", k.now())
		}
	})
	return l.typed != 1 || !l.counted, cmp.Or(err, refusal)
}

// ErrSpent refuses a launcher whose launch has been used or replaced.
var ErrSpent = &slp.Error{Code: slp.RoleUnproven, Message: "this launch has been used or replaced", Hint: "at the Hub: maestro team start <project>"}

// plan writes a claimed seat's pinned files, and says what its launcher is to run.
func (k *Keeper) plan(seat *slp.Seat, c api.Caller, path string) (plan api.LaunchPlan, err error) {
	g := k.Team.View().Generation
	pin, err := profiles.PinOf(g)
	if err != nil {
		return plan, err
	}
	if !slices.Contains(c.Harnesses, seat.Harness) {
		trouble := seat.Harness + " is not on the PATH of its pane's shell"
		return plan, cmp.Or(k.fail(seat, seat.PaneID, trouble), error(
			slp.Errorf(slp.HarnessNotFound, "%s", trouble).Hintf("put it on PATH in your shell's rc file, then: %s", g.RepairCommand())))
	}
	launch := profiles.Launch{
		Role: seat.Name.Role(), Profile: seat.Profile, Dirs: c.Dirs, Cwd: cmp.Or(seat.Worktree, g.Project), Tag: g.Tag,
		Folder: k.Room.SeatFolder(g, seat.Name), Channel: k.Room.SeatChannel(g, seat.Name), Prompt: g.FirstPrompt(seat),
	}
	launch.Env = map[string]string{
		slp.EnvHome: string(k.Room), slp.EnvInstance: seat.Instance, slp.EnvChannel: launch.Channel,
		"PATH": k.Room.Bin() + string(os.PathListSeparator) + path,
	}
	// A conversation on which the harness has quit twice may be what is at fault.
	if n := len(seat.Conversations); n > 0 && seat.Quits < 2 {
		launch.Resume = seat.Conversations[n-1]
	}
	if err := os.MkdirAll(launch.Channel, 0o700); err != nil {
		return plan, err
	}
	plan.Dir = launch.Cwd
	plan.Argv, plan.Env, err = pin.Prepare(launch)
	return plan, err
}
