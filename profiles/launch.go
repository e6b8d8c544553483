package profiles

import (
	"maps"
	"slices"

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
}

// A seat is a launch with its profile looked up.
type seat struct {
	Launch
	pin          Pin
	profile      Profile
	instructions string
	dir          string // the harness's config folder
}

// seatCommands are all that a seat is granted, each with any arguments.
var seatCommands = []string{"maestro status", "maestro work", "maestro decide", "maestro team stop", "herdr agent prompt"}

// Prepare writes the files that a seat starts from, and returns its command line and the
// variables to set. argv[0] is the harness's bare name.
func (p Pin) Prepare(l Launch) (argv []string, env map[string]string, err error) {
	profile, err := p.Profile(l.Profile)
	if err != nil {
		return nil, nil, err
	}
	h := harnessNamed(profile.Harness)
	if h == nil {
		return nil, nil, slp.Errorf(slp.HarnessNotFound, "this Maestro does not know the harness %q", profile.Harness).Hintf("install the version that started the team")
	}
	s := seat{l, p, profile, p.Instructions(l.Role, profile.Name), l.Dirs[h.name()]}
	if s.dir == "" {
		return nil, nil, slp.Errorf(slp.HarnessNotFound, "the config folder of %s is unknown", h.name()).Hintf("set HOME in the pane's shell")
	}
	// A harness that is told to resume what it does not have quits.
	if len(transcripts(h, s.dir, s.Resume)) == 0 {
		s.Resume = ""
	}
	args, err := h.launch(s)
	if err != nil {
		return nil, nil, err
	}
	env = map[string]string{}
	maps.Copy(env, l.Env)
	return slices.Concat([]string{h.name()}, args, []string{"--", l.Prompt}), env, nil
}

// option returns a flag with its value, or nothing for no value.
func option(flag, value string) []string {
	if value == "" {
		return nil
	}
	return []string{flag + "=" + value}
}

// HubFiles returns the files, by their path in the Hub room, that let an agent started there
// by hand run the Hub's commands and write to its channel.
func HubFiles(channel string) map[string][]byte {
	files := map[string][]byte{}
	for _, h := range harnesses {
		maps.Copy(files, h.hubFiles(channel))
	}
	return files
}
