// Package profiles turns YAML templates into running seats: it resolves and pins the profiles, and
// hands each to its harness. Start at profile.go. What differs per harness is below profiles/harness.
package profiles

import (
	"cmp"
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

var profileKeys = []string{"harness", "model", "effort", "permission", "sandbox", "disallowed_tools", "lean", "link", "description", "extends", "mandate"}

func parseTemplate(file packs.File, b []byte) (template, error) {
	t, fields := template{}, packs.Fields{}
	for _, key := range profileKeys {
		fields[key] = t.set
	}
	return t, file.Decode(b, fields)
}

func (t template) set(v packs.Value) error {
	t[v.Key] = v
	return nil
}

// profile settles the harness of a flattened template and refuses what that harness cannot honour.
func (t template) profile(name, auto string) (Profile, error) {
	p := Profile{Name: name, Lean: true}
	linked := true
	err := cmp.Or(
		read(t, "harness", packs.Value.Short, &p.Harness),
		read(t, "model", packs.Value.Word, &p.Model),
		read(t, "effort", packs.Value.Short, &p.Effort),
		read(t, "permission", packs.Value.Short, &p.Permission),
		read(t, "sandbox", packs.Value.Short, &p.Sandbox),
		read(t, "description", packs.Value.Short, &p.Description),
		read(t, "mandate", packs.Value.Prose, &p.Mandate),
		read(t, "disallowed_tools", packs.Value.List, &p.DisallowedTools),
		read(t, "lean", packs.Value.Bool, &p.Lean),
		read(t, "link", packs.Value.Bool, &linked),
	)
	if err != nil {
		return p, err
	}
	p.Typed = !linked
	if p.Harness == "" || strings.EqualFold(p.Harness, "auto") {
		p.Harness = auto
	}
	h := Named(strings.ToLower(p.Harness))
	if h == nil {
		return p, t["harness"].Errorf("is %q, which Maestro does not know", p.Harness).Hintf("use one of: auto, %s", strings.Join(harnessNames(), ", "))
	}
	info := h.Info()
	p.Harness = info.Name
	limiter, canDisallow := h.(harness.ToolLimiter)
	refuse := func(key, value string) *slp.Error {
		return t[key].Errorf("%q cannot be honoured by %s, the harness of profile %s", value, p.Harness, name)
	}
	for _, tool := range p.DisallowedTools {
		if !canDisallow {
			return p, refuse("disallowed_tools", tool).Hintf("remove the key, or name another harness")
		} else if !limiter.CanDisallow(tool) {
			return p, refuse("disallowed_tools", tool).
				Hintf("list one tool an item, spelled as %s does, and leave the seat its shell: [Write, \"Bash(git push *)\"]", p.Harness)
		}
	}
	choose := func(key string, value *string, choices []string) error {
		i := slices.IndexFunc(choices, func(choice string) bool { return strings.EqualFold(choice, *value) })
		if i >= 0 {
			*value = choices[i]
		} else if *value != "" {
			return refuse(key, *value).Hintf("name another harness, or use one of: %s", strings.Join(choices, ", "))
		}
		return nil
	}
	err = cmp.Or(choose("effort", &p.Effort, info.Efforts), choose("permission", &p.Permission, info.Permissions), choose("sandbox", &p.Sandbox, info.Sandboxes))
	return p, err
}

func read[T any](t template, key string, as func(packs.Value) (T, error), into *T) (err error) {
	if v, set := t[key]; set {
		*into, err = as(v)
	}
	return err
}
