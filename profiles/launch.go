package profiles

import (
	"maps"

	"maestro/profiles/harness"
	"maestro/runtime/slp"
)

// A Launch is one start of a seat's harness.
type Launch struct {
	Role    slp.Role
	Profile string
	Dirs    Dirs // as the pane's shell has them
	Cwd     string
	Folder  string            // private to the seat and not writable by it
	Channel string            // the one folder to make writable
	Env     map[string]string // must reach the seat's commands
	Tag     string            // the generation's, for pinned copies
	Resume  string            // a conversation to go on with, if it still can be
	Prompt  string
	Own     harness.Own
	Link    string // the address file of its link, or "" for none
	Project slp.ProjectConfig
}

// Prepare writes the files that a seat starts from, and returns its command line and the
// variables to set. argv[0] is a bare name, to look up on PATH.
func (p Pin) Prepare(launch Launch) (argv []string, env map[string]string, err error) {
	h, seat, err := p.seat(launch)
	if err != nil {
		return nil, nil, err
	}
	command, err := h.Launch(seat)
	if err != nil {
		return nil, nil, err
	}
	env = map[string]string{}
	maps.Copy(env, command.Env)
	maps.Copy(env, launch.Env)
	argv = []string{h.Info().Program}
	if !command.HoldsOwn && !launch.Own.Fixed {
		argv = append(argv, launch.Own.Flags...)
	}
	return append(argv, command.Args...), env, nil
}

// Hindrances names the person's settings that would keep a launch from its work.
func (p Pin) Hindrances(launch Launch) []string {
	h, seat, _ := p.seat(launch)
	var found []string
	if hinderer, ok := h.(harness.Hinderer); ok {
		found = hinderer.Hindrances(seat)
	}
	if launch.Own.Unknown {
		found = append(found, "may override what your own command adds: it names the harness by a path, so put that folder on PATH instead")
	}
	return found
}

// seat looks up a launch's profile and harness.
func (p Pin) seat(launch Launch) (harness.Harness, harness.Seat, error) {
	profile, err := p.Profile(launch.Profile)
	if err != nil {
		return nil, harness.Seat{}, err
	}
	h := Named(profile.Harness)
	if h == nil {
		return nil, harness.Seat{}, slp.Errorf(slp.HarnessNotFound, "this Maestro does not know the harness %q", profile.Harness).
			Hintf("install the version that started the team")
	}
	configDir := launch.Dirs[profile.Harness]
	if configDir == "" {
		return nil, harness.Seat{}, slp.Errorf(slp.HarnessNotFound, "the config folder of %s is unknown", profile.Harness).
			Hintf("set HOME in the pane's shell")
	}
	seat := harness.Seat{
		Role:         launch.Role,
		Profile:      profile,
		Instructions: p.Instructions(launch.Role, profile.Name),
		Prompt:       launch.Prompt,
		Allow:        launch.Project.Allow,
		Check:        launch.Project.Check,
		Own:          launch.Own,

		Cwd:       launch.Cwd,
		ConfigDir: configDir,
		Folder:    launch.Folder,
		Channel:   launch.Channel,
		Env:       launch.Env,
		Link:      launch.Link,

		Tag:                  launch.Tag,
		RenderedInstructions: p.renderedInstructions(profile.Name),
		Profiles:             p.names(),
	}
	if canResume(h, configDir, launch.Resume) {
		seat.Resume = launch.Resume
	}
	return h, seat, nil
}

// canResume is asked first, because a harness that is told to resume what it does not have quits.
func canResume(h harness.Harness, configDir, conversation string) bool {
	if !IsConversationID(conversation) {
		return false
	}
	transcriber, ok := h.(harness.Transcriber)
	return !ok || len(transcriber.Transcripts(configDir, conversation)) > 0
}
