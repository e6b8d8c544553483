// Package profiles turns YAML templates into running seats: it resolves and pins the profiles, and
// hands each to its harness. Start at profile.go. What differs per harness is below profiles/harness.
package profiles

import (
	"maps"
	"slices"
	"strings"

	"maestro/packs"
	"maestro/profiles/harness"
	"maestro/runtime/slp"
)

// A Profile says how a seat's harness is started.
type Profile = harness.Profile

// A template is a profile's file. Its values keep their file and line until they are checked.
type template map[string]packs.Value

// fields says how each key of a template is read into a profile. A key with no value keeps the default.
func fields(p *Profile) packs.Fields {
	return packs.Fields{
		"harness":     packs.Set(&p.Harness, packs.Value.Short),
		"model":       packs.Set(&p.Model, packs.Value.Word),
		"effort":      packs.Set(&p.Effort, packs.Value.Short),
		"permission":  packs.Set(&p.Permission, packs.Value.Short),
		"sandbox":     packs.Set(&p.Sandbox, packs.Value.Short),
		"description": packs.Set(&p.Description, packs.Value.Short),
		"mandate": func(v packs.Value) (err error) {
			p.Mandate, err = v.Prose() // also when blank: YAML may have taken it all for a comment
			return err
		},
		"disallowed_tools": packs.Set(&p.DisallowedTools, packs.Value.List),
		"lean":             packs.Set(&p.Lean, packs.Value.Bool),
		"link": packs.Set(&p.Typed, func(v packs.Value) (bool, error) {
			linked, err := v.Bool()
			return !linked, err
		}),
	}
}

func parseTemplate(file packs.File, content []byte) (template, error) {
	t := template{}
	allowed := packs.Fields{"extends": t.set}
	for key := range fields(&Profile{}) {
		allowed[key] = t.set
	}
	if err := file.Decode(content, allowed); err != nil {
		return nil, err
	}
	return t, nil
}

func (t template) set(v packs.Value) error {
	t[v.Key] = v
	return nil
}

// profile reads a flattened template, and refuses what its harness cannot honour. auto is the
// harness of a profile that names none.
func (t template) profile(name, auto string) (Profile, error) {
	p := Profile{Name: name, Lean: true}
	readers := fields(&p)
	for _, key := range slices.Sorted(maps.Keys(readers)) {
		value, isSet := t[key]
		if !isSet {
			continue
		}
		if err := readers[key](value); err != nil {
			return Profile{}, err
		}
	}

	if p.Harness == "" || strings.EqualFold(p.Harness, "auto") {
		p.Harness = auto
	}
	h := Named(strings.ToLower(p.Harness))
	if h == nil {
		return Profile{}, t["harness"].Errorf("is %q, which Maestro does not know", p.Harness).
			Hintf("use one of: auto, %s", strings.Join(HarnessNames(), ", "))
	}
	p.Harness = h.Info().Name

	if err := t.checkTools(p, h); err != nil {
		return Profile{}, err
	}
	if err := t.settleChoices(&p, h.Info()); err != nil {
		return Profile{}, err
	}
	if err := t.checkWhole(p, h); err != nil {
		return Profile{}, err
	}
	return p, nil
}

// checkWhole refuses a key that its harness cannot honour beside the others.
func (t template) checkWhole(p Profile, h harness.Harness) error {
	if p.Typed && harness.NeedsLink(h) {
		return t.refusal(p, "link", "false").Hintf("remove the key: %s is never typed into", h.Info().Title)
	}
	checker, isChecker := h.(harness.ProfileChecker)
	if !isChecker {
		return nil
	}
	key, value, hint := checker.CheckProfile(p)
	if key == "" {
		return nil
	}
	return t.refusal(p, key, value).Hintf("%s", hint)
}

func (t template) checkTools(p Profile, h harness.Harness) error {
	limiter, isLimiter := h.(harness.ToolLimiter)
	for _, tool := range p.DisallowedTools {
		if !isLimiter {
			return t.refusal(p, "disallowed_tools", tool).Hintf("remove the key, or name another harness")
		}
		if !limiter.CanDisallow(tool) {
			return t.refusal(p, "disallowed_tools", tool).
				Hintf("list one tool an item, spelled as %s does, and leave the seat its shell: [Write, \"Bash(git push *)\"]", p.Harness)
		}
	}
	return nil
}

// settleChoices checks the keys that take one of a few words, and spells each as the harness does.
func (t template) settleChoices(p *Profile, info harness.Info) error {
	for _, choice := range []struct {
		key     string
		value   *string
		allowed []string
	}{
		{"effort", &p.Effort, info.Efforts},
		{"permission", &p.Permission, info.Permissions},
		{"sandbox", &p.Sandbox, info.Sandboxes},
	} {
		written := *choice.value
		if written == "" {
			continue
		}
		if len(choice.allowed) == 0 {
			return t.refusal(*p, choice.key, written).Hintf("remove the key, or name another harness")
		}
		i := slices.IndexFunc(choice.allowed, func(word string) bool { return strings.EqualFold(word, written) })
		if i < 0 {
			return t.refusal(*p, choice.key, written).Hintf("name another harness, or use one of: %s", strings.Join(choice.allowed, ", "))
		}
		*choice.value = choice.allowed[i]
	}
	return nil
}

func (t template) refusal(p Profile, key, value string) *slp.Error {
	return t[key].Errorf("%q cannot be honoured by %s, the harness of profile %s", value, p.Harness, p.Name)
}
