-- The last ids are those at the team's latest write here. They keep an id from being used twice
-- once the project store is lost.
CREATE TABLE teams (
    id            TEXT PRIMARY KEY,
    project       TEXT NOT NULL UNIQUE,
    last_work     INTEGER NOT NULL DEFAULT 0,
    last_decision INTEGER NOT NULL DEFAULT 0
) STRICT;

CREATE TABLE packs (
    digest  TEXT PRIMARY KEY,
    version TEXT NOT NULL,
    bytes   BLOB NOT NULL
) STRICT;

-- What a start pins.
CREATE TABLE charters (
    team      TEXT NOT NULL REFERENCES teams,
    number    INTEGER NOT NULL,
    objective TEXT NOT NULL,
    pack      TEXT NOT NULL REFERENCES packs,
    config    TEXT NOT NULL,
    pin       TEXT NOT NULL,
    PRIMARY KEY (team, number)
) STRICT;

CREATE TRIGGER charters_never_change BEFORE UPDATE ON charters
BEGIN SELECT RAISE(ABORT, 'charters are append-only'); END;
CREATE TRIGGER charters_never_go BEFORE DELETE ON charters
BEGIN SELECT RAISE(ABORT, 'charters are append-only'); END;
CREATE TRIGGER charters_never_replaced BEFORE INSERT ON charters
WHEN EXISTS (SELECT 1 FROM charters WHERE team = NEW.team AND number = NEW.number)
BEGIN SELECT RAISE(ABORT, 'charters are append-only'); END;

-- standing holds the bindings and the stop, as JSON. A generation is active until it has
-- stopped and the Hub has been told.
CREATE TABLE generations (
    team     TEXT NOT NULL,
    number   INTEGER NOT NULL,
    tag      TEXT NOT NULL UNIQUE,
    active   INTEGER NOT NULL,
    standing TEXT NOT NULL,
    PRIMARY KEY (team, number),
    FOREIGN KEY (team, number) REFERENCES charters
) STRICT;
CREATE UNIQUE INDEX one_active_generation ON generations (team) WHERE active;

CREATE TRIGGER stopped_for_good BEFORE UPDATE ON generations WHEN NOT OLD.active
BEGIN SELECT RAISE(ABORT, 'a stopped generation never changes'); END;
CREATE TRIGGER generations_never_go BEFORE DELETE ON generations
BEGIN SELECT RAISE(ABORT, 'generations are append-only'); END;
CREATE TRIGGER generations_never_replaced BEFORE INSERT ON generations
WHEN EXISTS (SELECT 1 FROM generations WHERE team = NEW.team AND number = NEW.number OR tag = NEW.tag)
BEGIN SELECT RAISE(ABORT, 'generations are append-only'); END;
