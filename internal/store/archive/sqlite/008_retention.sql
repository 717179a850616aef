-- +goose Up

-- The --keep-events that was last given, in nanoseconds; 0 if none ever was.
ALTER TABLE log ADD COLUMN keep INTEGER NOT NULL DEFAULT 0;
