-- Each branch of a project is a team of its own. The team in the project itself has the branch ''.
-- SQLite cannot drop a constraint, so the table is made anew; its rows are back before the commit.
PRAGMA defer_foreign_keys = ON;

CREATE TABLE teams_before AS SELECT * FROM teams;
DROP TABLE teams;

CREATE TABLE teams (
    id            TEXT PRIMARY KEY,
    project       TEXT NOT NULL,
    last_work     INTEGER NOT NULL DEFAULT 0,
    last_decision INTEGER NOT NULL DEFAULT 0,
    branch        TEXT NOT NULL DEFAULT '',
    UNIQUE (project, branch)
) STRICT;

INSERT INTO teams (id, project, last_work, last_decision) SELECT id, project, last_work, last_decision FROM teams_before;
DROP TABLE teams_before;
