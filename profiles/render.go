package profiles

import (
	"cmp"
	"iter"
	"maps"
	"slices"
	"strings"

	"maestro/profiles/harness"
	"maestro/runtime/slp"
)

// A renderPlan is what it takes to bring the renders into line with a pin.
type renderPlan struct {
	paths   []string // of every render that should exist
	changes []renderChange
	err     error // the first; planning goes on past it, so that Stale can list every file
}

// A renderChange is a render to write or, with no content, to remove.
type renderChange struct {
	path    string
	content []byte
}

// Only returns the folders of these harnesses. Nothing is written for one that is not installed.
func (d Dirs) Only(harnesses []string) Dirs {
	only := Dirs{}
	for _, name := range harnesses {
		only[name] = d[name]
	}
	return only
}

// Render brings the renders into line with the pin, and returns the paths of all of them.
// A failure need stop nobody: a launch writes whatever it needs by itself.
func (p Pin) Render(dirs Dirs) ([]string, error) {
	if err := keepTrust(dirs, ""); err != nil {
		return nil, err
	}
	plan := p.planRenders(dirs)
	if plan.err != nil {
		return nil, plan.err
	}
	for _, change := range plan.changes {
		if err := change.apply(); err != nil {
			return nil, err
		}
	}
	return plan.paths, nil
}

func (c renderChange) apply() error {
	if c.content == nil {
		return harness.RemoveFile(c.path)
	}
	return harness.WriteFile(c.path, c.content)
}

// Stale returns the renders that are missing, out of date, left over, or in the way.
func (p Pin) Stale(dirs Dirs) []string {
	var paths []string
	for _, change := range p.planRenders(dirs).changes {
		paths = append(paths, change.path)
	}
	return paths
}

func (p Pin) planRenders(dirs Dirs) renderPlan {
	var plan renderPlan
	for harnessName, renderer := range renderers(dirs) {
		dir := dirs[harnessName]
		found := harness.FindRenders(renderer, dir)
		for _, name := range p.names() {
			profile := p.Profiles[name]
			if profile.Harness != harnessName { // its settings are another harness's words
				profile = Profile{Name: name, Description: profile.Description}
			}
			path := renderer.RenderPath(dir, harness.Prefix+name)
			plan.paths = append(plan.paths, path)
			content, upToDate, err := harness.PlanRender(renderer, path, profile, p.renderedInstructions(name), inUse(found, name))
			if plan.err == nil {
				plan.err = err
			}
			if !upToDate {
				plan.changes = append(plan.changes, renderChange{path, content})
			}
		}
		for _, name := range slices.Sorted(maps.Keys(found)) {
			_, wanted := p.Profiles[name]
			isCopy := strings.Contains(name, harness.TagSeparator)
			if !wanted && !isCopy && !inUse(found, name) {
				plan.changes = append(plan.changes, renderChange{path: found[name]})
			}
		}
	}
	return plan
}

// renderers yields, by name, the harnesses that have renders and a config folder in dirs.
func renderers(dirs Dirs) iter.Seq2[string, harness.Renderer] {
	return func(yield func(string, harness.Renderer) bool) {
		for _, h := range harnesses {
			name := h.Info().Name
			renderer, ok := h.(harness.Renderer)
			if !ok || dirs[name] == "" {
				continue
			}
			if !yield(name, renderer) {
				return
			}
		}
	}
}

// inUse reports whether a running generation has launched a seat of the profile, and so has a copy of its render.
func inUse(renders map[string]string, profile string) bool {
	for name := range renders {
		if strings.HasPrefix(name, profile+harness.TagSeparator) {
			return true
		}
	}
	return false
}

// renderedInstructions are those of the role that the pack gives the profile to, or else a Peer's.
func (p Pin) renderedInstructions(profile string) string {
	for _, role := range seatRoles {
		if p.Seats[role] == profile {
			return p.Instructions(role, profile)
		}
	}
	return p.Instructions(slp.RolePeer, profile)
}

// keepTrust has the person's answers moved out of the renders that no seat reads any longer.
// endingTag is that of a generation which has just stopped, or "".
func keepTrust(dirs Dirs, endingTag string) error {
	for harnessName, renderer := range renderers(dirs) {
		keeper, keeps := renderer.(harness.TrustKeeper)
		if !keeps {
			continue
		}
		idle := idleRenders(harness.FindRenders(renderer, dirs[harnessName]), endingTag)
		if err := keeper.KeepTrust(dirs[harnessName], idle); err != nil {
			return err
		}
	}
	return nil
}

func idleRenders(found map[string]string, endingTag string) (paths []string) {
	running := maps.Clone(found)
	maps.DeleteFunc(running, func(name, _ string) bool { return strings.HasSuffix(name, harness.TagSeparator+endingTag) })
	for _, name := range slices.Sorted(maps.Keys(found)) {
		isRunningCopy := strings.Contains(name, harness.TagSeparator) && running[name] != ""
		if !isRunningCopy && !inUse(running, name) {
			paths = append(paths, found[name])
		}
	}
	return paths
}

// RemoveRenders removes every render and pinned copy with the trust given in them, and returns
// their paths. It leaves their folders.
func RemoveRenders(dirs Dirs) ([]string, error) {
	for harnessName, renderer := range renderers(dirs) {
		keeper, keeps := renderer.(harness.TrustKeeper)
		if !keeps {
			continue
		}
		if err := harness.RemoveFile(keeper.TrustPath(dirs[harnessName])); err != nil {
			return nil, err
		}
	}
	return removeRenders(dirs, "")
}

// RemoveCopies removes the pinned copies of the generation with this tag.
func RemoveCopies(dirs Dirs, tag string) error {
	trustErr := keepTrust(dirs, tag)
	_, err := removeRenders(dirs, harness.TagSeparator+tag)
	return cmp.Or(err, trustErr)
}

func removeRenders(dirs Dirs, nameSuffix string) ([]string, error) {
	var removed []string
	for harnessName, renderer := range renderers(dirs) {
		for name, path := range harness.FindRenders(renderer, dirs[harnessName]) {
			if !strings.HasSuffix(name, nameSuffix) {
				continue
			}
			if err := harness.RemoveFile(path); err != nil {
				return removed, err
			}
			removed = append(removed, path)
		}
	}
	slices.Sort(removed)
	return removed, nil
}
