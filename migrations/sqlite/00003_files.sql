-- +goose Up
CREATE TABLE file (
    id             INTEGER PRIMARY KEY,
    application_id INTEGER NOT NULL,
    name           TEXT    NOT NULL,
    content_type   TEXT    NOT NULL,
    size           INTEGER NOT NULL
) STRICT;

CREATE TABLE file_part (
    file_id INTEGER NOT NULL,
    part    INTEGER NOT NULL,
    content TEXT    NOT NULL,
    PRIMARY KEY (file_id, part)
) STRICT;
