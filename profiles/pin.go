package profiles

import (
	"embed"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"maestro/packs"
	"maestro/profiles/harness"
	"maestro/runtime/slp"
)

//go:embed roles templates
var embedded embed.FS

// A Pin is all that a generation's seats read and start from. It is stored with the
// generation, so that neither an edit nor a newer binary changes a running team.
type Pin struct {
	Agreement string              `json:"agreement"`
	Roles     map[slp.Role]string `json:"roles"` // each role's text, with the part that all share
	Seats     map[slp.Role]string `json:"seats"` // profile names
	Profiles  map[string]Profile  `json:"profiles"`
}

var seatRoles = []slp.Role{slp.RolePeer, slp.RoleLead, slp.RoleSupervisor}

// Resolve pins the shipped profiles, the owner's in dir, and the pack that names them.
// `auto` becomes the first of the installed harnesses.
func Resolve(dir string, pack packs.Pack, installed []string) (Pin, error) {
	lib, err := loadLibrary(dir)
	if err != nil {
		return Pin{}, err
	}
	pin := Pin{
		Agreement: pack.Agreement,
		Roles:     map[slp.Role]string{},
		Seats:     maps.Clone(pack.Profiles),
		Profiles:  map[string]Profile{},
	}
	auto := HarnessNames()[0]
	if len(installed) > 0 {
		auto = installed[0]
	}
	for _, name := range lib.names() {
		flat, err := lib.flatten(name, nil)
		if err != nil {
			return Pin{}, err
		}
		pin.Profiles[name], err = flat.profile(name, auto)
		if err != nil {
			return Pin{}, err
		}
	}
	for _, role := range seatRoles {
		pin.Roles[role] = paragraphs(roleText(string(role)), roleText("common"))
		if role == slp.RoleLead {
			pin.Roles[role] = paragraphs(pin.Roles[role], pin.peerChoices())
		}
		if _, err := pin.Profile(pin.Seats[role]); err != nil {
			absent := pack.Named[role].Errorf("has the profile %q, which does not exist", pin.Seats[role])
			absent.Code = slp.ProfileNotFound
			return Pin{}, absent.Hintf("write %s/%s.yaml, or name one of these in SLP.md: %s", dir, pin.Seats[role], strings.Join(pin.names(), ", "))
		}
		if err := pin.checkLengths(role); err != nil {
			return Pin{}, err
		}
	}
	return pin, nil
}

// peerChoices tells the Lead of the profiles that a Peer can have. With only one, there is nothing to tell.
func (p Pin) peerChoices() string {
	const listed = 12
	names := slices.DeleteFunc(p.names(), func(name string) bool { return !p.isForPeers(name) })
	if len(names) < 2 {
		return ""
	}
	lines := slp.FirstFew(names, listed, func(name string) string {
		profile := p.Profiles[name]
		return fmt.Sprintf("%s, on %s: %s", name, profile.Harness, profile.Description)
	})
	return "A new Peer has the team's own profile. Where the objective or a description calls for another, add `--profile <name>`:\n- " +
		strings.Join(lines, "\n- ")
}

// isForPeers leaves out the profiles of the two supervising seats, shipped or named in the pack.
func (p Pin) isForPeers(name string) bool {
	if strings.EqualFold(name, p.Seats[slp.RolePeer]) {
		return true
	}
	return !slices.ContainsFunc([]slp.Role{slp.RoleLead, slp.RoleSupervisor}, func(role slp.Role) bool {
		return name == string(role) || strings.EqualFold(name, p.Seats[role])
	})
}

// checkLengths makes sure that every profile's harness can be given a role's instructions.
func (p Pin) checkLengths(role slp.Role) error {
	for _, name := range p.names() {
		harnessName := p.Profiles[name].Harness
		limiter, isLimiter := Named(harnessName).(harness.InstructionLimiter)
		if isLimiter && !limiter.Fits(p.Instructions(role, name)) {
			return slp.Errorf(slp.InvalidProfile, "the mandate of %s and the agreement are too long for %s's command line", name, harnessName).
				Hintf("keep the two under 100 KiB together")
		}
	}
	return nil
}

// PinOf returns what a generation has pinned.
func PinOf(g *slp.Generation) (Pin, error) {
	var pin Pin
	err := json.Unmarshal(g.Pin, &pin)
	return pin, err
}

func (p Pin) names() []string { return slices.Sorted(maps.Keys(p.Profiles)) }

// Profile returns a pinned profile, by its name in any letter case.
func (p Pin) Profile(name string) (Profile, error) {
	profile, found := p.Profiles[strings.ToLower(name)]
	if !found {
		return Profile{}, slp.Errorf(slp.ProfileNotFound, "there is no profile %.60q", name).
			Hintf("use one of: %s", strings.Join(p.names(), ", "))
	}
	return profile, nil
}

// Instructions returns all that a seat is told on top of its harness's own system prompt.
func (p Pin) Instructions(role slp.Role, profile string) string {
	pinned := p.Profiles[strings.ToLower(profile)]
	return paragraphs(reword(p.Roles[role], Quirks(pinned.Harness)),
		titled("Your mandate", pinned.Mandate),
		titled("Working agreement", p.Agreement)) + "\n"
}

// HubInstructions returns the Hub Supervisor's role.
func HubInstructions() string { return roleText(string(slp.RoleHub)) + "\n" }

func roleText(name string) string {
	b, _ := embedded.ReadFile("roles/" + name + ".md")
	return strings.TrimSpace(string(b))
}

func titled(title, text string) string {
	if text == "" {
		return ""
	}
	return "## " + title + "\n" + text
}

func paragraphs(parts ...string) string {
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), "\n\n")
}
