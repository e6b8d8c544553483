-- The run of the team's check that a return came with, as JSON.
ALTER TABLE entries ADD COLUMN checked TEXT NOT NULL DEFAULT 'null';
