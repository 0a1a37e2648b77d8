-- Times are Unix milliseconds, 0 for none. docs/architecture.md describes the tables.
-- Keys are VARBINARY because every portable collation takes some distinct keys for equal.

-- +goose NO TRANSACTION
-- +goose Up
CREATE TABLE IF NOT EXISTS setting (
    name  VARBINARY(64) PRIMARY KEY,
    value VARBINARY(255) NOT NULL
) ENGINE = InnoDB;

CREATE TABLE IF NOT EXISTS node (
    number         INT PRIMARY KEY,
    reserved_until BIGINT NOT NULL
) ENGINE = InnoDB;

CREATE TABLE IF NOT EXISTS job (
    kind     VARBINARY(32) NOT NULL,
    subject  BIGINT NOT NULL,
    priority TINYINT NOT NULL,
    run_at   BIGINT NOT NULL,
    holder   BIGINT NOT NULL DEFAULT 0,
    progress BIGINT NOT NULL DEFAULT 0,
    failures INT NOT NULL DEFAULT 0,
    PRIMARY KEY (kind, subject),
    INDEX job_due (run_at)
) ENGINE = InnoDB;

CREATE TABLE IF NOT EXISTS application (
    id         INT AUTO_INCREMENT PRIMARY KEY,
    name       VARBINARY(200) NOT NULL UNIQUE,
    created_at BIGINT NOT NULL
) ENGINE = InnoDB;

CREATE TABLE IF NOT EXISTS api_key (
    id              BIGINT PRIMARY KEY,
    application_id  INT NOT NULL,
    hash            BINARY(32) NOT NULL UNIQUE,
    prefix          VARBINARY(16) NOT NULL,
    scopes          TEXT NOT NULL,
    rate_per_second INT NOT NULL,
    created_at      BIGINT NOT NULL,
    expires_at      BIGINT NOT NULL,
    revoked_at      BIGINT NOT NULL
) ENGINE = InnoDB CHARSET = utf8mb4 COLLATE = utf8mb4_bin;

CREATE TABLE IF NOT EXISTS station (
    id         VARBINARY(200) PRIMARY KEY,
    name       VARCHAR(200) NOT NULL,
    attributes MEDIUMTEXT NOT NULL,
    created_at BIGINT NOT NULL,
    updated_at BIGINT NOT NULL
) ENGINE = InnoDB ROW_FORMAT = DYNAMIC CHARSET = utf8mb4 COLLATE = utf8mb4_bin;

CREATE TABLE IF NOT EXISTS recipient (
    number     INT UNSIGNED AUTO_INCREMENT PRIMARY KEY,
    id         VARBINARY(200) NOT NULL UNIQUE,
    name       VARCHAR(200) NOT NULL,
    station    VARBINARY(200) NOT NULL,
    role       VARBINARY(16) NOT NULL,
    active     TINYINT NOT NULL,
    phone      VARBINARY(32) NOT NULL,
    email      VARBINARY(254) NOT NULL,
    locale     VARBINARY(200) NOT NULL,
    timezone   VARBINARY(200) NOT NULL,
    attributes MEDIUMTEXT NOT NULL,
    addresses  MEDIUMTEXT NOT NULL,
    created_at BIGINT NOT NULL,
    updated_at BIGINT NOT NULL,
    INDEX recipient_station (station, role, active),
    INDEX recipient_inactive (active, id)
) ENGINE = InnoDB ROW_FORMAT = DYNAMIC CHARSET = utf8mb4 COLLATE = utf8mb4_bin;

CREATE TABLE IF NOT EXISTS notification_task (
    id              BIGINT PRIMARY KEY,
    application_id  INT NOT NULL,
    idempotency_key VARBINARY(200),
    fingerprint     BINARY(16),
    topic           VARBINARY(200) NOT NULL,
    business_key    VARBINARY(200) NOT NULL,
    message         MEDIUMTEXT NOT NULL,
    created_at      BIGINT NOT NULL,
    send_at         BIGINT NOT NULL,
    canceled_at     BIGINT NOT NULL DEFAULT 0,
    recalled_at     BIGINT NOT NULL DEFAULT 0,
    n_pending       INT NOT NULL DEFAULT 0,
    n_processing    INT NOT NULL DEFAULT 0,
    n_succeeded     INT NOT NULL DEFAULT 0,
    n_failed        INT NOT NULL DEFAULT 0,
    n_skipped       INT NOT NULL DEFAULT 0,
    n_unknown       INT NOT NULL DEFAULT 0,
    n_canceled      INT NOT NULL DEFAULT 0,
    UNIQUE INDEX task_idempotency (application_id, idempotency_key),
    INDEX task_application (application_id),
    INDEX task_business_key (business_key)
) ENGINE = InnoDB ROW_FORMAT = DYNAMIC CHARSET = utf8mb4 COLLATE = utf8mb4_bin;

