-- +goose Up
-- A cluster has no row: it is the hosts that share addresses.

CREATE TABLE host_paces (
    host     TEXT PRIMARY KEY, -- with any port
    own      TEXT NOT NULL,    -- JSON: the host's pace
    shared   TEXT NOT NULL,    -- JSON: its cluster's
    saved_at BIGINT NOT NULL   -- Unix milliseconds, as the latest save speaks for the cluster
);

CREATE INDEX host_paces_by_age ON host_paces (saved_at);

CREATE TABLE host_addresses (
    host    TEXT NOT NULL,
    address TEXT NOT NULL,
    seen_at BIGINT NOT NULL,
    PRIMARY KEY (host, address)
);

CREATE INDEX host_addresses_by_address ON host_addresses (address, seen_at);
CREATE INDEX host_addresses_by_age ON host_addresses (seen_at);
