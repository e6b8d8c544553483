package worktree

import (
	"errors"
	"maps"
	"slices"
	"strings"
)

// A Peer's items share its worktree, and each is reviewed alone. So a snapshot names the items that
// the Peer held, and a return brings only what changed while its own item was among them.

// A step is what leads from one snapshot to the next. own says that it belongs to the item in question.
type step struct {
	from, to string
	own      bool
}

func (s scratch) steps(h history, item string) (steps []step, err error) {
	out, err := s.run("rev-list", "--first-parent", "--reverse", "--format=%b", h.base+".."+h.tip, "--")
	for _, snapshot := range strings.Split(out, "commit ")[1:] {
		words := strings.Fields(snapshot)
		steps = append(steps, step{h.base, words[0], len(words) == 1 || slices.Contains(words[1:], item)})
		h.base = words[0]
	}
	return steps, err
}

// ownHistory returns h as it would be if the Peer had had no other item.
func (t Tree) ownHistory(s scratch, h history, item string) (history, error) {
	steps, err := s.steps(h, item)
	if err != nil || !slices.ContainsFunc(steps, func(s step) bool { return !s.own }) {
		return h, err
	}
	steps = steps[slices.IndexFunc(steps, func(s step) bool { return s.own }):]
	edits, err := s.replay(steps)
	if err != nil {
		return h, err
	}
	if _, err := s.run("read-tree", steps[0].from); err != nil {
		return h, err
	}
	own, subject := history{tip: steps[0].from}, baseSubject
	for _, files := range edits {
		unwritten := s.setEntries(files)
		tree, err := s.run("write-tree")
		if err = errors.Join(unwritten, err); err == nil {
			own.tip, err = s.commit(tree, subject, own.tip)
		}
		if err != nil {
			return h, err
		}
		if own.base == "" {
			own.base, subject = own.tip, snapshotSubject+own.tip
		}
	}
	return own, t.setRef(t.Ref+"/return-"+own.tip, own.tip)
}

// replay returns each file as the item first found it, and then what each step makes of those.
// Where two items have written the same lines, the file is taken as the worktree had it.
func (s scratch) replay(steps []step) (edits []map[string]entry, err error) {
	found, now := map[string]entry{}, map[string]entry{}
	edits = append(edits, found)
	for _, step := range steps {
		changes, err := s.diff(step.from, step.to)
		if err != nil {
			return nil, err
		}
		before, after := map[string]entry{}, map[string]entry{}
		for _, c := range changes {
			if _, seen := found[c.path]; !seen && !step.own {
				continue
			} else if !seen {
				found[c.path], now[c.path] = c.from, c.from
			}
			made, apart, err := s.takeStep(c, step.own, found[c.path], now[c.path])
			if err != nil && !errors.Is(err, errMarked) {
				return nil, err
			}
			if after[c.path] = made; !apart {
				before[c.path], after[c.path] = c.from, c.to
			}
		}
		if maps.Copy(now, after); len(before) > 0 {
			edits = append(edits, before)
		}
		edits = append(edits, after)
	}
	return edits, nil
}

// takeStep returns what a change makes of the item's file, and whether the items can be kept apart in it.
func (s scratch) takeStep(c change, own bool, found, now entry) (made entry, apart bool, err error) {
	if own {
		return s.merge(now, []entry{c.from, c.to})
	}
	again, clean, err := s.merge(c.to, []entry{found, now})
	return now, clean && again == c.to, err
}
