package supervisor

import (
	"cmp"
	"slices"
	"sync"
	"time"

	"maestro/plugin/deliver"
	"maestro/plugin/herdr"
	"maestro/plugin/notify"
	"maestro/runtime/slp"
	"maestro/store"
)

// Herdr is what a loop needs of a Herdr server.
type Herdr interface {
	deliver.Herdr
	notify.Herdr
	Snapshot() (herdr.Snapshot, error)
	ShellInFront(pane string) (bool, error)
	HasJob(pane string) (bool, error)
	CreateWorkspace(label, cwd string, env map[string]string) (herdr.Pane, error)
	CreateTab(workspace, label, cwd string, env map[string]string) (herdr.Pane, error)
	OpenPluginPane(plugin, entrypoint, beside string, env map[string]string) (herdr.Pane, error)
	RenamePane(id, label string) error
	RenameTab(id, label string) error
	RenameAgent(pane, name string) error
	RunLine(pane, line string) error
	ClosePane(id string) error
	CloseWorkspace(id string) error
	MoveOut(pane, label string) (herdr.Pane, error)
}

// A Keeper keeps the panes of one generation. Only Launch and Claim may be called from outside its loop.
type Keeper struct {
	Team             *store.Team
	Room             slp.Room
	Herdr            Herdr
	Now              func() time.Time
	Random           func() string
	Alive, Suspended func(pid int) bool
	// Repaint has a process draw its screen again.
	Repaint func(pid int)
	// Snapshot returns the server's layout as it was at some time since notBefore.
	Snapshot func(notBefore time.Time) (Layout, error)
	// Tokens counts what a seat has used, for the record of a stop.
	Tokens func(*slp.Seat) *slp.Tokens

	// Layout is the latest that Converge saw. HerdrUnreachable is set if it could not see one.
	Layout           Layout
	HerdrUnreachable bool
	// changedAt is when the keeper last changed the layout: older snapshots mislead.
	changedAt time.Time
	again     time.Time

	// typing orders the launcher's line and the launcher's claim, and guards launches.
	typing   sync.Mutex
	launches map[slp.Actor]*launch
	// planning keeps a launch from writing files after a stop has removed them.
	planning sync.RWMutex
}

// A launch is what is remembered, and not stored, about a seat's current launch.
type launch struct {
	instance string
	// openedAt is when a runtime pane was first seen open.
	openedAt time.Time
	// counted is set if this process has bound the pane, so that no earlier one has typed into it.
	counted bool
	// typed counts the launcher's lines, the last of them at typedAt.
	// question is the line of screen on which its shell seems stuck.
	typed            int
	typedAt          time.Time
	question, screen string
	// moved is the screen since the question, as it has been since movedAt.
	moved   string
	movedAt time.Time
	namedAt time.Time
	// alerted is what the seat above was last told.
	alerted string
	// seenAt is when it was last known to live, and missedAt when it was first missed.
	seenAt, missedAt time.Time
}

func (k *Keeper) launch(seat *slp.Seat) *launch {
	k.typing.Lock()
	defer k.typing.Unlock()
	if k.launches == nil {
		k.launches = map[slp.Actor]*launch{}
	}
	if l := k.launches[seat.Name]; l == nil || l.instance != seat.Instance {
		k.launches[seat.Name] = &launch{instance: seat.Instance}
	}
	return k.launches[seat.Name]
}

// missing returns the seats whose panes have been missed, and not yet given up.
func (k *Keeper) missing() map[slp.Actor]bool {
	missing := map[slp.Actor]bool{}
	for _, seat := range k.Team.View().Bindings() {
		missing[seat.Name] = !k.launch(seat).missedAt.IsZero()
	}
	return missing
}

// Hints are reasons for a Converge.
type Hints struct {
	// NotBefore is the age of the oldest layout that will do.
	NotBefore time.Time
	// Hasty believes a loss at first sight, since somebody waits for the answer.
	Hasty bool
	// Exited holds panes whose shells Herdr has said to have ended.
	Exited []string
}

// Converge takes the next steps. It returns when it wants to be called again, or zero if the
// panes are as they should be. An error from Herdr means unknown: nothing is concluded from it.
func (k *Keeper) Converge(hints Hints) (again time.Time, err error) {
	k.again = time.Time{}
	if k.Team.View().Stopping() {
		return k.again, k.stop()
	}
	if err := k.refresh(hints.NotBefore); err != nil {
		return k.again, err
	}
	if k.doubtful() {
		if err := k.refresh(k.Now()); err != nil {
			return k.again, err
		}
	}
	// One seat's trouble holds up no other.
	each := func(step func(*slp.Seat) error) {
		for _, seat := range k.Team.View().Bindings() {
			err = cmp.Or(err, step(k.Team.View().Seat(seat.Name)))
		}
	}
	err = k.followWorkspace()
	each(func(seat *slp.Seat) error { return k.check(seat, hints) })
	each(k.recall)
	// A call that failed may yet have made the workspace, which only a fresh layout shows.
	each(func(seat *slp.Seat) error {
		if err != nil && k.changedAt.After(k.Layout.At) {
			return nil
		}
		return k.open(seat)
	})
	err = cmp.Or(err, k.closeStale())
	each(k.tend)
	return k.again, err
}

func (k *Keeper) refresh(notBefore time.Time) error {
	if k.changedAt.After(notBefore) {
		notBefore = k.changedAt
	}
	layout, err := k.Snapshot(notBefore)
	if k.HerdrUnreachable = err != nil; err == nil {
		k.Layout = layout
	}
	return err
}

// doubtful reports whether a step is due that only a fresh layout may decide.
func (k *Keeper) doubtful() bool {
	view := k.Team.View()
	return slices.ContainsFunc(view.Bindings(), func(seat *slp.Seat) bool {
		if seat.State == slp.Gone {
			return called(view, seat)
		}
		_, found := k.Layout.Locate(view.Generation, seat)
		return !found || seat.Server != k.Layout.Server || seat.PID != 0 && !k.Alive(seat.PID)
	})
}

// changed makes a Herdr call that changes the layout, whether or not it seems to succeed.
func (k *Keeper) changed(err error) error {
	k.changedAt = k.Now()
	return err
}

func (k *Keeper) close(pane herdr.Pane) error { return k.changed(k.Layout.closePane(k.Herdr, pane)) }

func (k *Keeper) callAgain(after time.Duration) {
	if at := k.Now().Add(after); k.again.IsZero() || at.Before(k.again) {
		k.again = at
	}
}

func (k *Keeper) now() slp.Time { return slp.Time{Time: k.Now()} }

// edit changes a seat, unless its launch has been replaced meanwhile.
func (k *Keeper) edit(seat *slp.Seat, change func(*slp.Generation, *slp.Seat)) error {
	return k.Team.Edit(k.Team.View().Generation, func(g *slp.Generation) bool {
		own := g.Seat(seat.Name)
		if own == nil || own.Instance != seat.Instance {
			return false
		}
		change(g, own)
		return true
	})
}
