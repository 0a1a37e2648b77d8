-- +goose Up
CREATE TABLE rule_book (
    id       INTEGER PRIMARY KEY,
    version  INTEGER NOT NULL,
    contents TEXT    NOT NULL
) STRICT;
INSERT INTO rule_book (id, version, contents) VALUES (1, 0, '{}');

CREATE TABLE preference (
    recipient   TEXT PRIMARY KEY,
    mutes_inbox INTEGER NOT NULL,
    preferences TEXT    NOT NULL
) STRICT, WITHOUT ROWID;

CREATE TABLE suppression (
    address TEXT    NOT NULL,
    channel TEXT    NOT NULL,
    id      INTEGER NOT NULL,
    reason  TEXT    NOT NULL,
    PRIMARY KEY (address, channel)
) STRICT, WITHOUT ROWID;
CREATE INDEX suppression_newest ON suppression (id);
