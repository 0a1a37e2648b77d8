-- +goose NO TRANSACTION
-- +goose Up
CREATE TABLE IF NOT EXISTS notification_failure (
    id          BIGINT PRIMARY KEY,
    task_id     BIGINT NOT NULL,
    channel     VARBINARY(16) NOT NULL,
    provider    VARBINARY(200) NOT NULL,
    status      VARBINARY(16) NOT NULL,
    reason      VARBINARY(64) NOT NULL,
    finished_at BIGINT NOT NULL,
    INDEX failure_newest (task_id, id, channel, provider, status, reason),
    INDEX failure_cause (channel, provider, status, reason, task_id, finished_at)
) ENGINE = InnoDB ROW_FORMAT = DYNAMIC;

REPLACE INTO notification_failure (id, task_id, channel, provider, status, reason, finished_at)
SELECT id, task_id, channel, provider, status, reason, finished_at FROM notification_target
WHERE (status IN ('failed', 'unknown') OR (status = 'skipped' AND reason = 'no_main_account'))
    AND superseded_by IS NULL AND dismissed_at = 0;

CREATE TABLE IF NOT EXISTS notification_hour (
    hour    BIGINT NOT NULL,
    channel VARBINARY(16) NOT NULL,
    outcome VARBINARY(16) NOT NULL,
    total   BIGINT NOT NULL,
    PRIMARY KEY (hour, channel, outcome)
) ENGINE = InnoDB;
