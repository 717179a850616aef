-- +goose Up
-- Claims are limited for each host. A server fills the column in when it starts.
ALTER TABLE schedules ADD COLUMN host TEXT COLLATE "C" NOT NULL DEFAULT '';

CREATE INDEX schedules_claimed ON schedules (lane, lease_until, host);
