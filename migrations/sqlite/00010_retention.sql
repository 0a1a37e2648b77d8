-- +goose Up
CREATE TABLE notification_purge (
    task_id INTEGER PRIMARY KEY,
    due_at  INTEGER NOT NULL
) STRICT;
CREATE INDEX purge_due ON notification_purge (due_at);

CREATE TABLE inbox_hold (
    content_id INTEGER NOT NULL,
    last_item  INTEGER NOT NULL,
    PRIMARY KEY (content_id, last_item)
) STRICT, WITHOUT ROWID;
