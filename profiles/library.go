package profiles

import (
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"maestro/packs"
	"maestro/profiles/harness"
	"maestro/runtime/slp"
)

// A library holds the templates by name.
type library struct{ shipped, own map[string]template }

func loadLibrary(dir string) (library, error) {
	lib := library{shipped: map[string]template{}, own: map[string]template{}}
	entries, _ := embedded.ReadDir("templates")
	for _, entry := range entries {
		content, _ := embedded.ReadFile("templates/" + entry.Name())
		t, err := parseTemplate(packs.File{Path: entry.Name(), Code: slp.InvalidProfile}, content)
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
	isYAML := extension == ".yaml" || extension == ".yml"
	if !isYAML || strings.HasPrefix(base, ".") {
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
	content, _, err := file.Read()
	if err != nil {
		return err
	}
	t, err := parseTemplate(file, content)
	if err != nil {
		return err
	}
	lib.own[name] = t
	return nil
}

// isName reports whether s is safe in a file name, a pattern and a command line.
func isName(s string) bool {
	if s == "" || len(s) > slp.MaxName || s[0] == '-' || strings.Contains(s, harness.TagSeparator) {
		return false
	}
	return strings.Trim(s, "abcdefghijklmnopqrstuvwxyz0123456789-_") == ""
}

func (lib library) names() []string {
	names := slices.AppendSeq(slices.Collect(maps.Keys(lib.shipped)), maps.Keys(lib.own))
	slices.Sort(names)
	return slices.Compact(names)
}

// flatten lays a profile's own keys over those it extends, and those over its shipped template.
// chain holds the profiles that extend it.
func (lib library) flatten(name string, chain []string) (template, error) {
	inherited, err := lib.inherited(name, chain)
	if err != nil {
		return nil, err
	}
	flat := template{}
	maps.Copy(flat, lib.shipped[name])
	maps.Copy(flat, inherited)
	maps.Copy(flat, lib.own[name])
	return flat, nil
}

// inherited returns the flattened template that a profile extends, or nil.
func (lib library) inherited(name string, chain []string) (template, error) {
	extends, isSet := lib.own[name]["extends"]
	if !isSet {
		return nil, nil
	}
	parent, err := extends.Short()
	if err != nil {
		return nil, err
	}
	parent = strings.ToLower(parent)
	chain = append(chain, name)
	extendsItsShippedSelf := parent == name && lib.shipped[name] != nil
	switch {
	case parent == "" || extendsItsShippedSelf:
		return nil, nil
	case slices.Contains(chain, parent):
		return nil, extends.Errorf("goes in a circle: %s, %s", strings.Join(chain, ", "), parent)
	case len(chain) >= slp.MaxExtends:
		return nil, extends.Errorf("makes a chain of more than %d profiles", slp.MaxExtends)
	case lib.own[parent] == nil && lib.shipped[parent] == nil:
		return nil, extends.Errorf("names %q, which is no profile", parent).Hintf("use one of: %s", strings.Join(lib.names(), ", "))
	}
	return lib.flatten(parent, chain)
}
