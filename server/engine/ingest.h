// From an upload to a stored verdict.
#pragma once

#include "server/engine/engine.h"
#include "server/engine/upload.h"

// What to ask the client for next, in the upload's arena. When nothing is missing, go on.
MUST_USE bool ingest_missing(struct engine *engine, struct upload *upload, struct missing *missing,
                             struct error *err);

// Resolves the log's frames with the binaries that have come. Later calls do nothing.
MUST_USE bool ingest_symbolize(struct engine *engine, struct upload *upload, struct error *err);

// Judges and stores the run in one transaction, creating the project if need be.
MUST_USE bool ingest_finish(struct engine *engine, struct upload *upload, int64_t *run,
                            struct error *err);

// Groups the reports and stores nothing: {"site_count", "report_count", "races": [id], "problems"}.
// Returns NULL and fills `err` on failure.
json_t *ingest_preview(struct engine *engine, struct upload *upload, struct error *err);

struct baseline_request {
    str_vec races;  // To accept. If there are none, those of `run`.
    struct str run; // Empty for the project's last run, if it has one.
    struct str actor, note;
    bool prune;
    id_vec accepted; // The result: rows of races, in the upload's arena.
};

// Accepts races, and gives {"baseline": the file's new text, "added", "pruned",
// "site_count", "warnings"}. The upload holds a tree, the file so far and no log.
json_t *ingest_baseline(struct engine *engine, struct upload *upload,
                        struct baseline_request *request, struct error *err);
