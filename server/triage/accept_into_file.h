// Accepts races into a baseline file.
#pragma once

#include "server/engine.h"
#include "server/upload/upload.h"

struct file_acceptance {
    str_vec races;  // To accept. If there are none, those of `run`.
    struct str run; // Empty for the project's last run, if it has one.
    struct str actor, note;
    bool prune;
    id_vec accepted; // The result: rows of races, in the upload's arena.
};

// Accepts races, and gives {"baseline": the file's new text, "added", "pruned",
// "site_count", "warnings"}. The upload holds a tree, the file so far and no log.
json_t *accept_into_file(struct engine *engine, struct upload *upload,
                         struct file_acceptance *request, struct error *err);
