// A project's helpers to skip and libraries to ignore races inside.
#pragma once

#include "server/database/db.h"
#include "server/races/rules.h"

struct project_rule {
    struct str type; // "skip" or "inside".
    struct str name, reason, actor;
    int64_t until;
};

// They live in `arena`. One whose date has just passed may be among them.
struct rules project_rules_load(struct db *db, struct arena *arena, int64_t project);
// Those that no baseline file has been given yet, or all for a new one. Marks them as given.
struct rules project_rules_for_file(struct db *db, struct arena *arena, int64_t project,
                                    bool is_new_file);
// Makes `rules` the ones that a file has been given. Those that none has been given stay.
void project_rules_mirror(struct db *db, int64_t project, const struct rules *rules);
void project_rule_put(struct db *db, int64_t project, const struct project_rule *rule);
// False if there was none.
bool project_rule_remove(struct db *db, int64_t project, struct str type, struct str name);
// Removes the rules whose time is up, and gives the projects that had any.
id_vec project_rules_expire(struct db *db, struct arena *arena, int64_t now);

// One of `rules`, if they cover all of the race's reports; else NULL.
const struct inside_rule *project_rule_over_race(struct db *db, const struct rules *rules,
                                                 int64_t race, int64_t now);
// The project's races that have a report inside some library.
id_vec project_races_inside(struct db *db, struct arena *arena, int64_t project);
void pair_note_inside(struct db *db, int64_t pair, struct str first, struct str second);
