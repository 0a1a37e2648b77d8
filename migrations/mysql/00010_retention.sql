-- +goose NO TRANSACTION
-- +goose Up
CREATE TABLE IF NOT EXISTS notification_purge (
    task_id BIGINT PRIMARY KEY,
    due_at  BIGINT NOT NULL,
    INDEX purge_due (due_at)
) ENGINE = InnoDB;

CREATE TABLE IF NOT EXISTS inbox_hold (
    content_id BIGINT NOT NULL,
    last_item  BIGINT NOT NULL,
    PRIMARY KEY (content_id, last_item)
) ENGINE = InnoDB;
