-- +goose NO TRANSACTION
-- +goose Up
CREATE TABLE IF NOT EXISTS alert (
    id          BIGINT PRIMARY KEY,
    open_key    VARBINARY(255) UNIQUE,
    kind        VARBINARY(32) NOT NULL,
    subject     VARBINARY(200) NOT NULL,
    severity    VARBINARY(16) NOT NULL,
    summary     TEXT NOT NULL,
    seen_at     BIGINT NOT NULL,
    resolved_at BIGINT NOT NULL DEFAULT 0,
    untold      TINYINT NOT NULL DEFAULT 1,
    INDEX alert_untold (untold)
) ENGINE = InnoDB ROW_FORMAT = DYNAMIC CHARSET = utf8mb4 COLLATE = utf8mb4_bin;

CREATE TABLE IF NOT EXISTS alert_settings (
    id       INT PRIMARY KEY,
    settings MEDIUMTEXT NOT NULL
) ENGINE = InnoDB ROW_FORMAT = DYNAMIC CHARSET = utf8mb4 COLLATE = utf8mb4_bin;
