// Holds the `in_test` rules against the tests that have shown what is stored. Each is false if no
// such test is known.
#pragma once

#include "server/database/db.h"
#include "server/races/rules.h"

// Whether the rules excuse every test that showed the hit, or the pair in any run.
bool hit_is_excused(struct db *db, const struct rules *rules, int64_t run, int64_t hit,
                    int64_t now);
bool pair_is_excused(struct db *db, const struct rules *rules, int64_t pair, int64_t now);
// The same of the baseline's runs alone.
bool pair_is_excused_on_baseline(struct db *db, const struct rules *rules, int64_t pair,
                                 int64_t now);
// A rule, if they excuse all tests of all the race's reports; else NULL.
const struct inside_rule *race_excuse(struct db *db, const struct rules *rules, int64_t race,
                                      int64_t now);
// The project's races that have a test which the rules excuse, or that a rule ignores now.
id_vec races_with_excuse(struct db *db, struct arena *arena, const struct rules *rules,
                         int64_t project, int64_t now);
// Whether a test of this name has shown one of the project's races.
bool project_has_test(struct db *db, int64_t project, struct str name);
