-- +goose NO TRANSACTION
-- +goose Up
SET @change = IF(EXISTS (SELECT 1 FROM information_schema.columns
        WHERE table_schema = DATABASE() AND table_name = 'notification_task' AND column_name = 'template'), 'DO 0',
    'ALTER TABLE notification_task ADD COLUMN template VARBINARY(200) NOT NULL DEFAULT '''', ADD COLUMN resolved_at BIGINT NOT NULL DEFAULT 0');
PREPARE statement FROM @change;
EXECUTE statement;

SET @change = IF(EXISTS (SELECT 1 FROM information_schema.columns
        WHERE table_schema = DATABASE() AND table_name = 'notification_target' AND column_name = 'digest_id'), 'DO 0',
    'ALTER TABLE notification_target ADD COLUMN digest_id BIGINT NOT NULL DEFAULT 0, ADD COLUMN due_at BIGINT NOT NULL DEFAULT 0');
PREPARE statement FROM @change;
EXECUTE statement;

SET @change = IF(EXISTS (SELECT 1 FROM information_schema.columns
        WHERE table_schema = DATABASE() AND table_name = 'notification_delivery' AND column_name = 'yields'), 'DO 0',
    'ALTER TABLE notification_delivery ADD COLUMN yields TINYINT NOT NULL DEFAULT 0');
PREPARE statement FROM @change;
EXECUTE statement;

SET @change = IF(EXISTS (SELECT 1 FROM information_schema.columns
        WHERE table_schema = DATABASE() AND table_name = 'notification_queue' AND column_name = 'window_id'), 'DO 0',
    'ALTER TABLE notification_queue ADD COLUMN window_id BIGINT, ADD INDEX queue_window (window_id)');
PREPARE statement FROM @change;
EXECUTE statement;

CREATE TABLE IF NOT EXISTS digest_window (
    id        BIGINT PRIMARY KEY,
    closes_at BIGINT NOT NULL,
    weight    INT NOT NULL,
    INDEX window_due (closes_at)
) ENGINE = InnoDB;

CREATE TABLE IF NOT EXISTS digest_event (
    digest_id BIGINT NOT NULL,
    target_id BIGINT NOT NULL,
    PRIMARY KEY (digest_id, target_id)
) ENGINE = InnoDB;

CREATE TABLE IF NOT EXISTS rule_memory (
    id         VARBINARY(32) PRIMARY KEY,
    expires_at BIGINT NOT NULL,
    numbers    VARBINARY(16000) NOT NULL
) ENGINE = InnoDB ROW_FORMAT = DYNAMIC;

CREATE TABLE IF NOT EXISTS chore (
    name VARBINARY(64) PRIMARY KEY
) ENGINE = InnoDB;
