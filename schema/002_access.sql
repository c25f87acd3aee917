-- Who may do what.

-- A revoked token keeps its row: any row at all closes the server to callers without a token.
CREATE TABLE token (
    id INTEGER PRIMARY KEY AUTOINCREMENT, -- Its id for users too.
    project INTEGER NOT NULL REFERENCES project,
    name TEXT NOT NULL,
    scopes INTEGER NOT NULL, -- Bits of store/scope.h.
    selector TEXT NOT NULL UNIQUE, -- The token's start, which finds the row and is no secret.
    hash TEXT NOT NULL, -- Of the whole token.
    created_at INTEGER NOT NULL DEFAULT (unixepoch()),
    revoked_at INTEGER
) STRICT;

-- Anyone may read these.
CREATE TABLE public_project (
    project INTEGER PRIMARY KEY REFERENCES project
) STRICT;

-- A browser that signed in with a token.
CREATE TABLE session (
    hash TEXT PRIMARY KEY, -- Of its cookie.
    token INTEGER NOT NULL REFERENCES token,
    expires_at INTEGER NOT NULL
) STRICT, WITHOUT ROWID;
