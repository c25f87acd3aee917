// Reads projects for showing. Results live in the arena that is passed.
#pragma once

#include "server/database/db.h"

struct shown_project {
    int64_t id;
    struct str name, base, repository_url;
};

// The races that agree in state, acceptance, quietness and kind (schema/005_browse.sql).
struct bucket {
    struct str state, kind;
    bool is_accepted, is_quiet;
    int64_t race_count;
};

struct shown_rule {
    struct str type, name, reason, actor;
    int64_t at, until;
};

typedef VEC(struct bucket) bucket_vec;
typedef VEC(struct shown_rule) shown_rule_vec;

// All rows of the project table, by name.
id_vec browse_projects(struct db *db, struct arena *arena);
struct shown_project browse_project(struct db *db, struct arena *arena, int64_t project);
// Those that are not empty, the fullest first.
bucket_vec browse_buckets(struct db *db, struct arena *arena, int64_t project);
// Baselines first, then the newest; a few hundred at most.
str_vec browse_branches(struct db *db, struct arena *arena, int64_t project);
str_vec browse_suites(struct db *db, struct arena *arena, int64_t project);
shown_rule_vec browse_rules(struct db *db, struct arena *arena, int64_t project);
bool browse_has_accepted(struct db *db, int64_t project);
