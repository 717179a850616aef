-- +goose Up

-- When the page left the index, for as long as it keeps its versions; otherwise 0.
ALTER TABLE pages ADD COLUMN left_at INTEGER NOT NULL DEFAULT 0;
-- The reason for a removal that is being held.
ALTER TABLE pages ADD COLUMN held TEXT NOT NULL DEFAULT '';

CREATE INDEX pages_left ON pages (left_at) WHERE left_at > 0;

-- Claims are limited for each host. A server fills the column in when it starts.
ALTER TABLE schedules ADD COLUMN host TEXT NOT NULL DEFAULT '';

CREATE INDEX schedules_claimed ON schedules (lane, lease_until, host);
