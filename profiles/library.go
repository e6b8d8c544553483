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
	return s != "" && len(s) <= slp.MaxName && s[0] != '-' && !strings.Contains(s, harness.TagSeparator) &&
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
