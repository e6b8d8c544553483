// Package profiles turns YAML templates into running seats. It resolves and pins the
// profiles, and holds all that differs per harness: the render, the launch line, the input
// box and the transcript. Start at profile.go; to add a harness, see harness.go.
package profiles

import (
	"cmp"
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"maestro/packs"
	"maestro/runtime/slp"
)

// A Profile says how a seat's harness is started. What is empty is left to the user's own settings.
type Profile struct {
	Name            string   `json:"name"`
	Harness         string   `json:"harness"`
	Model           string   `json:"model,omitempty"`
	Effort          string   `json:"effort,omitempty"`
	Permission      string   `json:"permission,omitempty"`
	Sandbox         string   `json:"sandbox,omitempty"`
	Description     string   `json:"description,omitempty"`
	Mandate         string   `json:"mandate,omitempty"`
	DisallowedTools []string `json:"disallowedTools,omitempty"`
}

// A template is a profile's file. Its values keep their file and line until they are checked.
type template map[string]packs.Value

var profileKeys = []string{"harness", "model", "effort", "permission", "sandbox", "disallowed_tools", "description", "extends", "mandate"}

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

// A library holds the templates by name.
type library struct{ shipped, own map[string]template }

func loadLibrary(dir string) (library, error) {
	lib := library{map[string]template{}, map[string]template{}}
	entries, _ := embedded.ReadDir("templates")
	for _, entry := range entries {
		b, _ := embedded.ReadFile("templates/" + entry.Name())
		t, err := parseTemplate(packs.File{Path: entry.Name(), Code: slp.InvalidProfile}, b)
		if err != nil {
			return lib, err
		}
		lib.shipped[strings.TrimSuffix(entry.Name(), ".yaml")] = t
	}
	entries, err := os.ReadDir(dir)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return lib, slp.Errorf(slp.InvalidProfile, "%v", err).Hintf("make %s a folder that you can read", dir)
	}
	for _, entry := range entries {
		if err := lib.add(filepath.Join(dir, entry.Name())); err != nil {
			return lib, err
		}
	}
	return lib, nil
}

// add reads one of the owner's files, and passes over what editors leave beside them.
func (lib library) add(path string) error {
	base := strings.ToLower(filepath.Base(path))
	extension := filepath.Ext(base)
	if strings.HasSuffix(base, ".yaml.txt") {
		return slp.Errorf(slp.InvalidProfile, "%s is read only under a name that ends in .yaml", path).Hintf("rename it")
	}
	if extension != ".yaml" && extension != ".yml" || strings.HasPrefix(base, ".") {
		return nil
	}
	name := strings.TrimSuffix(base, extension)
	if !isName(name) {
		return slp.Errorf(slp.InvalidProfile, "%q: a profile's name is up to %d letters (a to z), digits, _ and single -", path, slp.MaxName).Hintf("rename the file")
	}
	if lib.own[name] != nil {
		return slp.Errorf(slp.InvalidProfile, "%s is a second file for the profile %s", path, name).Hintf("remove or rename one of the two")
	}
	file := packs.File{Path: path, Code: slp.InvalidProfile}
	b, _, err := file.Read()
	if err == nil {
		lib.own[name], err = parseTemplate(file, b)
	}
	return err
}

// isName reports whether s is safe in a file name, a pattern and a command line.
func isName(s string) bool {
	return s != "" && len(s) <= slp.MaxName && s[0] != '-' && !strings.Contains(s, pinned) &&
		strings.Trim(s, "abcdefghijklmnopqrstuvwxyz0123456789-_") == ""
}

func (lib library) names() []string {
	names := slices.AppendSeq(slices.Collect(maps.Keys(lib.shipped)), maps.Keys(lib.own))
	slices.Sort(names)
	return slices.Compact(names)
}

// flatten lays a profile's own keys over those it extends, and those over its shipped template.
// chain holds the profiles that extend it.
func (lib library) flatten(name string, chain []string) (template, error) {
	flat, own := template{}, lib.own[name]
	maps.Copy(flat, lib.shipped[name])
	if extends, set := own["extends"]; set {
		parent, err := extends.Short()
		parent, chain = strings.ToLower(parent), append(chain, name)
		switch {
		case err != nil:
			return nil, err
		case parent == "" || parent == name && lib.shipped[name] != nil:
		case slices.Contains(chain, parent):
			return nil, extends.Errorf("goes in a circle: %s, %s", strings.Join(chain, ", "), parent)
		case len(chain) >= slp.MaxExtends:
			return nil, extends.Errorf("makes a chain of more than %d profiles", slp.MaxExtends)
		case lib.own[parent] == nil && lib.shipped[parent] == nil:
			return nil, extends.Errorf("names %q, which is no profile", parent).Hintf("use one of: %s", strings.Join(lib.names(), ", "))
		default:
			inherited, err := lib.flatten(parent, chain)
			if err != nil {
				return nil, err
			}
			maps.Copy(flat, inherited)
		}
	}
	maps.Copy(flat, own)
	return flat, nil
}

// profile settles the harness of a flattened template and refuses what that harness cannot honour.
func (t template) profile(name, auto string) (Profile, error) {
	p := Profile{Name: name}
	err := cmp.Or(
		read(t, "harness", packs.Value.Short, &p.Harness),
		read(t, "model", packs.Value.Word, &p.Model),
		read(t, "effort", packs.Value.Short, &p.Effort),
		read(t, "permission", packs.Value.Short, &p.Permission),
		read(t, "sandbox", packs.Value.Short, &p.Sandbox),
		read(t, "description", packs.Value.Short, &p.Description),
		read(t, "mandate", packs.Value.Prose, &p.Mandate),
		read(t, "disallowed_tools", packs.Value.List, &p.DisallowedTools),
	)
	if err != nil {
		return p, err
	}
	if p.Harness == "" || strings.EqualFold(p.Harness, "auto") {
		p.Harness = auto
	}
	h := harnessNamed(strings.ToLower(p.Harness))
	if h == nil {
		return p, t["harness"].Errorf("is %q, which Maestro does not know", p.Harness).Hintf("use one of: auto, %s", strings.Join(harnessNames(), ", "))
	}
	p.Harness = h.name()
	takes := h.takes()
	refuse := func(key, value string) *slp.Error {
		return t[key].Errorf("%q cannot be honoured by %s, the harness of profile %s", value, p.Harness, name)
	}
	for _, tool := range p.DisallowedTools {
		if takes.canDisallow == nil {
			return p, refuse("disallowed_tools", tool).Hintf("remove the key, or name another harness")
		} else if !takes.canDisallow(tool) {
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
	err = cmp.Or(choose("effort", &p.Effort, takes.efforts), choose("permission", &p.Permission, takes.permissions), choose("sandbox", &p.Sandbox, takes.sandboxes))
	return p, err
}

func read[T any](t template, key string, as func(packs.Value) (T, error), into *T) (err error) {
	if v, set := t[key]; set {
		*into, err = as(v)
	}
	return err
}
