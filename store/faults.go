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

func missing(path string) *slp.Error {
	return slp.Errorf(slp.StoreMissing, "the store %s has gone", path).Hintf("put it back from where it went; or " + putBackup)
}

func corrupt(path string, cause any) *slp.Error {
	return slp.Errorf(slp.StoreFailed, "%s is damaged: %v", path, cause).Hintf(mendDamage)
}

func isCorrupt(err error) bool {
	cause, _ := errors.AsType[sqlite3.Error](err)
	return cause.Code == sqlite3.ErrCorrupt || cause.Code == sqlite3.ErrNotADB
}

func failure(path string, err error) error {
	if isCorrupt(err) {
		return corrupt(path, err)
	}
	return slp.Errorf(slp.StoreFailed, "%s: %v", path, err).Hintf("check that its disk has room and can be written, then run the command again")
}

func (f *file) failure(err error) error {
	if isCorrupt(err) && f.damaged != nil {
		f.damaged(corrupt(f.path, err))
	}
	return failure(f.path, err)
}

// A damage stands while the same file does, since the statements that miss the bad pages succeed.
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
	if known := t.damage.Load(); known != nil && known.err != nil && os.SameFile(info, known.file) {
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
	ids, err := list(h.file, func(id *string) []any { return []any{id} }, `SELECT id FROM teams ORDER BY id`)
	faults = append(faults, err, examine(h.file.path))
	for _, id := range ids {
		switch team, err := h.Team(*id); {
		case team == nil:
			faults = append(faults, err)
		case !team.View().Stopped():
			team.Lock()
			_, unusable := team.Records() // it lets go of a file that has been replaced
			team.Unlock()
			if unusable == nil {
				err := examine(team.View().StorePath)
				if err == nil || slp.AsError(err).Hint == mendDamage {
					team.noteDamage(err)
				} else {
					faults = append(faults, err)
				}
			}
		case files.Exists(team.View().StorePath): // a finished project may have been deleted
			faults = append(faults, examine(team.View().StorePath))
		}
	}
	return faults
}

func examine(path string) error {
	// Connecting would write a header to an emptied store.
	if info, err := os.Stat(path); err != nil || info.Size() == 0 {
		return missing(path)
	}
	db, err := connect(path)
	if err != nil {
		return err
	}
	defer db.Close()
	var verdict string
	if err := db.QueryRow("PRAGMA quick_check(1)").Scan(&verdict); err != nil {
		return failure(path, err)
	} else if verdict != "ok" {
		return corrupt(path, slp.Shorten(verdict, slp.SummaryLength))
	}
	return nil
}
