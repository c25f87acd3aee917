// Reads projects for showing. Results live in the arena that is passed.
#pragma once

#include "server/database/db.h"

struct shown_project {
    int64_t id;
    struct str name, base, repository_url;
};

struct shown_rule {
    struct str type, name, reason, actor;
    int64_t at, until;
};

typedef VEC(struct shown_rule) shown_rule_vec;

// All rows of the project table, by name.
id_vec browse_projects(struct db *db, struct arena *arena);
struct shown_project browse_project(struct db *db, struct arena *arena, int64_t project);
// Of its races, the commonest first.
str_vec browse_kinds(struct db *db, struct arena *arena, int64_t project);
// Baselines first, then the newest; a few hundred at most.
str_vec browse_branches(struct db *db, struct arena *arena, int64_t project);
str_vec browse_suites(struct db *db, struct arena *arena, int64_t project);
shown_rule_vec browse_rules(struct db *db, struct arena *arena, int64_t project);
bool browse_has_accepted(struct db *db, int64_t project);
