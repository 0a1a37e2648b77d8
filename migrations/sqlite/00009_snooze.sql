-- +goose Up
ALTER TABLE inbox_item ADD COLUMN handled_at INTEGER NOT NULL DEFAULT 0;
ALTER TABLE inbox_item ADD COLUMN wake_at INTEGER NOT NULL DEFAULT 0;

CREATE TABLE inbox_wake (
    wake_at INTEGER NOT NULL,
    item_id INTEGER NOT NULL,
    owner   TEXT    NOT NULL,
    PRIMARY KEY (wake_at, item_id)
) STRICT, WITHOUT ROWID;
