-- +goose Up

CREATE TABLE host_paces (
    host     TEXT COLLATE "C" PRIMARY KEY,
    own      TEXT COLLATE "C" NOT NULL,
    shared   TEXT COLLATE "C" NOT NULL,
    saved_at BIGINT NOT NULL
);

CREATE INDEX host_paces_by_age ON host_paces (saved_at);

CREATE TABLE host_addresses (
    host    TEXT COLLATE "C" NOT NULL,
    address TEXT COLLATE "C" NOT NULL,
    seen_at BIGINT NOT NULL,
    PRIMARY KEY (host, address)
);

CREATE INDEX host_addresses_by_address ON host_addresses (address, seen_at);
CREATE INDEX host_addresses_by_age ON host_addresses (seen_at);
