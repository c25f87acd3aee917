-- Tokens for several projects and for proxies, and sessions that hold several tokens.

CREATE TABLE token_project (
    token INTEGER NOT NULL REFERENCES token,
    project INTEGER NOT NULL REFERENCES project,
    PRIMARY KEY (token, project)
) STRICT, WITHOUT ROWID;
INSERT INTO token_project SELECT id, project FROM token;
ALTER TABLE token DROP COLUMN project;
-- Also those that are made later. It then has no row in token_project.
ALTER TABLE token ADD COLUMN has_all_projects INTEGER NOT NULL DEFAULT 0;
-- For a proxy's token, the header that names the person; '' for any other.
ALTER TABLE token ADD COLUMN person_header TEXT NOT NULL DEFAULT '';

-- Each token that a browser has signed in with. The later sign-in has the larger id.
CREATE TABLE sign_in (
    id INTEGER PRIMARY KEY,
    session TEXT NOT NULL, -- The hash of the browser's cookie.
    token INTEGER NOT NULL REFERENCES token,
    expires_at INTEGER NOT NULL,
    UNIQUE (session, token)
) STRICT;
INSERT INTO sign_in (session, token, expires_at)
SELECT hash, token, expires_at FROM session ORDER BY expires_at;
DROP TABLE session;

-- One row: the largest ids that deleted rows had. They are not given out again, as a request that
-- is under way, or a row that stays, may still hold one.
CREATE TABLE last_deleted (
    project INTEGER NOT NULL,
    run INTEGER NOT NULL
) STRICT;
INSERT INTO last_deleted VALUES (0, 0);
-- The same for the numbers of its runs, which links hold.
ALTER TABLE project ADD COLUMN last_deleted_number INTEGER NOT NULL DEFAULT 0;

-- What code a baseline had at its deleted runs. Compared with older code in its place, a branch that
-- reverts an edit would seem to change nothing, and its new race could pass as a rare side.
CREATE TABLE deleted_baseline_run (
    project INTEGER NOT NULL REFERENCES project,
    branch TEXT NOT NULL,
    revision TEXT NOT NULL,
    run INTEGER NOT NULL, -- The row that it had.
    tree INTEGER, -- In content. Once retention has taken it, all code counts as changed.
    was_tip INTEGER NOT NULL,
    PRIMARY KEY (project, branch, revision, run)
) STRICT, WITHOUT ROWID;
