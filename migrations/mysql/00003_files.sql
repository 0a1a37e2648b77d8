-- +goose NO TRANSACTION
-- +goose Up
CREATE TABLE IF NOT EXISTS file (
    id             BIGINT PRIMARY KEY,
    application_id INT NOT NULL,
    name           VARBINARY(255) NOT NULL,
    content_type   VARBINARY(200) NOT NULL,
    size           INT NOT NULL
) ENGINE = InnoDB;

CREATE TABLE IF NOT EXISTS file_part (
    file_id BIGINT NOT NULL,
    part    INT NOT NULL,
    content MEDIUMBLOB NOT NULL,
    PRIMARY KEY (file_id, part)
) ENGINE = InnoDB ROW_FORMAT = DYNAMIC;
