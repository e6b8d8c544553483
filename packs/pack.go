// Package packs reads the owner's files: the pack, config.yaml, and, through one strict
// reader of small YAML mappings, the profiles. Start at pack.go.
package packs

import (
	"crypto/sha256"
	_ "embed"
	"fmt"
	"slices"
	"strings"

	"maestro/runtime/slp"
)

//go:embed SLP.md
var shipped string

// A Pack names each seat's profile and holds the working agreement that every seat reads.
type Pack struct {
	Version  string
	Digest   string
	Profiles map[slp.Role]string
	// Named holds where each profile is named, for errors.
	Named     map[slp.Role]Value
	Agreement string
	Bytes     []byte
}

// Digest returns the SHA-256 of a file, in hex.
func Digest(b []byte) string { return fmt.Sprintf("%x", sha256.Sum256(b)) }

// Shipped returns the pack that install seeds.
func Shipped() []byte { return []byte(shipped) }

// Load reads the pack at path.
func Load(path string) (Pack, error) {
	b, found, err := File{path, slp.InvalidPack}.Read()
	if err != nil {
		return Pack{}, err
	}
	if !found {
		return Pack{}, slp.Errorf(slp.PackMissing, "there is no pack at %s", path).Hintf("maestro install")
	}
	return Parse(path, b)
}

// Parse reads a pack. Errors call it name.
func Parse(name string, b []byte) (Pack, error) {
	file := File{name, slp.InvalidPack}
	front, agreement, err := splitFrontMatter(file, b)
	if err != nil {
		return Pack{}, err
	}
	pack := Pack{Digest: Digest(b), Profiles: map[slp.Role]string{}, Named: map[slp.Role]Value{}, Agreement: agreement, Bytes: b}

	roles := []slp.Role{slp.RoleSupervisor, slp.RoleLead, slp.RolePeer}
	seats := Fields{}
	for _, role := range roles {
		seats[string(role)] = func(v Value) error {
			profile, err := v.Short()
			pack.Profiles[role] = strings.ToLower(profile)
			pack.Named[role] = v
			return err
		}
	}
	seatsLine := 1
	err = file.Decode([]byte(front), Fields{
		"version": Set(&pack.Version, Value.Short),
		"profiles": func(v Value) error {
			seatsLine = v.Line
			return v.Mapping(seats)
		},
	})
	if err != nil {
		return Pack{}, err
	}
	if pack.Version == "" {
		return Pack{}, file.Errorf(1, "the front matter has no version").Hintf("add `version: 1` to the front matter of %s", name)
	}
	for _, role := range roles {
		if pack.Profiles[role] == "" {
			return Pack{}, file.Errorf(seatsLine, "no profile is named for %s", role).
				Hintf("add `%s: %s`, indented, under `profiles:` in %s", role, role, name)
		}
	}
	return pack, nil
}

// splitFrontMatter keeps the opening fence in the front matter, so that its lines keep their numbers.
func splitFrontMatter(file File, b []byte) (front, body string, err error) {
	text, err := file.Text(b)
	if err != nil {
		return "", "", err
	}
	isFence := func(line string) bool { return strings.TrimRight(line, " \t") == "---" }
	lines := strings.Split(text, "\n")
	open := slices.IndexFunc(lines, func(line string) bool { return strings.TrimSpace(line) != "" })
	if open < 0 || !isFence(lines[open]) {
		return "", "", file.Errorf(max(open, 0)+1, "the pack must start with front matter between two lines of ---").
			Hintf("add it, or move %s away and run: maestro install", file.Path)
	}
	length := slices.IndexFunc(lines[open+1:], isFence)
	if length < 0 {
		return "", "", file.Errorf(open+1, "the front matter that starts here has no closing ---")
	}
	end := open + 1 + length
	front = strings.Repeat("\n", open) + strings.Join(lines[open:end], "\n")
	body = strings.TrimSpace(strings.Join(lines[end+1:], "\n"))
	return front, body, nil
}
