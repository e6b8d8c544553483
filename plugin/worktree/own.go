package worktree

import (
	"errors"
	"maps"
	"slices"
	"strings"
)

// A Peer's items share its worktree, and each is reviewed alone. So a snapshot names the items that
// the Peer held, and a return brings only what changed while its own item was among them.

// A Return says which of a Peer's items is being returned.
type Return struct {
	Item string
	// Held are all the items that the Peer holds.
	Held      []string
	Cancelled func(item string) bool
}

// A step is what leads from one snapshot to the next.
type step struct {
	from, to string
	held     []string
	brought  bool
}

// steps returns those of h from the item's first on.
func (s scratch) steps(h history, item string) (steps []step, err error) {
	out, err := s.run("rev-list", "--first-parent", "--reverse", "--format=%b", h.base+".."+h.tip, "--")
	from := h.base
	for _, snapshot := range strings.Split(out, "commit ")[1:] {
		words := strings.Fields(snapshot)
		held := words[min(2, len(words)):]
		if brought := len(held) == 0 || slices.Contains(held, item); brought || steps != nil {
			steps = append(steps, step{from, words[0], held, brought})
		}
		from = words[0]
	}
	return steps, err
}

// saveReturn is save, but returns the history as it would be if the Peer had had no other item.
func (t Tree) saveReturn(s scratch, h history, r Return) (own history, nested []string, err error) {
	steps, err := s.steps(h, r.Item)
	if err != nil {
		return h, nil, err
	}
	steps = append(steps, step{from: h.tip, brought: true})
	own, nested, err = t.save(s, h, steps[0].from, r.Held...)
	own.base, steps[len(steps)-1].to = steps[0].from, own.tip
	if err == nil && slices.ContainsFunc(steps, func(s step) bool { return !s.brought }) {
		own, err = t.rewrite(s, steps, r)
	}
	return own, nested, err
}

// rewrite makes a history of the steps to bring, between which other items have been returned.
func (t Tree) rewrite(s scratch, steps []step, r Return) (h history, err error) {
	edits, apart, err := s.replay(steps)
	if err == nil && !apart {
		// Half of an item may be half of a rename, so those that came between come in whole.
		for i, step := range steps {
			steps[i].brought = step.brought || slices.ContainsFunc(step.held, func(item string) bool { return !r.Cancelled(item) })
		}
		edits, _, err = s.replay(steps)
	}
	if err == nil {
		h, err = s.commitEdits(steps[0].from, edits)
	}
	if err != nil {
		return h, err
	}
	return h, t.setRef(t.Ref+"/return-"+h.tip, h.tip)
}

// commitEdits makes a base of the first edit, and a snapshot of each later one.
func (s scratch) commitEdits(parent string, edits []map[string]entry) (h history, err error) {
	if _, err := s.run("read-tree", parent); err != nil {
		return h, err
	}
	h.tip = parent
	subject := baseSubject
	for _, files := range edits {
		unwritten := s.setEntries(files)
		tree, err := s.run("write-tree")
		if err = errors.Join(unwritten, err); err == nil {
			h.tip, err = s.commit(tree, subject, h.tip)
		}
		if err != nil {
			return h, err
		}
		if h.base == "" {
			h.base, subject = h.tip, snapshotSubject+h.tip
		}
	}
	return h, nil
}

// replay returns each file as the steps to bring first found it, and then what each makes of those.
// apart says that the other steps have kept clear of their lines.
func (s scratch) replay(steps []step) (edits []map[string]entry, apart bool, err error) {
	found, now := map[string]entry{}, map[string]entry{}
	edits, apart = append(edits, found), true
	for _, step := range steps {
		changes, err := s.diff(step.from, step.to)
		if err != nil {
			return nil, false, err
		}
		made := map[string]entry{}
		for _, c := range changes {
			_, seen := found[c.path]
			untouched := true
			switch {
			case step.brought && !seen:
				found[c.path], made[c.path] = c.from, c.to
			case step.brought:
				made[c.path], untouched, err = s.transplant(c, now[c.path])
			case seen:
				untouched, err = s.yields(c.to, found[c.path], now[c.path], c.to)
			}
			if apart = apart && untouched; err != nil && !errors.Is(err, errMarked) {
				return nil, false, err
			}
		}
		if maps.Copy(now, made); step.brought {
			edits = append(edits, made)
		}
	}
	return edits, apart, nil
}

// transplant makes a change in a file that lacks the other items' lines. apart says that it needed
// none of those. If it cannot be made without them, the file is as the worktree had it.
func (s scratch) transplant(c change, file entry) (made entry, apart bool, err error) {
	made, clean, err := s.merge(file, []entry{c.from, c.to})
	if !clean {
		return c.to, false, err
	}
	apart, err = s.yields(c.from, file, made, c.to)
	return made, apart, err
}

// yields reports whether the change from one version to another, merged into file, gives want.
func (s scratch) yields(file, from, to, want entry) (bool, error) {
	got, clean, err := s.merge(file, []entry{from, to})
	return clean && got == want, err
}
