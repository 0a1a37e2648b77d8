-- +goose Up
CREATE TABLE provider (
    name          TEXT PRIMARY KEY,
    version       INTEGER NOT NULL,
    definition    TEXT    NOT NULL,
    pause         TEXT    NOT NULL DEFAULT '',
    pause_code    TEXT    NOT NULL DEFAULT '',
    pause_message TEXT    NOT NULL DEFAULT '',
    paused_at     INTEGER NOT NULL DEFAULT 0,
    by_alert      INTEGER NOT NULL DEFAULT 0,
    probes        INTEGER NOT NULL DEFAULT 0,
    probe_at      INTEGER NOT NULL DEFAULT 0,
    held_until    INTEGER NOT NULL DEFAULT 0
) STRICT;

CREATE TABLE provider_pace (
    provider TEXT NOT NULL,
    address  TEXT NOT NULL,
    sends    TEXT NOT NULL,
    PRIMARY KEY (provider, address)
) STRICT, WITHOUT ROWID;

CREATE TABLE audit (
    id             INTEGER PRIMARY KEY,
    application_id INTEGER NOT NULL,
    key_id         INTEGER NOT NULL,
    person         TEXT    NOT NULL,
    action         TEXT    NOT NULL,
    subject        TEXT    NOT NULL,
    reason         TEXT    NOT NULL,
    detail         TEXT    NOT NULL
) STRICT;

CREATE TABLE notification_message (
    task_id INTEGER PRIMARY KEY,
    content TEXT NOT NULL
) STRICT;

ALTER TABLE notification_target ADD COLUMN station TEXT NOT NULL DEFAULT '';
ALTER TABLE notification_target ADD COLUMN address TEXT NOT NULL DEFAULT '';
ALTER TABLE notification_target ADD COLUMN doubt TEXT NOT NULL DEFAULT '';
ALTER TABLE notification_target ADD COLUMN revisions INTEGER NOT NULL DEFAULT 0;
ALTER TABLE notification_target ADD COLUMN delivered_at INTEGER NOT NULL DEFAULT 0;
ALTER TABLE notification_target ADD COLUMN dismissed_at INTEGER NOT NULL DEFAULT 0;
CREATE INDEX target_id ON notification_target (id);

DROP INDEX queue_due;
CREATE INDEX queue_time ON notification_queue (due_at);

CREATE TABLE notification_delivery (
    id         INTEGER PRIMARY KEY,
    task_id    INTEGER NOT NULL,
    lane       INTEGER NOT NULL,
    provider   TEXT    NOT NULL,
    due_at     INTEGER NOT NULL,
    holder     INTEGER NOT NULL,
    channel    TEXT    NOT NULL,
    expires_at INTEGER NOT NULL,
    first_id   INTEGER NOT NULL,
    last_id    INTEGER NOT NULL,
    size       INTEGER NOT NULL,
    members    TEXT    NOT NULL
) STRICT;
CREATE INDEX delivery_due ON notification_delivery (lane, provider, due_at);
CREATE INDEX delivery_task ON notification_delivery (task_id, last_id, first_id);

CREATE TABLE notification_early (
    target_id INTEGER PRIMARY KEY,
    provider  TEXT NOT NULL,
    report    TEXT NOT NULL
) STRICT;

CREATE TABLE notification_order (
    number    INTEGER PRIMARY KEY AUTOINCREMENT,
    target_id INTEGER NOT NULL UNIQUE,
    task_id   INTEGER NOT NULL,
    sequence  TEXT    NOT NULL,
    state     INTEGER NOT NULL
) STRICT;
CREATE INDEX order_sequence ON notification_order (sequence, state, number);

CREATE TABLE notification_attempt (
    target_id   INTEGER NOT NULL,
    id          INTEGER NOT NULL,
    provider    TEXT    NOT NULL,
    started_at  INTEGER NOT NULL,
    duration_ms INTEGER NOT NULL,
    outcome     TEXT    NOT NULL,
    code        TEXT    NOT NULL DEFAULT '',
    message     TEXT    NOT NULL DEFAULT '',
    request_id  TEXT    NOT NULL DEFAULT '',
    reference   TEXT    NOT NULL DEFAULT '',
    PRIMARY KEY (target_id, id)
) STRICT, WITHOUT ROWID;

CREATE TABLE notification_receipt (
    provider   TEXT    NOT NULL,
    reference  TEXT    NOT NULL,
    targets    TEXT    NOT NULL DEFAULT '',
    report     TEXT    NOT NULL DEFAULT '',
    created_at INTEGER NOT NULL,
    PRIMARY KEY (provider, reference)
) STRICT, WITHOUT ROWID;

CREATE TABLE replay (
    id     INTEGER PRIMARY KEY,
    record TEXT NOT NULL
) STRICT;

CREATE TABLE replay_item (
    replay_id INTEGER NOT NULL,
    target_id INTEGER NOT NULL,
    new_id    INTEGER NOT NULL DEFAULT 0,
    PRIMARY KEY (replay_id, target_id)
) STRICT, WITHOUT ROWID;
