-- +goose Up
CREATE TABLE operator (
    name         TEXT PRIMARY KEY,
    role         TEXT    NOT NULL,
    password     TEXT    NOT NULL,
    disabled     INTEGER NOT NULL,
    created_at   INTEGER NOT NULL,
    signed_in_at INTEGER NOT NULL
) STRICT, WITHOUT ROWID;

CREATE TABLE operator_session (
    hash       BLOB PRIMARY KEY,
    operator   TEXT    NOT NULL,
    expires_at INTEGER NOT NULL
) STRICT, WITHOUT ROWID;

CREATE TABLE operator_guess (
    name_hash BLOB PRIMARY KEY,
    guesses   INTEGER NOT NULL,
    next_at   INTEGER NOT NULL
) STRICT, WITHOUT ROWID;
CREATE INDEX guess_age ON operator_guess (next_at);

CREATE INDEX recipient_phone ON recipient (phone) WHERE phone <> '';
