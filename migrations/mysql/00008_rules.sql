-- +goose NO TRANSACTION
-- +goose Up
CREATE TABLE IF NOT EXISTS rule_book (
    id       INT PRIMARY KEY,
    version  BIGINT NOT NULL,
    contents MEDIUMTEXT NOT NULL
) ENGINE = InnoDB ROW_FORMAT = DYNAMIC CHARSET = utf8mb4 COLLATE = utf8mb4_bin;

INSERT IGNORE INTO rule_book (id, version, contents) VALUES (1, 0, '{}');

CREATE TABLE IF NOT EXISTS preference (
    recipient   VARBINARY(200) PRIMARY KEY,
    mutes_inbox TINYINT NOT NULL,
    preferences MEDIUMTEXT NOT NULL
) ENGINE = InnoDB ROW_FORMAT = DYNAMIC CHARSET = utf8mb4 COLLATE = utf8mb4_bin;

CREATE TABLE IF NOT EXISTS suppression (
    address VARBINARY(400) NOT NULL,
    channel VARBINARY(16) NOT NULL,
    id      BIGINT NOT NULL,
    reason  VARCHAR(500) NOT NULL,
    PRIMARY KEY (address, channel),
    INDEX suppression_newest (id)
) ENGINE = InnoDB ROW_FORMAT = DYNAMIC CHARSET = utf8mb4 COLLATE = utf8mb4_bin;
