-- +goose Up

-- An index with no bookmark is made again.
DELETE FROM documents;
UPDATE progress SET bookmark = '';
DROP TABLE words;

-- A search for the start of a word merges the lists of all words that start so, several times over.
-- Lists for the first four letters spare it that, and halve it for three.
CREATE VIRTUAL TABLE words USING fts5 (
    title, text, source, content = '', contentless_delete = 1, tokenize = "ascii tokenchars '+#_'", prefix = 4
);
