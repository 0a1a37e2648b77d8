-- +goose NO TRANSACTION
-- +goose Up
CREATE TABLE IF NOT EXISTS provider (
    name          VARBINARY(200) PRIMARY KEY,
    version       BIGINT NOT NULL,
    definition    MEDIUMBLOB NOT NULL,
    pause         VARBINARY(16) NOT NULL DEFAULT '',
    pause_code    VARBINARY(64) NOT NULL DEFAULT '',
    pause_message VARBINARY(2000) NOT NULL DEFAULT '',
    paused_at     BIGINT NOT NULL DEFAULT 0,
    by_alert      TINYINT NOT NULL DEFAULT 0,
    probes        INT NOT NULL DEFAULT 0,
    probe_at      BIGINT NOT NULL DEFAULT 0,
    held_until    BIGINT NOT NULL DEFAULT 0
) ENGINE = InnoDB ROW_FORMAT = DYNAMIC;

CREATE TABLE IF NOT EXISTS provider_pace (
    provider VARBINARY(200) NOT NULL,
    address  VARBINARY(255) NOT NULL,
    sends    BLOB NOT NULL,
    PRIMARY KEY (provider, address)
) ENGINE = InnoDB ROW_FORMAT = DYNAMIC;

CREATE TABLE IF NOT EXISTS audit (
    id             BIGINT PRIMARY KEY,
    application_id INT NOT NULL,
    key_id         BIGINT NOT NULL,
    person         VARBINARY(200) NOT NULL,
    action         VARBINARY(64) NOT NULL,
    subject        VARBINARY(200) NOT NULL,
    reason         TEXT NOT NULL,
    detail         MEDIUMTEXT NOT NULL
) ENGINE = InnoDB ROW_FORMAT = DYNAMIC CHARSET = utf8mb4 COLLATE = utf8mb4_bin;

CREATE TABLE IF NOT EXISTS notification_message (
    task_id BIGINT PRIMARY KEY,
    content MEDIUMTEXT NOT NULL
) ENGINE = InnoDB ROW_FORMAT = DYNAMIC CHARSET = utf8mb4 COLLATE = utf8mb4_bin;

-- MySQL's ALTER has no IF NOT EXISTS. With a status of fixed size, a result is written in place.
SET @change = IF(EXISTS (SELECT 1 FROM information_schema.columns
        WHERE table_schema = DATABASE() AND table_name = 'notification_target' AND column_name = 'address'), 'DO 0',
    'ALTER TABLE notification_target
        MODIFY status ENUM(''pending'', ''succeeded'', ''failed'', ''skipped'', ''unknown'', ''canceled'') CHARSET ascii COLLATE ascii_bin NOT NULL,
        ADD COLUMN station VARBINARY(200) NOT NULL DEFAULT '''',
        ADD COLUMN address VARBINARY(255) NOT NULL DEFAULT '''',
        ADD COLUMN doubt VARBINARY(1000) NOT NULL DEFAULT '''',
        ADD COLUMN revisions SMALLINT NOT NULL DEFAULT 0,
        ADD COLUMN delivered_at BIGINT NOT NULL DEFAULT 0,
        ADD COLUMN dismissed_at BIGINT NOT NULL DEFAULT 0,
        ADD INDEX target_id (id)');
PREPARE statement FROM @change;
EXECUTE statement;

SET @change = IF(EXISTS (SELECT 1 FROM information_schema.statistics
        WHERE table_schema = DATABASE() AND table_name = 'notification_queue' AND index_name = 'queue_time'), 'DO 0',
    'ALTER TABLE notification_queue DROP INDEX queue_due, ADD INDEX queue_time (due_at)');
PREPARE statement FROM @change;
EXECUTE statement;

CREATE TABLE IF NOT EXISTS notification_delivery (
    id         BIGINT PRIMARY KEY,
    task_id    BIGINT NOT NULL,
    lane       TINYINT NOT NULL,
    provider   VARBINARY(200) NOT NULL,
    due_at     BIGINT NOT NULL,
    holder     BIGINT NOT NULL,
    channel    VARBINARY(16) NOT NULL,
    expires_at BIGINT NOT NULL,
    first_id   BIGINT NOT NULL,
    last_id    BIGINT NOT NULL,
    size       SMALLINT NOT NULL,
    members    MEDIUMBLOB NOT NULL,
    INDEX delivery_due (lane, provider, due_at),
    INDEX delivery_task (task_id, last_id, first_id)
) ENGINE = InnoDB ROW_FORMAT = DYNAMIC;

CREATE TABLE IF NOT EXISTS notification_early (
    target_id BIGINT PRIMARY KEY,
    provider  VARBINARY(200) NOT NULL,
    report    VARBINARY(2000) NOT NULL
) ENGINE = InnoDB ROW_FORMAT = DYNAMIC;

CREATE TABLE IF NOT EXISTS notification_order (
    number    BIGINT AUTO_INCREMENT PRIMARY KEY,
    target_id BIGINT NOT NULL UNIQUE,
    task_id   BIGINT NOT NULL,
    sequence  VARBINARY(32) NOT NULL,
    state     TINYINT NOT NULL,
    INDEX order_sequence (sequence, state, number)
) ENGINE = InnoDB;

CREATE TABLE IF NOT EXISTS notification_attempt (
    target_id   BIGINT NOT NULL,
    id          BIGINT NOT NULL,
    provider    VARBINARY(200) NOT NULL,
    started_at  BIGINT NOT NULL,
    duration_ms INT NOT NULL,
    outcome     VARBINARY(16) NOT NULL,
    code        VARBINARY(64) NOT NULL DEFAULT '',
    message     VARBINARY(300) NOT NULL DEFAULT '',
    request_id  VARBINARY(200) NOT NULL DEFAULT '',
    reference   VARBINARY(500) NOT NULL DEFAULT '',
    PRIMARY KEY (target_id, id)
) ENGINE = InnoDB ROW_FORMAT = DYNAMIC;

CREATE TABLE IF NOT EXISTS notification_receipt (
    provider   VARBINARY(200) NOT NULL,
    reference  VARBINARY(500) NOT NULL,
    targets    VARBINARY(20000) NOT NULL DEFAULT '',
    report     VARBINARY(2000) NOT NULL DEFAULT '',
    created_at BIGINT NOT NULL,
    PRIMARY KEY (provider, reference)
) ENGINE = InnoDB ROW_FORMAT = DYNAMIC;

CREATE TABLE IF NOT EXISTS replay (
    id     BIGINT PRIMARY KEY,
    record MEDIUMTEXT NOT NULL
) ENGINE = InnoDB ROW_FORMAT = DYNAMIC CHARSET = utf8mb4 COLLATE = utf8mb4_bin;

CREATE TABLE IF NOT EXISTS replay_item (
    replay_id BIGINT NOT NULL,
    target_id BIGINT NOT NULL,
    new_id    BIGINT NOT NULL DEFAULT 0,
    PRIMARY KEY (replay_id, target_id)
) ENGINE = InnoDB;
