CREATE TABLE decisions (
    id         INTEGER PRIMARY KEY,
    scope      TEXT NOT NULL,
    actor      TEXT NOT NULL,
    choice     TEXT NOT NULL,
    why        TEXT NOT NULL,
    team       TEXT NOT NULL,
    generation INTEGER NOT NULL,
    work       TEXT NOT NULL,
    replaces   TEXT UNIQUE,
    created_at TEXT NOT NULL,
    request    TEXT UNIQUE
) STRICT;
CREATE INDEX decisions_by_work ON decisions (team, work);
CREATE INDEX decisions_by_generation ON decisions (team, generation);

CREATE TRIGGER decisions_never_change BEFORE UPDATE ON decisions
BEGIN SELECT RAISE(ABORT, 'decisions are append-only'); END;
CREATE TRIGGER decisions_never_go BEFORE DELETE ON decisions
BEGIN SELECT RAISE(ABORT, 'decisions are append-only'); END;
CREATE TRIGGER decisions_never_replaced BEFORE INSERT ON decisions
WHEN EXISTS (SELECT 1 FROM decisions WHERE id = NEW.id OR request = NEW.request OR replaces = NEW.replaces)
BEGIN SELECT RAISE(ABORT, 'decisions are append-only'); END;
