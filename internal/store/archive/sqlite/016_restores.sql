-- +goose Up

-- No new event gets a sequence below this. A restore raises it.
ALTER TABLE log ADD COLUMN resume_at INTEGER NOT NULL DEFAULT 0;
