-- +goose Up
CREATE TABLE alert (
    id          INTEGER PRIMARY KEY,
    open_key    TEXT UNIQUE,
    kind        TEXT    NOT NULL,
    subject     TEXT    NOT NULL,
    severity    TEXT    NOT NULL,
    summary     TEXT    NOT NULL,
    seen_at     INTEGER NOT NULL,
    resolved_at INTEGER NOT NULL DEFAULT 0,
    untold      INTEGER NOT NULL DEFAULT 1
) STRICT;
CREATE INDEX alert_untold ON alert (untold);

CREATE TABLE alert_settings (
    id       INTEGER PRIMARY KEY,
    settings TEXT NOT NULL
) STRICT;
