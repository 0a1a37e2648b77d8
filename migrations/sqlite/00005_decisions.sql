-- +goose Up
ALTER TABLE notification_task ADD COLUMN template TEXT NOT NULL DEFAULT '';
ALTER TABLE notification_task ADD COLUMN resolved_at INTEGER NOT NULL DEFAULT 0;
ALTER TABLE notification_target ADD COLUMN digest_id INTEGER NOT NULL DEFAULT 0;
ALTER TABLE notification_target ADD COLUMN due_at INTEGER NOT NULL DEFAULT 0;
ALTER TABLE notification_delivery ADD COLUMN yields INTEGER NOT NULL DEFAULT 0;
ALTER TABLE notification_queue ADD COLUMN window_id INTEGER;
CREATE INDEX queue_window ON notification_queue (window_id) WHERE window_id IS NOT NULL;

CREATE TABLE digest_window (
    id        INTEGER PRIMARY KEY,
    closes_at INTEGER NOT NULL,
    weight    INTEGER NOT NULL
) STRICT;
CREATE INDEX window_due ON digest_window (closes_at);

CREATE TABLE digest_event (
    digest_id INTEGER NOT NULL,
    target_id INTEGER NOT NULL,
    PRIMARY KEY (digest_id, target_id)
) STRICT, WITHOUT ROWID;

CREATE TABLE rule_memory (
    id         TEXT PRIMARY KEY,
    expires_at INTEGER NOT NULL,
    numbers    TEXT    NOT NULL
) STRICT, WITHOUT ROWID;

CREATE TABLE chore (
    name TEXT PRIMARY KEY
) STRICT, WITHOUT ROWID;
