// A project's binaries: a row each, and a file DATA/binaries/ID that never changes.
// A file is in place before its row is committed, and is removed after its row.
#pragma once

#include "server/database/store.h"
#include "server/symbols/answer.h"

// A worker may die once of a busy machine. After this many times it is the binary.
enum { BINARY_MAX_FAILURES = 3 };

struct binary {
    int64_t id; // 0 for none.
    struct str build_id;
    struct str name; // Only for binary_insert.
    int64_t size;
    bool has_code;
    enum detail detail;
    struct str problem;
    int64_t failures;
    int64_t used_at;
};

typedef VEC(struct binary) binary_vec;

// The files of one build. They are the same one if it has both code and the most detail.
struct build {
    struct binary debug, code;
};

// A run that has frames to resolve, with its modules as they are now.
struct awaiting_run {
    int64_t id;
    struct str modules;
};

typedef VEC(struct awaiting_run) awaiting_run_vec;

const char *binary_path(struct arena *arena, const struct store *store, int64_t id);
// Removes the files that a crash left without a row.
MUST_USE bool binaries_sweep(struct store *store, struct error *err);

// The most detailed first, but last of all those that failed too often.
void binaries_of_build(struct db *db, struct arena *arena, int64_t project, struct str build_id,
                       binary_vec *binaries);
struct build build_find(struct db *db, struct arena *arena, int64_t project, struct str build_id);
// The build ids of the last few binaries with that stem, newest first.
void builds_named(struct db *db, struct arena *arena, int64_t project, struct str stem,
                  str_vec *build_ids);
// The tree of the last run that loaded the build; 0 if there is none.
int64_t build_tree(struct db *db, int64_t project, struct str build_id);

// The tree of the sources that were sent for the build itself; 0 if there is none.
int64_t build_sources_tree(struct db *db, int64_t project, struct str build_id);
void build_set_sources(struct db *db, int64_t project, struct str build_id, int64_t tree);

int64_t binary_insert(struct db *db, int64_t project, const struct binary *binary);
void binary_delete(struct db *db, int64_t id);
void binary_mark_failed(struct db *db, int64_t id, struct str problem);
void build_mark_used(struct db *db, int64_t project, struct str build_id);
// Gives the name to those of its files that came without one.
void build_set_name(struct db *db, int64_t project, struct str build_id, struct str name);

// Those that await the build id, and the last hundred that await only the name.
void runs_awaiting(struct db *db, struct arena *arena, int64_t project, struct str build_id,
                   struct str name, awaiting_run_vec *runs);
// The run now has the build among its modules, and says something else about them than before.
bool run_gained_symbols(struct db *db, const struct awaiting_run *run, struct str build_id);
