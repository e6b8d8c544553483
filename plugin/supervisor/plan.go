package supervisor

import (
	"maps"
	"os"
	"strings"

	"maestro/plugin/shell"
	"maestro/profiles"
	"maestro/profiles/harness"
	"maestro/runtime/api"
	"maestro/runtime/show"
	"maestro/runtime/slp"
)

// plan writes a claimed seat's pinned files, and says what its launcher is to run.
func (k *keeper) plan(seat *slp.Seat, r *api.LaunchRequest) (plan api.LaunchPlan, err error) {
	g := k.team.View().Generation
	pin, err := profiles.PinOf(g)
	if err != nil {
		return plan, err
	}
	if r.Missing {
		return plan, k.failForNoHarness(g, seat)
	}
	plan.Dir = g.FolderOf(seat)
	plan.Setup, err = k.setUp(seat, r.Setup)
	if plan.Setup != "" || err != nil {
		return plan, err
	}
	launch, err := k.describeLaunch(g, seat, r, plan.Dir)
	if err != nil {
		return plan, err
	}
	if err := os.MkdirAll(launch.Channel, 0o700); err != nil {
		return plan, err
	}
	launch.Link, err = k.linkFor(seat, pin, launch)
	if err != nil {
		return plan, err
	}
	launch.Prompt, err = k.firstPrompt(seat, launch.Link != "")
	if err != nil {
		return plan, err
	}
	if err := k.noteHindrances(seat, pin, launch); err != nil {
		return plan, err
	}
	plan.Argv, plan.Env, err = pin.Prepare(launch)
	return plan, err
}

// failForNoHarness ends the launch, and returns what its launcher is to print.
func (k *keeper) failForNoHarness(g *slp.Generation, seat *slp.Seat) error {
	trouble := slp.Trouble{Kind: slp.TroubleNoHarness, Detail: seat.Harness}
	if err := k.fail(seat, seat.PaneID, trouble); err != nil {
		return err
	}
	return slp.Errorf(slp.HarnessNotFound, "%s", show.Trouble(trouble)).
		Hintf("put it on PATH in your shell's rc file, then: %s", g.RepairCommand())
}

// describeLaunch gathers what a harness is launched with, but for its link and its first prompt.
func (k *keeper) describeLaunch(g *slp.Generation, seat *slp.Seat, r *api.LaunchRequest, dir string) (profiles.Launch, error) {
	launch := profiles.Launch{
		Role:    seat.Name.Role(),
		Profile: seat.Profile,
		Dirs:    r.Caller.Dirs,
		Cwd:     dir,
		Tag:     g.Tag,
		Folder:  k.env.Room.SeatFolder(g, seat.Name),
		Channel: k.env.Room.SeatChannel(g, seat.Name),
	}
	launch.Project = g.Config.Project
	launch.Own = harness.Own{Flags: r.Flags, Fixed: r.FlagsFixed, Unknown: r.FlagsUnknown, Policy: r.Policy}
	var err error
	launch.Env, err = shell.SeatEnv(k.env.Room, launch.Folder, r.Path, r.Startup)
	if err != nil {
		return launch, err
	}
	launch.Env[slp.EnvInstance] = seat.Instance
	launch.Env[slp.EnvChannel] = launch.Channel
	// A conversation on which the harness has quit twice may be what is at fault.
	if seat.Quits < 2 {
		launch.Resume = seat.Conversation()
	}
	return launch, nil
}

// firstPrompt returns what a launch starts with. That is nothing for a restored seat that has no
// work, if its link can show that it is back, and for any seat of a paused team.
func (k *keeper) firstPrompt(seat *slp.Seat, linked bool) (string, error) {
	view := k.team.View()
	if view.Paused() {
		return "", k.edit(seat, func(_ *slp.Generation, seat *slp.Seat) { seat.Unprompted = true })
	}
	if seat.Unprompted {
		if linked && view.Concern(seat.Name) == nil {
			return "", nil
		}
		if err := k.edit(seat, func(_ *slp.Generation, seat *slp.Seat) { seat.Unprompted = false }); err != nil {
			return "", err
		}
	}
	prompt, err := k.env.Ops.FirstPrompt(k.team, seat.Name)
	if err != nil {
		prompt = view.ChallengeLine(seat) // the challenge needs no project store
	}
	return prompt, nil
}

// noteHindrances stores the person's settings that keep a seat from its work. The Lead's launch
// looks for its Peers' too, and for trust that they lack, since they start when nobody is watching.
func (k *keeper) noteHindrances(seat *slp.Seat, pin profiles.Pin, launch profiles.Launch) error {
	var found []string
	for _, hindrance := range pin.Hindrances(launch) {
		found = append(found, string(seat.Name)+" "+hindrance)
	}
	var untrusted profiles.Dirs
	if seat.Name == slp.Lead {
		untrusted = pin.Untrusted(k.team.View().Generation, launch.Dirs)
		launch.Profile = k.team.View().PeerProfile
		if pin.Profiles[launch.Profile].Harness != seat.Harness {
			launch.Own = harness.Own{}
		}
		for _, hindrance := range pin.Hindrances(launch) {
			found = append(found, "a Peer "+hindrance)
		}
	}
	lines := strings.Join(found, "\n")
	if lines == seat.Hindrances && maps.Equal(untrusted, seat.Untrusted) {
		return nil
	}
	return k.edit(seat, func(_ *slp.Generation, seat *slp.Seat) {
		seat.Hindrances = lines
		seat.Untrusted = untrusted
	})
}
