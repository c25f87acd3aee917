// DATA/outbox: a folder for each run that the server has not acknowledged. A kept run has its
// envelope, logs and binaries there, so it can be uploaded later and from anywhere.
#pragma once

#include "client/run.h"
#include "client/session.h"

// Makes a private folder, and gives its absolute path. It is in the temporary folder if the data
// cannot be written.
MUST_USE bool outbox_create(struct session *session, struct str *folder, struct error *err);
// Writes the envelope beside the logs, so that the run outlives a client that is killed.
MUST_USE bool outbox_record(struct session *session, const struct run *run, struct error *err);
// Brings in whatever lies outside the folder, and records the run.
MUST_USE bool outbox_keep(struct session *session, struct run *run, struct error *err);
// The command that uploads the runs kept at `folder`.
struct str outbox_command(struct session *session, struct str folder);
// Warns if runs are waiting in the session's outbox. Of a killed run it keeps only the logs.
void outbox_mention(struct session *session);

bool outbox_is_at(struct session *session, struct str path);
bool outbox_holds_run(struct str folder);
// `folder` if it holds a kept run, or if it is an outbox its kept runs, oldest first, less those
// that another client is still uploading.
str_vec outbox_find(struct arena *arena, struct str folder);
// Reads a kept run, and the name of its project. The run names only files inside the folder.
MUST_USE bool outbox_load(struct arena *arena, struct str folder, struct run *run,
                          struct str *project, struct error *err);
