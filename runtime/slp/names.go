package slp

import (
	"strconv"
	"strings"
)

// TeamSlug makes a team id from a folder's name.
func TeamSlug(folder string) string {
	words := strings.FieldsFunc(strings.ToLower(folder), func(r rune) bool { return !isAlphanumeric(r) })
	slug := strings.Join(words, "-")
	slug = strings.TrimRight(slug[:min(len(slug), MaxName)], "-")
	if slug == "" {
		return "team"
	}
	return slug
}

func isAlphanumeric(r rune) bool { return 'a' <= r && r <= 'z' || '0' <= r && r <= '9' }

// ParseAssignee reads the value of --to: the Lead, or a Peer with or without its prefix.
func ParseAssignee(to string) (Actor, error) {
	name := strings.ToLower(to)
	if Actor(name) == Lead {
		return Lead, nil
	}
	taken := name == string(Supervisor) || name == string(Hub) || name == string(Runtime)
	name = strings.TrimPrefix(name, peerPrefix)
	odd := strings.ContainsFunc(name, func(r rune) bool { return !isAlphanumeric(r) && r != '-' && r != '_' })
	if taken || odd || name == "" || len(name) > MaxName || !isAlphanumeric(rune(name[0])) {
		return "", Errorf(InvalidArgument, "%q cannot name a Peer: use up to %d letters, digits, - and _", Shorten(to, 60), MaxName).
			Hintf(`maestro work add "<objective>" --to api`)
	}
	return Actor(peerPrefix + name), nil
}

// AgentName makes a seat's name in Herdr, which allows 32 characters. A suffix, if given,
// tells it from a name that is taken, and survives the cut.
func AgentName(seat Actor, team, suffix string) string {
	const limit = 32
	name := string(seat) + "-" + team
	if suffix != "" {
		suffix = "-" + suffix
	}
	return name[:min(len(name), limit-len(suffix))] + suffix
}

// The kinds of record that an id can name.
const (
	WorkRecord        = 'w'
	DecisionRecord    = 'd'
	HubDecisionRecord = 'h'
)

// The sets of kinds that ParseRef takes.
const (
	AnyItem     = "w"
	AnyDecision = "dh"
	AnyRecord   = "wdh"
)

// A Ref is a parsed id such as w3, shop:d1 or h2.
type Ref struct {
	Team   string
	Kind   byte
	Number int
}

// ParseRef reads an id in any letter case. kinds lists the record kinds that fit.
func ParseRef(id, kinds string) (Ref, error) {
	team, local, qualified := strings.Cut(strings.ToLower(strings.TrimSpace(id)), ":")
	if !qualified {
		team, local = "", team
	}
	kindFits := len(local) > 1 && strings.Contains(kinds, local[:1])
	// A decision of the Hub's belongs to no team.
	if kindFits && (!qualified || team != "" && local[0] != HubDecisionRecord) {
		if number, err := strconv.ParseUint(local[1:], 10, 31); err == nil && number > 0 {
			return Ref{team, local[0], int(number)}, nil
		}
	}
	return Ref{}, Errorf(InvalidArgument, "%q is not an id such as %c1", Shorten(id, 60), kinds[0]).
		Hintf("maestro status lists the ids; at the Hub they follow the team's name, as in shop:w1")
}

func (r Ref) String() string {
	local := string(r.Kind) + strconv.Itoa(r.Number)
	if r.Team == "" {
		return local
	}
	return r.Team + ":" + local
}

// A WorkID numbers an item in its project.
type WorkID int

func (id WorkID) String() string { return Ref{Kind: WorkRecord, Number: int(id)}.String() }

// For writes the id as reader must type it: the Hub needs the team.
func (id WorkID) For(reader Actor, team string) string {
	if reader == Hub {
		return team + ":" + id.String()
	}
	return id.String()
}
