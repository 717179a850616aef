-- +goose Up

-- How the current body was obtained, and why: JSON, or the basis alone.
ALTER TABLE pages ADD COLUMN rendering TEXT COLLATE "C" NOT NULL DEFAULT '';
