// Carries a decision out in the store and in a baseline file.
#pragma once

#include "server/engine.h"
#include "server/upload/upload.h"

enum file_action { FILE_ACCEPT, FILE_UNACCEPT, FILE_REOPEN, FILE_IGNORE };

struct file_decision {
    enum file_action action;
    str_vec races;  // Their ids. With none, an accept is of `run`.
    struct str run; // Empty for the project's last run, if it has one.
    // In place of races, the name of a rule. FILE_IGNORE gives the file the store's rule.
    struct str in_test;
    struct str actor, note;
    bool prune;
    int64_t now;
    id_vec changed; // The result: rows of races, in the upload's arena.
};

// Gives {"baseline": the file's new text, "added", "removed", "pruned", "site_count", "warnings"}.
// The upload holds a tree, the file so far and no log.
json_t *decide_into_file(struct engine *engine, struct upload *upload,
                         struct file_decision *decision, struct error *err);
