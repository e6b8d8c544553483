// Package store keeps the Hub store and the project stores in SQLite. Only the plugin process
// opens them, so each running team's live state is also held in memory, as a slp.Team that a
// commit replaces.
package store

import (
	"database/sql"
	"errors"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"strconv"
	"time"
)

// A file is one open store.
type file struct {
	db   *sql.DB
	path string
	info os.FileInfo
	// kind names its migrations, and letter begins its decisions' ids.
	kind   string
	letter byte
	// onCorrupt, if set, is told of a statement that has found the file corrupt.
	onCorrupt func(error)
}

func create(path string) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return failure(path, err)
	}
	// Closing any descriptor of a file would drop SQLite's locks on it, so only a new one is opened.
	f, err := os.OpenFile(path, os.O_CREATE|os.O_EXCL, 0o600)
	if errors.Is(err, fs.ErrExist) {
		return nil
	}
	if err != nil {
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
	}
	if err != nil || (info.Size() == 0 && !fresh) {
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
	address := url.URL{Scheme: "file", OmitHost: true, Path: path, RawQuery: settings}
	db, err := sql.Open("sqlite3", address.String())
	if err != nil {
		return nil, failure(path, err)
	}
	db.SetMaxOpenConns(1)
	// On macOS a plain fsync leaves a commit in the drive's cache. This covers checkpoints too.
	if _, err := db.Exec("PRAGMA fullfsync = ON"); err != nil {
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

// present fails if the file has been removed, replaced or emptied since it was opened. SQLite
// would go on writing to the old one.
func (f *file) present() error {
	if info, err := os.Stat(f.path); err != nil || !os.SameFile(info, f.info) || info.Size() == 0 {
		return missing(f.path)
	}
	return nil
}
