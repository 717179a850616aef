-- +goose Up

ALTER TABLE pages ADD COLUMN page_type TEXT NOT NULL DEFAULT '';
-- 1 if the page's text differed at its last visit.
ALTER TABLE pages ADD COLUMN restless INTEGER NOT NULL DEFAULT 0;
-- The differences that were found in a version, with their verdicts, as JSON.
ALTER TABLE versions ADD COLUMN observed TEXT;
