-- +goose NO TRANSACTION
-- +goose Up
SET @change = IF(EXISTS (SELECT 1 FROM information_schema.columns
        WHERE table_schema = DATABASE() AND table_name = 'inbox_item' AND column_name = 'handled_at'), 'DO 0',
    'ALTER TABLE inbox_item ADD COLUMN handled_at BIGINT NOT NULL DEFAULT 0, ADD COLUMN wake_at BIGINT NOT NULL DEFAULT 0');
PREPARE statement FROM @change;
EXECUTE statement;

CREATE TABLE IF NOT EXISTS inbox_wake (
    wake_at BIGINT NOT NULL,
    item_id BIGINT NOT NULL,
    owner   VARBINARY(255) NOT NULL,
    PRIMARY KEY (wake_at, item_id)
) ENGINE = InnoDB;
