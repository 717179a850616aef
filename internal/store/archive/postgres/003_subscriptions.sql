-- +goose Up

CREATE TABLE matcher (
    matched_through BIGINT NOT NULL,
    subscriptions   BIGINT NOT NULL,
    last_edit       BIGINT NOT NULL,
    last_route      BIGINT NOT NULL,
    last_match      BIGINT NOT NULL
);

INSERT INTO matcher VALUES (0, 0, 0, 0, 0);

CREATE TABLE subscriptions (
    id            BIGINT PRIMARY KEY,
    edit          BIGINT NOT NULL UNIQUE,
    name          TEXT COLLATE "C" NOT NULL,
    org           TEXT COLLATE "C" NOT NULL,
    query         TEXT COLLATE "C" NOT NULL,
    notify        TEXT COLLATE "C" NOT NULL,
    digest        BIGINT NOT NULL,
    paused        BIGINT NOT NULL,
    backfill      BIGINT NOT NULL,
    since         BIGINT NOT NULL,
    created       BIGINT NOT NULL,
    chat          BIGINT NOT NULL,
    secret        TEXT COLLATE "C" NOT NULL,
    former_secret TEXT COLLATE "C" NOT NULL,
    former_until  BIGINT NOT NULL,
    atom_token    TEXT COLLATE "C" NOT NULL UNIQUE,
    UNIQUE (name, org)
);

CREATE INDEX subscriptions_by_org ON subscriptions (org, name) WHERE org <> '';
CREATE INDEX subscriptions_by_chat ON subscriptions (chat) WHERE chat <> 0;

CREATE TABLE removed_subscriptions (
    edit BIGINT PRIMARY KEY,
    id   BIGINT NOT NULL,
    time BIGINT NOT NULL
);

CREATE TABLE routes (
    id              BIGINT PRIMARY KEY,
    subscription_id BIGINT NOT NULL,
    destination     TEXT COLLATE "C" NOT NULL,
    for_people      BIGINT NOT NULL,
    guarded         BIGINT NOT NULL,
    held            BIGINT NOT NULL DEFAULT 0,
    backlog         BIGINT NOT NULL DEFAULT 0,
    set_aside       BIGINT NOT NULL DEFAULT 0,
    delivered       BIGINT NOT NULL DEFAULT 0,
    last_delivered  BIGINT NOT NULL DEFAULT 0,
    due_ms          BIGINT NOT NULL DEFAULT 0,
    failures        BIGINT NOT NULL DEFAULT 0,
    failing_since   BIGINT NOT NULL DEFAULT 0,
    cause           TEXT COLLATE "C" NOT NULL DEFAULT '',
    paused          BIGINT NOT NULL DEFAULT 0,
    rested          BIGINT NOT NULL DEFAULT 0,
    holder          TEXT COLLATE "C" NOT NULL DEFAULT '',
    lease_until     BIGINT NOT NULL DEFAULT 0
);

CREATE INDEX routes_by_subscription ON routes (subscription_id);
CREATE INDEX routes_due ON routes (due_ms) WHERE due_ms > 0;

CREATE TABLE matches (
    id              BIGINT PRIMARY KEY,
    subscription_id BIGINT NOT NULL,
    event           BIGINT NOT NULL,
    time            BIGINT NOT NULL,
    why             TEXT COLLATE "C" NOT NULL,
    news            BIGINT NOT NULL
);

CREATE INDEX matches_by_subscription ON matches (subscription_id, id);
CREATE INDEX matches_by_event ON matches (event);

CREATE TABLE deliveries (
    match_id BIGINT NOT NULL,
    route_id BIGINT NOT NULL,
    state    TEXT COLLATE "C" NOT NULL,
    time     BIGINT NOT NULL,
    cause    TEXT COLLATE "C" NOT NULL,
    PRIMARY KEY (match_id, route_id)
);

CREATE INDEX deliveries_by_route ON deliveries (route_id, state, match_id);

CREATE TABLE kept_events (
    id       BIGINT PRIMARY KEY,
    sequence BIGINT NOT NULL,
    record   TEXT COLLATE "C" NOT NULL,
    text     BYTEA
);

CREATE TABLE stories (
    story    BIGINT NOT NULL,
    reporter BIGINT NOT NULL,
    reports  BIGINT NOT NULL,
    time     BIGINT NOT NULL,
    PRIMARY KEY (story, reporter)
);

CREATE INDEX stories_by_time ON stories (time);

CREATE TABLE published (
    fingerprint TEXT COLLATE "C" PRIMARY KEY,
    time        BIGINT NOT NULL
);

CREATE INDEX published_by_time ON published (time);

CREATE TABLE chats (
    id     BIGINT PRIMARY KEY,
    title  TEXT COLLATE "C" NOT NULL,
    org    TEXT COLLATE "C" NOT NULL,
    linked BIGINT NOT NULL
);

CREATE TABLE link_codes (
    hash    TEXT COLLATE "C" PRIMARY KEY,
    org     TEXT COLLATE "C" NOT NULL,
    expires BIGINT NOT NULL
);

CREATE TABLE bot (
    holder      TEXT COLLATE "C" NOT NULL,
    lease_until BIGINT NOT NULL
);

INSERT INTO bot VALUES ('', 0);