CREATE TABLE IF NOT EXISTS notification_audience (
    task_id BIGINT NOT NULL,
    chunk   INT NOT NULL,
    owners  MEDIUMBLOB NOT NULL,
    PRIMARY KEY (task_id, chunk)
) ENGINE = InnoDB ROW_FORMAT = DYNAMIC;

CREATE TABLE IF NOT EXISTS notification_target (
    task_id       BIGINT NOT NULL,
    id            BIGINT NOT NULL,
    channel       VARBINARY(16) NOT NULL,
    owner         VARBINARY(255) NOT NULL,
    indexed_owner VARBINARY(255),
    status        VARBINARY(16) NOT NULL,
    reason        VARBINARY(64) NOT NULL DEFAULT '',
    provider      VARBINARY(200) NOT NULL DEFAULT '',
    attempts      INT NOT NULL DEFAULT 0,
    item_id       BIGINT NOT NULL DEFAULT 0,
    finished_at   BIGINT NOT NULL DEFAULT 0,
    replay_of     BIGINT,
    superseded_by BIGINT,
    PRIMARY KEY (task_id, id),
    INDEX target_owner (indexed_owner),
    INDEX target_status (status)
) ENGINE = InnoDB ROW_FORMAT = DYNAMIC;

CREATE TABLE IF NOT EXISTS notification_queue (
    target_id BIGINT PRIMARY KEY,
    task_id   BIGINT NOT NULL,
    channel   VARBINARY(16) NOT NULL,
    due_at    BIGINT NOT NULL,
    INDEX queue_due (channel, due_at)
) ENGINE = InnoDB;

CREATE TABLE IF NOT EXISTS notification_total (
    minute  BIGINT NOT NULL,
    channel VARBINARY(16) NOT NULL,
    outcome VARBINARY(16) NOT NULL,
    node    INT NOT NULL,
    total   BIGINT NOT NULL,
    PRIMARY KEY (minute, channel, outcome, node)
) ENGINE = InnoDB;

CREATE TABLE IF NOT EXISTS inbox_content (
    id      BIGINT PRIMARY KEY,
    task_id BIGINT NOT NULL,
    search  TEXT NOT NULL,
    sealed  TINYINT NOT NULL,
    content MEDIUMTEXT NOT NULL
) ENGINE = InnoDB ROW_FORMAT = DYNAMIC CHARSET = utf8mb4 COLLATE = utf8mb4_bin;

-- Unlike SQLite's, this key leaves out the state: with several writers, a row
-- that moved when it was read could slip past a concurrent recall.
CREATE TABLE IF NOT EXISTS inbox_item (
    owner        VARBINARY(255) NOT NULL,
    id           BIGINT NOT NULL,
    state        TINYINT NOT NULL DEFAULT 0,
    content_id   BIGINT NOT NULL,
    topic        VARBINARY(200) NOT NULL DEFAULT '',
    level        TINYINT NOT NULL DEFAULT 0,
    expires_at   BIGINT NOT NULL DEFAULT 0,
    business_key VARBINARY(200) NOT NULL DEFAULT '',
    read_at      BIGINT NOT NULL DEFAULT 0,
    read_by      VARBINARY(200) NOT NULL DEFAULT '',
    archived_at  BIGINT NOT NULL DEFAULT 0,
    archived_by  VARBINARY(200) NOT NULL DEFAULT '',
    PRIMARY KEY (owner, id),
    INDEX item_state (owner, state, expires_at, topic)
) ENGINE = InnoDB ROW_FORMAT = DYNAMIC;

CREATE TABLE IF NOT EXISTS inbox_pin (
    owner        VARBINARY(255) NOT NULL,
    pinned_until BIGINT NOT NULL,
    item_id      BIGINT NOT NULL,
    PRIMARY KEY (owner, pinned_until, item_id)
) ENGINE = InnoDB;
