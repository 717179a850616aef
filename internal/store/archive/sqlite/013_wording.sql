-- +goose Up

ALTER TABLE subscriptions ADD COLUMN template TEXT NOT NULL DEFAULT '';
ALTER TABLE subscriptions ADD COLUMN quiet TEXT NOT NULL DEFAULT '';
ALTER TABLE subscriptions ADD COLUMN timezone TEXT NOT NULL DEFAULT '';

-- The matches that a paused route had no room for, and the times of the first and the last.
ALTER TABLE routes ADD COLUMN dropped INTEGER NOT NULL DEFAULT 0;
ALTER TABLE routes ADD COLUMN first_dropped INTEGER NOT NULL DEFAULT 0;
ALTER TABLE routes ADD COLUMN last_dropped INTEGER NOT NULL DEFAULT 0;
