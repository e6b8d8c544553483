// Package store keeps the Hub store and the project stores in SQLite. Only the plugin process
// opens them, so each running team's live state is also held in memory, as a slp.Team that a
// commit replaces.
package store

import (
	"database/sql"
	"database/sql/driver"
	"embed"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"strconv"
	"time"

	"maestro/runtime/slp"
	"maestro/store/failpoint"
)

//go:embed migrations
var migrations embed.FS

// A file is one open store.
type file struct {
	db   *sql.DB
	path string
	info os.FileInfo
	// kind names its migrations, and letter begins its decisions' ids.
	kind   string
	letter byte
	// damaged, if set, is told of a statement that has found the file corrupt.
	damaged func(error)
}

func create(path string) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return failure(path, err)
	}
	// Closing any descriptor of a file would drop SQLite's locks on it, so only a new one is opened.
	f, err := os.OpenFile(path, os.O_CREATE|os.O_EXCL, 0o600)
	if errors.Is(err, fs.ErrExist) {
		return nil
	} else if err != nil {
		return failure(path, err)
	}
	// SQLite would delete the log of a store that was moved away, and its last commits with it.
	_ = os.Rename(path+"-wal", path+"-wal."+strconv.FormatInt(time.Now().Unix(), 10))
	return f.Close()
}

// open opens a store and migrates it. Unless fresh is set, one that is absent or empty has gone.
func open(path, kind string, letter byte, fresh bool) (*file, error) {
	if fresh {
		if err := create(path); err != nil {
			return nil, err
		}
	}
	info, err := os.Stat(path)
	if errors.Is(err, fs.ErrPermission) {
		return nil, failure(path, err)
	} else if err != nil || info.Size() == 0 && !fresh {
		return nil, missing(path)
	}
	if info.Mode()&0o077 != 0 { // a backup is made with its user's umask
		_ = os.Chmod(path, info.Mode()&^0o077)
	}
	db, err := connect(path)
	if err != nil {
		return nil, err
	}
	f := &file{db: db, path: path, info: info, kind: kind, letter: letter}
	if err := f.migrate(migrations); err != nil {
		db.Close()
		return nil, err
	}
	return f, nil
}

func connect(path string) (*sql.DB, error) {
	const settings = "mode=rw&_journal_mode=WAL&_synchronous=FULL&_txlock=immediate&_foreign_keys=on&_busy_timeout=3000&_stmt_cache_size=32"
	db, _ := sql.Open("sqlite3", (&url.URL{Scheme: "file", OmitHost: true, Path: path, RawQuery: settings}).String())
	db.SetMaxOpenConns(1)
	// On macOS a plain fsync lets the drive reorder a checkpoint's writes.
	if _, err := db.Exec("PRAGMA checkpoint_fullfsync = ON"); err != nil {
		db.Close()
		return nil, failure(path, err)
	}
	return db, nil
}

// close also empties the log of a store that has been moved or replaced. SQLite would leave it
// at the old path, where the moved file lacks it and a backup is corrupted by it.
func (f *file) close() error {
	if info, err := os.Stat(f.path); err != nil || !os.SameFile(info, f.info) {
		_, _ = f.db.Exec("PRAGMA wal_checkpoint(TRUNCATE)")
	}
	return f.db.Close()
}

// migrate applies each numbered file that the store lacks, in a transaction of its own.
func (f *file) migrate(scripts fs.FS) error {
	var version int
	if err := f.get("PRAGMA user_version", nil, &version); err != nil {
		return err
	}
	step := func(number int) (names []string) {
		for _, folder := range []string{"both", f.kind} {
			found, _ := fs.Glob(scripts, fmt.Sprintf("migrations/%s/%03d_*.sql", folder, number))
			names = append(names, found...)
		}
		return names
	}
	if version > 0 && step(version) == nil {
		return slp.Errorf(slp.StoreTooNew, "%s was written by a newer Maestro (format %d)", f.path, version).
			Hintf("install the newer Maestro again, then: maestro install")
	}
	for version++; step(version) != nil; version++ {
		err := f.write(func(tx *transaction) {
			for _, name := range step(version) {
				script, _ := fs.ReadFile(scripts, name)
				tx.exec(string(script))
			}
			tx.exec(fmt.Sprintf("PRAGMA user_version = %d", version))
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// present fails if the file has been removed, replaced or emptied since it was opened. SQLite
// would go on writing to the old one.
func (f *file) present() error {
	if info, err := os.Stat(f.path); err != nil || !os.SameFile(info, f.info) || info.Size() == 0 {
		return missing(f.path)
	}
	return nil
}

// A transaction keeps its first error, so that a write reads as a list of statements.
type transaction struct {
	tx  *sql.Tx
	err error
}

func (t *transaction) exec(query string, args ...any) {
	if t.err == nil {
		_, t.err = t.tx.Exec(query, args...)
	}
}

func (f *file) write(statements func(*transaction)) error {
	if err := f.present(); err != nil {
		return err
	}
	tx, err := f.db.Begin()
	if err != nil {
		return f.failure(err)
	}
	defer tx.Rollback() //nolint:errcheck // it fails after a commit
	t := &transaction{tx: tx}
	if statements(t); t.err != nil {
		return f.failure(t.err)
	}
	failpoint.Hit("before commit to " + f.kind)
	if err := tx.Commit(); err != nil {
		return f.failure(err)
	}
	failpoint.Hit("after commit to " + f.kind)
	return nil
}

// get reads one row. With none, it leaves into as it is.
func (f *file) get(query string, args []any, into ...any) error {
	if err := f.db.QueryRow(query, args...).Scan(into...); err != nil && !errors.Is(err, sql.ErrNoRows) {
		return f.failure(err)
	}
	return nil
}

// list reads rows into new values. columns gives the places for one row.
func list[T any](f *file, columns func(*T) []any, query string, args ...any) ([]*T, error) {
	rows, err := f.db.Query(query, args...)
	if err != nil {
		return nil, f.failure(err)
	}
	defer rows.Close()
	var all []*T
	for rows.Next() {
		all = append(all, new(T))
		if err := rows.Scan(columns(all[len(all)-1])...); err != nil {
			return nil, f.failure(err)
		}
	}
	if err := rows.Err(); err != nil {
		return nil, f.failure(err)
	}
	return all, nil
}

// first returns the first of a list, or nil.
func first[T any](all []*T, err error) (*T, error) {
	if len(all) == 0 {
		return nil, err
	}
	return all[0], nil
}

// asJSON is a column that holds a value as JSON.
type asJSON struct{ value any }

func (j asJSON) Value() (driver.Value, error) {
	text, err := json.Marshal(j.value)
	return string(text), err
}

func (j asJSON) Scan(column any) error {
	text, _ := column.(string)
	return json.Unmarshal([]byte(text), j.value)
}

// asTime is a column that holds a time as RFC 3339.
type asTime struct{ at *slp.Time }

func (t asTime) Value() (driver.Value, error) {
	return t.at.UTC().Truncate(time.Millisecond).Format(time.RFC3339Nano), nil
}

func (t asTime) Scan(column any) error {
	text, _ := column.(string)
	return t.at.UnmarshalText([]byte(text))
}
