-- +goose Up
CREATE TABLE schedule (
    id             INTEGER PRIMARY KEY,
    kind           TEXT    NOT NULL,
    application_id INTEGER NOT NULL,
    name           TEXT    NOT NULL,
    version        INTEGER NOT NULL,
    paused         INTEGER NOT NULL,
    next_at        INTEGER,
    occasion       INTEGER NOT NULL,
    last_occasion  INTEGER NOT NULL,
    runs           INTEGER NOT NULL,
    hidden_runs    INTEGER NOT NULL,
    failed_at      INTEGER,
    purge_at       INTEGER,
    created_at     INTEGER NOT NULL,
    updated_at     INTEGER NOT NULL,
    digest         BLOB    NOT NULL,
    size           INTEGER NOT NULL,
    definition     TEXT    NOT NULL,
    notification   TEXT    NOT NULL
) STRICT;
CREATE UNIQUE INDEX schedule_name ON schedule (kind, application_id, name);
CREATE INDEX schedule_due ON schedule (next_at) WHERE next_at IS NOT NULL;
CREATE INDEX schedule_failed ON schedule (failed_at) WHERE failed_at IS NOT NULL;
CREATE INDEX schedule_purge ON schedule (purge_at) WHERE purge_at IS NOT NULL;

CREATE TABLE schedule_run (
    schedule_id INTEGER NOT NULL,
    occasion    INTEGER NOT NULL,
    number      INTEGER NOT NULL,
    outcome     TEXT    NOT NULL,
    due_at      INTEGER NOT NULL,
    fired_at    INTEGER NOT NULL,
    task_id     INTEGER NOT NULL DEFAULT 0,
    missed      INTEGER NOT NULL DEFAULT 0,
    code        TEXT    NOT NULL DEFAULT '',
    message     TEXT    NOT NULL DEFAULT '',
    request_key TEXT    NOT NULL DEFAULT '',
    PRIMARY KEY (schedule_id, occasion)
) STRICT, WITHOUT ROWID;
