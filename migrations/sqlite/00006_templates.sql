-- +goose Up
CREATE TABLE template (
    name    TEXT PRIMARY KEY,
    version INTEGER NOT NULL,
    deleted INTEGER NOT NULL
) STRICT, WITHOUT ROWID;

CREATE TABLE template_version (
    name        TEXT    NOT NULL,
    version     INTEGER NOT NULL,
    created_at  INTEGER NOT NULL,
    restores    INTEGER NOT NULL,
    description TEXT    NOT NULL,
    definition  TEXT    NOT NULL,
    PRIMARY KEY (name, version)
) STRICT;
