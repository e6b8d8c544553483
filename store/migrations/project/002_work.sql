-- standing is what the item's entries add up to, as JSON. An item is live while anything
-- about it can be owed.
CREATE TABLE items (
    id         INTEGER PRIMARY KEY,
    generation INTEGER NOT NULL,
    summary    TEXT NOT NULL,
    live       INTEGER NOT NULL,
    standing   TEXT NOT NULL
) STRICT;
CREATE INDEX items_by_generation ON items (generation, live);

CREATE TRIGGER items_keep_their_objective BEFORE UPDATE OF id, generation, summary ON items
BEGIN SELECT RAISE(ABORT, 'objectives are append-only'); END;
CREATE TRIGGER items_never_replaced BEFORE INSERT ON items
WHEN EXISTS (SELECT 1 FROM items WHERE id = NEW.id AND (generation, summary) != (NEW.generation, NEW.summary))
BEGIN SELECT RAISE(ABORT, 'objectives are append-only'); END;
CREATE TRIGGER items_never_go BEFORE DELETE ON items
BEGIN SELECT RAISE(ABORT, 'items are append-only'); END;

-- Objectives, takes, notes, returns, acceptances and links to decisions.
CREATE TABLE entries (
    id         INTEGER PRIMARY KEY,
    item       INTEGER NOT NULL REFERENCES items,
    act        TEXT NOT NULL,
    actor      TEXT NOT NULL,
    flag       TEXT NOT NULL,
    created_at TEXT NOT NULL,
    request    TEXT UNIQUE,
    body       TEXT NOT NULL,
    proof      TEXT NOT NULL,
    blocker    TEXT NOT NULL,
    risk       TEXT NOT NULL,
    snapshot   TEXT NOT NULL
) STRICT;
CREATE INDEX entries_by_item ON entries (item);

CREATE TRIGGER entries_never_change BEFORE UPDATE ON entries
BEGIN SELECT RAISE(ABORT, 'entries are append-only'); END;
CREATE TRIGGER entries_never_go BEFORE DELETE ON entries
BEGIN SELECT RAISE(ABORT, 'entries are append-only'); END;
CREATE TRIGGER entries_never_replaced BEFORE INSERT ON entries
WHEN EXISTS (SELECT 1 FROM entries WHERE id = NEW.id OR request = NEW.request)
BEGIN SELECT RAISE(ABORT, 'entries are append-only'); END;

-- The notices that stand. They go at the generation's stop.
CREATE TABLE notices (
    generation INTEGER NOT NULL,
    id         INTEGER NOT NULL,
    standing   TEXT NOT NULL,
    PRIMARY KEY (generation, id)
) STRICT, WITHOUT ROWID;

-- Each generation's running totals, as JSON.
CREATE TABLE ledgers (
    generation INTEGER PRIMARY KEY,
    standing   TEXT NOT NULL
) STRICT;
