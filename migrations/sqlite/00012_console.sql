-- +goose Up
CREATE TABLE notification_failure (
    id          INTEGER PRIMARY KEY,
    task_id     INTEGER NOT NULL,
    channel     TEXT    NOT NULL,
    provider    TEXT    NOT NULL,
    status      TEXT    NOT NULL,
    reason      TEXT    NOT NULL,
    finished_at INTEGER NOT NULL
) STRICT;
CREATE INDEX failure_newest ON notification_failure (task_id, id, channel, provider, status, reason);
CREATE INDEX failure_cause ON notification_failure (channel, provider, status, reason, task_id, finished_at);

INSERT INTO notification_failure (id, task_id, channel, provider, status, reason, finished_at)
SELECT id, task_id, channel, provider, status, reason, finished_at FROM notification_target
WHERE status <> 'succeeded' AND (status IN ('failed', 'unknown') OR (status = 'skipped' AND reason = 'no_main_account'))
    AND superseded_by IS NULL AND dismissed_at = 0;

CREATE TABLE notification_hour (
    hour    INTEGER NOT NULL,
    channel TEXT    NOT NULL,
    outcome TEXT    NOT NULL,
    total   INTEGER NOT NULL,
    PRIMARY KEY (hour, channel, outcome)
) STRICT, WITHOUT ROWID;
