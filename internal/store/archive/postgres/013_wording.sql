-- +goose Up

ALTER TABLE subscriptions ADD COLUMN template TEXT COLLATE "C" NOT NULL DEFAULT '';
ALTER TABLE subscriptions ADD COLUMN quiet TEXT COLLATE "C" NOT NULL DEFAULT '';
ALTER TABLE subscriptions ADD COLUMN timezone TEXT COLLATE "C" NOT NULL DEFAULT '';

-- The matches that a paused route had no room for, and the times of the first and the last.
ALTER TABLE routes ADD COLUMN dropped BIGINT NOT NULL DEFAULT 0;
ALTER TABLE routes ADD COLUMN first_dropped BIGINT NOT NULL DEFAULT 0;
ALTER TABLE routes ADD COLUMN last_dropped BIGINT NOT NULL DEFAULT 0;
