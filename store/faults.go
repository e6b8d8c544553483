package store

import (
	"errors"
	"os"

	"github.com/mattn/go-sqlite3"

	"maestro/runtime/slp"
	"maestro/store/files"
)

const (
	putBackup  = "move its -wal and -shm files away, and put a backup in its place"
	mendDamage = putBackup + "; or move all three away, make an emergency stop, and start anew"
)

// A corruptError marks a coded error that reports a damaged file. It shares its code with the
// failures that pass, such as a full disk.
type corruptError struct{ error }

func (e corruptError) Unwrap() error { return e.error }

func isCorrupt(err error) bool {
	_, found := errors.AsType[corruptError](err)
	return found
}

func corrupt(path string, cause any) error {
	return corruptError{slp.Errorf(slp.StoreFailed, "%s is damaged: %v", path, cause).Hintf(mendDamage)}
}

func missing(path string) *slp.Error {
	return slp.Errorf(slp.StoreMissing, "the store %s has gone", path).Hintf("put it back from where it went; or " + putBackup)
}

// failure gives an error from SQLite or the file system its code and hint.
func failure(path string, err error) error {
	cause, _ := errors.AsType[sqlite3.Error](err)
	if cause.Code == sqlite3.ErrCorrupt || cause.Code == sqlite3.ErrNotADB {
		return corrupt(path, err)
	}
	return slp.Errorf(slp.StoreFailed, "%s: %v", path, err).Hintf("check that its disk has room and can be written, then run the command again")
}

func (f *file) failure(cause error) error {
	err := failure(f.path, cause)
	if isCorrupt(err) && f.onCorrupt != nil {
		f.onCorrupt(err)
	}
	return err
}

// A damage is remembered until its file is replaced, since statements that miss the bad pages succeed.
type damage struct {
	file os.FileInfo
	err  error
}

// Fault reports a project store that cannot be used. It needs no lock.
func (t *Team) Fault() error {
	info, err := os.Stat(t.View().StorePath)
	if err != nil {
		return t.missing()
	}
	known := t.damage.Load()
	if known != nil && os.SameFile(info, known.file) {
		return known.err
	}
	if fault := t.fault.Load(); fault != nil {
		return fault
	}
	return nil
}

func (t *Team) noteDamage(err error) {
	info, _ := os.Stat(t.View().StorePath)
	t.damage.Store(&damage{info, err})
}

func (t *Team) missing() *slp.Error {
	g := t.View()
	err := missing(g.StorePath)
	if !g.Stopped() {
		err.Hint += "; or: " + g.EmergencyCommand()
	}
	return err
}

// Examine reads every page of every store that is there, and holds up no operation. Damage to a
// running team's store becomes that team's Fault; it returns the rest.
func (h *Hub) Examine() (faults []error) {
	note := func(err error) {
		if err != nil {
			faults = append(faults, err)
		}
	}
	ids, err := h.file.texts(`SELECT id FROM teams ORDER BY id`)
	note(err)
	note(examine(h.file.path))
	for _, id := range ids {
		team, err := h.Team(id)
		note(err)
		if team != nil {
			note(team.examine())
		}
	}
	return faults
}

// examine checks the project store, and returns any fault that Fault will not report.
func (t *Team) examine() error {
	g := t.View()
	if g.Stopped() {
		if !files.Exists(g.StorePath) {
			return nil // a finished project may have been deleted
		}
		return examine(g.StorePath)
	}

	t.Lock()
	_, err := t.Records() // this lets go of a file that has been replaced
	t.Unlock()
	if err != nil {
		return nil //nolint:nilerr // Records has made it the team's Fault
	}

	err = examine(g.StorePath)
	switch {
	case err == nil:
		t.damage.Store(nil)
	case isCorrupt(err):
		t.noteDamage(err)
	default:
		return err
	}
	return nil
}

func examine(path string) error {
	// Connecting would write a header to an emptied store.
	info, err := os.Stat(path)
	if err != nil || info.Size() == 0 {
		return missing(path)
	}
	db, err := connect(path)
	if err != nil {
		return err
	}
	defer db.Close()
	var verdict string
	err = db.QueryRow("PRAGMA quick_check(1)").Scan(&verdict)
	if err != nil {
		return failure(path, err)
	}
	if verdict != "ok" {
		return corrupt(path, slp.Shorten(verdict, slp.SummaryLength))
	}
	return nil
}
