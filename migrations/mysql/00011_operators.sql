-- +goose NO TRANSACTION
-- +goose Up
CREATE TABLE IF NOT EXISTS operator (
    name         VARBINARY(200) PRIMARY KEY,
    role         VARBINARY(16) NOT NULL,
    password     VARBINARY(255) NOT NULL,
    disabled     TINYINT NOT NULL,
    created_at   BIGINT NOT NULL,
    signed_in_at BIGINT NOT NULL
) ENGINE = InnoDB;

CREATE TABLE IF NOT EXISTS operator_session (
    hash       BINARY(32) PRIMARY KEY,
    operator   VARBINARY(200) NOT NULL,
    expires_at BIGINT NOT NULL
) ENGINE = InnoDB;

CREATE TABLE IF NOT EXISTS operator_guess (
    name_hash BINARY(32) PRIMARY KEY,
    guesses   INT NOT NULL,
    next_at   BIGINT NOT NULL,
    INDEX guess_age (next_at)
) ENGINE = InnoDB;

SET @change = IF(EXISTS (SELECT 1 FROM information_schema.statistics
        WHERE table_schema = DATABASE() AND table_name = 'recipient' AND index_name = 'recipient_phone'), 'DO 0',
    'ALTER TABLE recipient ADD INDEX recipient_phone (phone)');
PREPARE statement FROM @change;
EXECUTE statement;
