// Carries a decision out in the store and in a baseline file.
#pragma once

#include "server/engine.h"
#include "server/upload/upload.h"

enum file_action {
    FILE_ACCEPT,
    FILE_UNACCEPT,
    FILE_IGNORE,
    FILE_RESOLVE,
    FILE_REOPEN,
    FILE_RULES, // The file gets the rules that none has been given, and loses `dropped_rules`.
};

struct file_decision {
    enum file_action action;
    str_vec races;  // Their ids. With none, an accept is of `run`.
    struct str run; // Empty for the project's last run, if it has one.
    struct str actor, note;
    bool prune;
    int64_t until;     // Of an ignore.
    struct str commit; // Of a resolve.
    struct str rule_type;
    str_vec dropped_rules;
    int64_t now;
    id_vec changed; // The result: rows of races, in the upload's arena.
};

// Gives {"baseline": the file's new text, "added", "removed", "pruned", "site_count", "warnings"}.
// The upload holds a tree, the file so far and no log.
json_t *decide_into_file(struct engine *engine, struct upload *upload,
                         struct file_decision *decision, struct error *err);
// Makes the store agree with the upload's file (triage/mirror.h).
MUST_USE bool mirror_file(struct engine *engine, struct upload *upload, int64_t now,
                          struct error *err);
