// What a client says about a run, apart from its logs. docs/api.md gives the JSON.
#pragma once

#include "common/arena.h"
#include "common/json.h"
#include "server/dumps/dumps.h"
#include "server/tsan/report.h"

struct loaded_module {
    struct str path, build_id;
};

// An instrumented test program that ran, or a binary that the user named.
struct program {
    struct str name;                   // Its path below the build folder, or its base name.
    VEC(struct loaded_module) modules; // The executable first.
};

typedef VEC(struct program) program_vec;

struct ancestor {
    struct str commit;
    str_vec parents; // Empty for the first commit of a history.
};

struct envelope {
    struct str key; // Empty for a plain upload.
    struct str suite, branch, commit;
    struct str previous_commit; // Where the branch stood before, if the client could tell.
    struct str base;            // Empty if the client could not tell.
    bool is_pull_request, is_merge_queue, is_modified;
    VEC(struct ancestor) ancestors; // The commit and its recent history.
    struct str job_url, repository_url;
    struct str root;    // The checkout's absolute path.
    struct str command; // Quoted for a shell; empty for a plain upload.
    bool is_captured;   // By `racebook run`, so a missing log means a clean program.
    bool allow_empty;
    int exit_status;  // The command's.
    uint32_t rounds;  // How often the command ran; at least 1.
    str_vec problems; // Why the client thinks that the run proves nothing.
    str_vec warnings;
    program_vec programs;
    bool is_provoked;            // Some program was.
    str_vec unprovoked_programs; // The others, if so.
    struct dumps dumps;
    bool no_source, no_binaries; // The client will not send them.
};

// Checks types and limits. `*envelope` lives in `arena`.
MUST_USE bool envelope_read(struct arena *arena, const json_t *document, struct envelope *envelope,
                            struct error *err);
// The form that the run table keeps, and back. It has only the libraries that a frame of `log` or
// of a dump may name, since hundreds of programs may each load dozens.
json_t *programs_to_json(const struct envelope *envelope, const struct log *log);
MUST_USE bool programs_read(struct arena *arena, const json_t *array, program_vec *programs,
                            struct error *err);

// The check that envelope_read makes of a number. An absent one leaves `*number` as it is.
MUST_USE bool envelope_read_number(const json_t *object, const char *name, int64_t max,
                                   int64_t *number, struct error *err);
