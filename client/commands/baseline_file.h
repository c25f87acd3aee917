// Carries decisions into the checkout's baseline file, and keeps local data in step with it.
#pragma once

#include "client/session.h"

// Sends the decision, writes the file that comes back, prints the answer and returns the exit
// status. `done` is as for decision_print; with NULL no races are printed. Releases `decision`.
int baseline_file_decide(struct session *session, const char *done, struct str path,
                         json_t *decision);
// The same for a file that must exist. Without any, it only sends the decision.
int baseline_file_decide_if_any(struct session *session, const char *done, json_t *decision);
// If the data is local and the file has changed, gives the data the file's races.
MUST_USE bool baseline_file_mirror(struct session *session, struct error *err);
