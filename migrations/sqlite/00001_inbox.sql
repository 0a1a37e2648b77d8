-- Times are Unix milliseconds, 0 for none. docs/architecture.md describes the tables.

-- +goose Up
CREATE TABLE setting (
    name  TEXT PRIMARY KEY,
    value TEXT NOT NULL
) STRICT, WITHOUT ROWID;

CREATE TABLE node (
    number         INTEGER PRIMARY KEY,
    reserved_until INTEGER NOT NULL
) STRICT;

CREATE TABLE job (
    kind     TEXT    NOT NULL,
    subject  INTEGER NOT NULL,
    priority INTEGER NOT NULL,
    run_at   INTEGER NOT NULL,
    holder   INTEGER NOT NULL DEFAULT 0,
    progress INTEGER NOT NULL DEFAULT 0,
    failures INTEGER NOT NULL DEFAULT 0,
    PRIMARY KEY (kind, subject)
) STRICT, WITHOUT ROWID;
CREATE INDEX job_due ON job (run_at);

CREATE TABLE application (
    id         INTEGER PRIMARY KEY,
    name       TEXT    NOT NULL UNIQUE,
    created_at INTEGER NOT NULL
) STRICT;

CREATE TABLE api_key (
    id              INTEGER PRIMARY KEY,
    application_id  INTEGER NOT NULL,
    hash            BLOB    NOT NULL UNIQUE,
    prefix          TEXT    NOT NULL,
    scopes          TEXT    NOT NULL,
    rate_per_second INTEGER NOT NULL,
    created_at      INTEGER NOT NULL,
    expires_at      INTEGER NOT NULL,
    revoked_at      INTEGER NOT NULL
) STRICT;

CREATE TABLE station (
    id         TEXT PRIMARY KEY,
    name       TEXT    NOT NULL,
    attributes TEXT    NOT NULL,
    created_at INTEGER NOT NULL,
    updated_at INTEGER NOT NULL
) STRICT, WITHOUT ROWID;

CREATE TABLE recipient (
    number     INTEGER PRIMARY KEY AUTOINCREMENT,
    id         TEXT    NOT NULL UNIQUE,
    name       TEXT    NOT NULL,
    station    TEXT    NOT NULL,
    role       TEXT    NOT NULL,
    active     INTEGER NOT NULL,
    phone      TEXT    NOT NULL,
    email      TEXT    NOT NULL,
    locale     TEXT    NOT NULL,
    timezone   TEXT    NOT NULL,
    attributes TEXT    NOT NULL,
    addresses  TEXT    NOT NULL,
    created_at INTEGER NOT NULL,
    updated_at INTEGER NOT NULL
) STRICT;
CREATE INDEX recipient_station ON recipient (station, role, active);
CREATE UNIQUE INDEX recipient_inactive ON recipient (active, id) WHERE active = 0;

CREATE TABLE notification_task (
    id              INTEGER PRIMARY KEY,
    application_id  INTEGER NOT NULL,
    idempotency_key TEXT,
    fingerprint     BLOB,
    topic           TEXT    NOT NULL,
    business_key    TEXT    NOT NULL,
    message         TEXT    NOT NULL,
    created_at      INTEGER NOT NULL,
    send_at         INTEGER NOT NULL,
    canceled_at     INTEGER NOT NULL DEFAULT 0,
    recalled_at     INTEGER NOT NULL DEFAULT 0,
    n_pending       INTEGER NOT NULL DEFAULT 0,
    n_processing    INTEGER NOT NULL DEFAULT 0,
    n_succeeded     INTEGER NOT NULL DEFAULT 0,
    n_failed        INTEGER NOT NULL DEFAULT 0,
    n_skipped       INTEGER NOT NULL DEFAULT 0,
    n_unknown       INTEGER NOT NULL DEFAULT 0,
    n_canceled      INTEGER NOT NULL DEFAULT 0
) STRICT;
CREATE UNIQUE INDEX task_idempotency ON notification_task (application_id, idempotency_key) WHERE idempotency_key IS NOT NULL;
CREATE INDEX task_application ON notification_task (application_id);
CREATE INDEX task_business_key ON notification_task (business_key) WHERE business_key <> '';

CREATE TABLE notification_audience (
    task_id INTEGER NOT NULL,
    chunk   INTEGER NOT NULL,
    owners  TEXT    NOT NULL,
    PRIMARY KEY (task_id, chunk)
) STRICT;

CREATE TABLE notification_target (
    task_id       INTEGER NOT NULL,
    id            INTEGER NOT NULL,
    channel       TEXT    NOT NULL,
    owner         TEXT    NOT NULL,
    indexed_owner TEXT,
    status        TEXT    NOT NULL,
    reason        TEXT    NOT NULL DEFAULT '',
    provider      TEXT    NOT NULL DEFAULT '',
    attempts      INTEGER NOT NULL DEFAULT 0,
    item_id       INTEGER NOT NULL DEFAULT 0,
    finished_at   INTEGER NOT NULL DEFAULT 0,
    replay_of     INTEGER,
    superseded_by INTEGER,
    PRIMARY KEY (task_id, id)
) STRICT, WITHOUT ROWID;
CREATE INDEX target_owner ON notification_target (indexed_owner) WHERE indexed_owner IS NOT NULL;
CREATE INDEX target_status ON notification_target (status) WHERE status <> 'succeeded';

CREATE TABLE notification_queue (
    target_id INTEGER PRIMARY KEY,
    task_id   INTEGER NOT NULL,
    channel   TEXT    NOT NULL,
    due_at    INTEGER NOT NULL
) STRICT;
CREATE INDEX queue_due ON notification_queue (channel, due_at);

CREATE TABLE notification_total (
    minute  INTEGER NOT NULL,
    channel TEXT    NOT NULL,
    outcome TEXT    NOT NULL,
    node    INTEGER NOT NULL,
    total   INTEGER NOT NULL,
    PRIMARY KEY (minute, channel, outcome, node)
) STRICT, WITHOUT ROWID;

CREATE TABLE inbox_content (
    id      INTEGER PRIMARY KEY,
    task_id INTEGER NOT NULL,
    search  TEXT    NOT NULL,
    sealed  INTEGER NOT NULL,
    content TEXT    NOT NULL
) STRICT;

-- The key puts an owner's unread items side by side, in the order of the list.
CREATE TABLE inbox_item (
    owner        TEXT    NOT NULL,
    state        INTEGER NOT NULL DEFAULT 0,
    id           INTEGER NOT NULL,
    content_id   INTEGER NOT NULL,
    topic        TEXT    NOT NULL DEFAULT '',
    level        INTEGER NOT NULL DEFAULT 0,
    expires_at   INTEGER NOT NULL DEFAULT 0,
    business_key TEXT    NOT NULL DEFAULT '',
    read_at      INTEGER NOT NULL DEFAULT 0,
    read_by      TEXT    NOT NULL DEFAULT '',
    archived_at  INTEGER NOT NULL DEFAULT 0,
    archived_by  TEXT    NOT NULL DEFAULT '',
    PRIMARY KEY (owner, state, id)
) STRICT, WITHOUT ROWID;
CREATE INDEX item_unread ON inbox_item (owner, state, expires_at, topic) WHERE state = 0;

CREATE TABLE inbox_pin (
    owner        TEXT    NOT NULL,
    pinned_until INTEGER NOT NULL,
    item_id      INTEGER NOT NULL,
    PRIMARY KEY (owner, pinned_until, item_id)
) STRICT, WITHOUT ROWID;
