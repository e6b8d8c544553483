package store

import (
	"bytes"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"

	"maestro/runtime/slp"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// inFixtures makes a copy of one format's stores the working directory, where their paths lead.
func inFixtures(t *testing.T, folder string) {
	dir := t.TempDir()
	check(t, os.CopyFS(dir, os.DirFS(folder)))
	t.Chdir(dir)
}

func openShop(t *testing.T) (*Hub, *Team, *Records) {
	t.Helper()
	hub, err := OpenHub("hub.db", false)
	check(t, err)
	t.Cleanup(func() { hub.Close() })
	team, err := hub.Team("shop")
	check(t, err)
	records, err := team.Records()
	check(t, err)
	return hub, team, records
}

func TestTheStoresThemselvesRefuseEdits(t *testing.T) {
	inFixtures(t, oldestFixtures)
	hub, _, records := openShop(t)
	for f, columns := range map[*file]map[string]string{
		records.file: {"entries": "body", "decisions": "choice", "items": "summary"},
		hub.file:     {"charters": "objective", "decisions": "why", "generations": "standing"},
	} {
		for table, column := range columns {
			for _, statement := range []string{
				"UPDATE @table SET @column = 'edited'",
				"DELETE FROM @table",
				"CREATE TEMP TABLE copy_@table AS SELECT * FROM @table; UPDATE copy_@table SET @column = 'edited'; REPLACE INTO @table SELECT * FROM copy_@table",
			} {
				statement = strings.NewReplacer("@table", table, "@column", column).Replace(statement)
				if _, err := f.db.Exec(statement); err == nil || !strings.Contains(err.Error(), "append-only") && !strings.Contains(err.Error(), "never changes") {
					t.Errorf("%s store: %s: got %v", f.kind, statement, err)
				}
			}
		}
	}
}

func TestEveryCommitIsDurableAndPrivate(t *testing.T) {
	folder := filepath.Join(t.TempDir(), "a b?c#d%41'")
	f, err := open(filepath.Join(folder, "hub.db"), "hub", 'h', true)
	check(t, err)
	defer f.db.Close()
	for pragma, want := range map[string]string{"journal_mode": "wal", "synchronous": "2", "foreign_keys": "1", "fullfsync": "1"} {
		var got string
		if check(t, f.get("PRAGMA "+pragma, nil, &got)); got != want {
			t.Errorf("%s is %s, want %s", pragma, got, want)
		}
	}
	for _, name := range []string{".", "hub.db", "hub.db-wal", "hub.db-shm"} {
		if info, err := os.Stat(filepath.Join(folder, name)); err != nil || info.Mode().Perm()&0o077 != 0 {
			t.Errorf("%s: %v, %v", name, info, err)
		}
	}
}

func TestAStoreThatCannotBeUsedIsLeftAsItIs(t *testing.T) {
	newer := func(old []byte) []byte {
		const lastByteOfUserVersion = 63
		old[lastByteOfUserVersion] = 99
		return old
	}
	for name, c := range map[string]struct {
		spoil func([]byte) []byte
		code  slp.Code
		hint  string
	}{
		"newer":   {newer, slp.StoreTooNew, "newer Maestro"},
		"damaged": {func(old []byte) []byte { return old[100:] }, slp.StoreFailed, "backup"},
		"emptied": {func([]byte) []byte { return nil }, slp.StoreMissing, "backup"},
	} {
		for _, path := range []string{"hub.db", "shop.db"} {
			t.Run(name+" "+path, func(t *testing.T) {
				inFixtures(t, oldestFixtures)
				old, _ := os.ReadFile(path)
				spoilt := c.spoil(old)
				check(t, os.WriteFile(path, spoilt, 0o600))
				hub, err := OpenHub("hub.db", false)
				if path == "shop.db" {
					check(t, err) // one project's trouble is not the Hub's
					err = hub.Running()[0].Fault()
					check(t, hub.Close())
				}
				if !slp.Is(err, c.code) || !strings.Contains(slp.AsError(err).Hint, c.hint) {
					t.Errorf("got %+v, want %s", slp.AsError(err), c.code)
				}
				if after, _ := os.ReadFile(path); !bytes.Equal(after, spoilt) {
					t.Error("the file was written")
				}
			})
		}
	}
}

func TestAMigrationThatFailsMidwayChangesNothing(t *testing.T) {
	inFixtures(t, oldestFixtures)
	_, _, records := openShop(t)
	state := func() (state string) {
		check(t, records.file.get(`SELECT (SELECT user_version FROM pragma_user_version) || ' ' || (SELECT count(*) FROM notices) || ' ' || group_concat(sql)
			FROM sqlite_schema`, nil, &state))
		return state
	}
	before := state()
	last := &fstest.MapFile{Data: []byte("DELETE FROM notices; INSERT INTO nowhere VALUES (1)")}
	scripts := fstest.MapFS{
		"migrations/project/003_checks.sql": {},
		"migrations/both/004_first.sql":     {Data: []byte("ALTER TABLE decisions ADD COLUMN extra TEXT")},
		"migrations/project/004_last.sql":   last,
	}
	if err := records.file.migrate(scripts); !slp.Is(err, slp.StoreFailed) || state() != before {
		t.Errorf("got %v, and the store is %.40s", err, state())
	}
	last.Data = []byte("DELETE FROM notices")
	if check(t, records.file.migrate(scripts)); !strings.HasPrefix(state(), "4 0 ") {
		t.Errorf("the mended migration left %.40s", state())
	}
}

func TestAFailedCommitLeavesNoTrace(t *testing.T) {
	inFixtures(t, oldestFixtures)
	_, team, records := openShop(t)
	before := team.View()
	change := before.Change(fixtureTime)
	change.Add(slp.Item{AssignedTo: slp.Lead}, slp.Entry{Actor: slp.Supervisor, Body: "too big " + strings.Repeat("x", 1<<16)})
	_, err := records.file.db.Exec("PRAGMA max_page_count = 1") // as a full disk
	check(t, err)
	if err := team.Commit(change); !slp.Is(err, slp.StoreFailed) || team.View() != before {
		t.Fatalf("got %v", err)
	}
	if _, err = team.Records(); err != nil || team.View().LastWork != before.LastWork || len(team.View().Notices) != len(before.Notices) {
		t.Errorf("got %v, and the ledger is %+v", err, team.View().Ledger)
	}
	check(t, team.Commit(change))
}

// grow commits enough for a checkpoint, and leaves more in the log.
func grow(t *testing.T, team *Team) {
	for range 100 {
		check(t, team.Change(func(_ *Records, view *slp.Team) (*slp.Change, error) {
			change := view.Change(fixtureTime)
			change.Add(slp.Item{AssignedTo: slp.Lead}, slp.Entry{Actor: slp.Supervisor, Body: strings.Repeat("x", 1<<15)})
			return change, nil
		}))
	}
}

func TestAStoreThatIsSwappedWhileOpenLeavesBothWhole(t *testing.T) {
	inFixtures(t, oldestFixtures)
	backup, _ := os.ReadFile("shop.db")
	_, team, _ := openShop(t)
	items := len(team.View().Items)
	grow(t, team)
	check(t, os.Rename("shop.db", "moved.db"))
	check(t, os.WriteFile("shop.db", backup, 0o644))
	if _, err := team.Records(); err != nil || len(team.View().Items) != items || examine("shop.db") != nil {
		t.Errorf("the backup opens with %v and %d items, and is %v", err, len(team.View().Items), examine("shop.db"))
	}
	if info, _ := os.Stat("shop.db"); info.Mode() != 0o600 {
		t.Errorf("the backup keeps the mode %v", info.Mode())
	}
	check(t, os.Rename("moved.db", "shop.db"))
	if _, err := team.Records(); err != nil || len(team.View().Items) != items+100 {
		t.Errorf("the moved store opens with %v and %d items", err, len(team.View().Items))
	}
}

func TestANewStoreKeepsTheLogOfAnOldOne(t *testing.T) {
	t.Chdir(t.TempDir())
	check(t, os.WriteFile("shop.db-wal", []byte("commits"), 0o600))
	f, err := open("shop.db", "project", 'd', true)
	check(t, err)
	check(t, f.close())
	if kept, _ := filepath.Glob("shop.db-wal.*"); len(kept) != 1 {
		t.Errorf("kept %v", kept)
	}
}

func TestDamageStandsUntilTheStoreIsReplaced(t *testing.T) {
	for name, find := range map[string]func(*Hub, *Team, *Records){
		"by a read": func(_ *Hub, team *Team, records *Records) {
			for _, item := range team.View().Items {
				_, _ = records.Entries(item.ID, 0)
			}
		},
		"by doctor": func(hub *Hub, _ *Team, _ *Records) { hub.Examine() },
	} {
		t.Run(name, func(t *testing.T) {
			inFixtures(t, oldestFixtures)
			hub, team, _ := openShop(t)
			grow(t, team)
			check(t, hub.Close())
			sound, _ := os.ReadFile("shop.db")
			spoilt := bytes.Clone(sound)
			clear(spoilt[len(spoilt)-3*4096:])
			check(t, os.WriteFile("shop.db", spoilt, 0o600))

			hub, team, records := openShop(t)
			if find(hub, team, records); !slp.Is(team.Fault(), slp.StoreFailed) || !strings.Contains(slp.AsError(team.Fault()).Hint, "-wal") {
				t.Errorf("the fault is %v", team.Fault())
			}
			check(t, os.WriteFile("backup.db", sound, 0o600))
			check(t, os.Rename("backup.db", "shop.db"))
			check(t, team.Fault())
			check(t, errors.Join(hub.Examine()...))
		})
	}
}

func TestAMigratedHubTakesATeamForEachBranch(t *testing.T) {
	inFixtures(t, oldestFixtures)
	hub, shop, _ := openShop(t)
	begin := func(id string) error {
		g := shop.View().Clone()
		g.ID = id
		g.Tag = id
		g.StorePath = id + ".db"
		g.Branch.Name = "cart"
		_, err := hub.Begin(g, []byte("pack"))
		return err
	}
	check(t, begin("shop-cart"))
	if begin("shop-cart-2") == nil {
		t.Error("one branch has two teams")
	}
	for branch, want := range map[string]string{"": "shop", "cart": "shop-cart"} {
		team, err := hub.TeamAt(shop.View().Project, branch)
		check(t, err)
		if team.View().ID != want {
			t.Errorf("the branch %q has the team %s", branch, team.View().ID)
		}
	}
}
