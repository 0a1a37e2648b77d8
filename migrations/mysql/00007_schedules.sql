-- +goose NO TRANSACTION
-- +goose Up
CREATE TABLE IF NOT EXISTS schedule (
    id             BIGINT PRIMARY KEY,
    kind           VARBINARY(16) NOT NULL,
    application_id INT NOT NULL,
    name           VARBINARY(200) NOT NULL,
    version        BIGINT NOT NULL,
    paused         TINYINT NOT NULL,
    next_at        BIGINT,
    occasion       BIGINT NOT NULL,
    last_occasion  BIGINT NOT NULL,
    runs           BIGINT NOT NULL,
    hidden_runs    BIGINT NOT NULL,
    failed_at      BIGINT,
    purge_at       BIGINT,
    created_at     BIGINT NOT NULL,
    updated_at     BIGINT NOT NULL,
    digest         VARBINARY(16) NOT NULL,
    size           INT NOT NULL,
    definition     MEDIUMTEXT NOT NULL,
    notification   MEDIUMTEXT NOT NULL,
    UNIQUE INDEX schedule_name (kind, application_id, name),
    INDEX schedule_due (next_at),
    INDEX schedule_failed (failed_at),
    INDEX schedule_purge (purge_at)
) ENGINE = InnoDB ROW_FORMAT = DYNAMIC CHARSET = utf8mb4 COLLATE = utf8mb4_bin;

CREATE TABLE IF NOT EXISTS schedule_run (
    schedule_id BIGINT NOT NULL,
    occasion    BIGINT NOT NULL,
    number      BIGINT NOT NULL,
    outcome     VARBINARY(16) NOT NULL,
    due_at      BIGINT NOT NULL,
    fired_at    BIGINT NOT NULL,
    task_id     BIGINT NOT NULL DEFAULT 0,
    missed      BIGINT NOT NULL DEFAULT 0,
    code        VARBINARY(64) NOT NULL DEFAULT '',
    message     VARCHAR(1000) NOT NULL DEFAULT '',
    request_key VARBINARY(200) NOT NULL DEFAULT '',
    PRIMARY KEY (schedule_id, occasion)
) ENGINE = InnoDB ROW_FORMAT = DYNAMIC CHARSET = utf8mb4 COLLATE = utf8mb4_bin;
