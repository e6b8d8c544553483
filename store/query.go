package store

import (
	"database/sql"
	"database/sql/driver"
	"encoding/json"
	"errors"
	"time"

	"maestro/runtime/slp"
	"maestro/store/failpoint"
)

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
	statements(t)
	if t.err != nil {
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
	err := f.db.QueryRow(query, args...).Scan(into...)
	if err != nil && !errors.Is(err, sql.ErrNoRows) {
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
		row := new(T)
		if err := rows.Scan(columns(row)...); err != nil {
			return nil, f.failure(err)
		}
		all = append(all, row)
	}
	if err := rows.Err(); err != nil {
		return nil, f.failure(err)
	}
	return all, nil
}

// texts reads a query that has one column of text.
func (f *file) texts(query string, args ...any) ([]string, error) {
	rows, err := list(f, func(text *string) []any { return []any{text} }, query, args...)
	var all []string
	for _, text := range rows {
		all = append(all, *text)
	}
	return all, err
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
