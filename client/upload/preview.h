// Asks the server what a run's logs so far hold, and stores no run.
#pragma once

#include "client/run.h"
#include "client/session.h"

struct preview {
    int64_t site_count, report_count;
    bool has_race;   // The one that was asked about showed.
    struct str race; // Then its document as the logs show it, as JSON; empty from an older server.
    bool has_race_on_purpose; // It showed in a test that races on purpose, which does not count.
    str_vec problems;         // Why the logs prove nothing.
    struct str dumps;         // Their documents, as JSON; empty if the run has none.
};

// `race` is the id of a stored race, or empty.
MUST_USE bool run_preview(struct session *session, const struct run *run, struct str race,
                          struct preview *preview, struct error *err);
