-- +goose Up
CREATE TABLE colleague_message (
    task_id         INTEGER PRIMARY KEY,
    sender          TEXT    NOT NULL,
    everyone        INTEGER NOT NULL,
    idempotency_key TEXT,
    fingerprint     BLOB    NOT NULL
) STRICT;
CREATE INDEX colleague_sender ON colleague_message (sender, task_id);
CREATE UNIQUE INDEX colleague_key ON colleague_message (sender, idempotency_key);
