package store

import (
	"embed"
	"fmt"
	"io/fs"

	"maestro/runtime/slp"
)

//go:embed migrations
var migrations embed.FS

// migrate brings the store to the latest format, with one transaction for each format.
func (f *file) migrate(scripts fs.FS) error {
	var format int
	if err := f.get("PRAGMA user_version", nil, &format); err != nil {
		return err
	}
	if format > 0 && len(f.scriptsFor(scripts, format)) == 0 {
		return slp.Errorf(slp.StoreTooNew, "%s was written by a newer Maestro (format %d)", f.path, format).
			Hintf("install the newer Maestro again, then: maestro install")
	}
	for next := format + 1; ; next++ {
		names := f.scriptsFor(scripts, next)
		if len(names) == 0 {
			return nil
		}
		err := f.write(func(tx *transaction) {
			for _, name := range names {
				script, _ := fs.ReadFile(scripts, name)
				tx.exec(string(script))
			}
			tx.exec(fmt.Sprintf("PRAGMA user_version = %d", next))
		})
		if err != nil {
			return err
		}
	}
}

// scriptsFor names the scripts that bring this kind of store to a format from the one before.
func (f *file) scriptsFor(scripts fs.FS, format int) (names []string) {
	for _, folder := range []string{"both", f.kind} {
		found, _ := fs.Glob(scripts, fmt.Sprintf("migrations/%s/%03d_*.sql", folder, format))
		names = append(names, found...)
	}
	return names
}
