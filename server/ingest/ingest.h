// From an upload to a stored verdict.
#pragma once

#include "server/engine.h"
#include "server/upload/upload.h"

// Judges and stores the run in one transaction, creating the project if need be.
MUST_USE bool ingest_finish(struct engine *engine, struct upload *upload, int64_t *run,
                            struct error *err);

struct dry_run {
    void (*read)(void *state, struct db *db, int64_t run);
    void *state;
};

// Lets `dry_run.read` read the store as it would be with the run, and then takes all of that back.
MUST_USE bool ingest_dry_run(struct engine *engine, struct upload *upload, struct dry_run dry_run,
                             struct error *err);

// Groups the reports and stores nothing: {"site_count", "report_count", "races": [id], "problems"}.
// Returns NULL and fills `err` on failure.
json_t *ingest_preview(struct engine *engine, struct upload *upload, struct error *err);
