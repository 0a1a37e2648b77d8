-- +goose NO TRANSACTION
-- +goose Up
CREATE TABLE IF NOT EXISTS colleague_message (
    task_id         BIGINT PRIMARY KEY,
    sender          VARBINARY(200) NOT NULL,
    everyone        TINYINT NOT NULL,
    idempotency_key VARBINARY(200),
    fingerprint     BINARY(16) NOT NULL,
    INDEX colleague_sender (sender, task_id),
    UNIQUE INDEX colleague_key (sender, idempotency_key)
) ENGINE = InnoDB ROW_FORMAT = DYNAMIC;
