// Accepts races into a baseline file.
#pragma once

#include "server/engine/engine.h"
#include "server/engine/upload.h"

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
