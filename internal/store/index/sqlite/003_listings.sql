-- +goose Up

-- 1 for a page that lists others, which ranks below them.
ALTER TABLE documents ADD COLUMN listing INTEGER NOT NULL DEFAULT 0;
