-- Where a project's new races are announced.
CREATE TABLE webhook (
    project INTEGER PRIMARY KEY REFERENCES project,
    url TEXT NOT NULL,
    secret TEXT NOT NULL, -- Signs each delivery, so it cannot be stored hashed.
    last_error TEXT NOT NULL DEFAULT '' -- Of the last attempt; '' if it succeeded.
) STRICT;

-- Runs that are still to be announced.
CREATE TABLE webhook_delivery (
    run INTEGER PRIMARY KEY REFERENCES run,
    project INTEGER NOT NULL REFERENCES webhook ON DELETE CASCADE,
    attempts INTEGER NOT NULL DEFAULT 0,
    due_at INTEGER NOT NULL
) STRICT;
