-- +goose NO TRANSACTION
-- +goose Up
CREATE TABLE IF NOT EXISTS template (
    name    VARBINARY(200) PRIMARY KEY,
    version INT NOT NULL,
    deleted TINYINT NOT NULL
) ENGINE = InnoDB;

CREATE TABLE IF NOT EXISTS template_version (
    name        VARBINARY(200) NOT NULL,
    version     INT NOT NULL,
    created_at  BIGINT NOT NULL,
    restores    INT NOT NULL,
    description TEXT NOT NULL,
    definition  MEDIUMTEXT NOT NULL,
    PRIMARY KEY (name, version)
) ENGINE = InnoDB ROW_FORMAT = DYNAMIC CHARSET = utf8mb4 COLLATE = utf8mb4_bin;
