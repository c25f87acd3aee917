#include "server/maintenance/tables.h"

#define REMOVED_WHERE(name, condition)                                                             \
    { name, BOUND_BY_REMOVAL, "DELETE FROM " name " WHERE " condition }

const struct table tables[] = {
    {"project", BOUND_BY_USERS, NULL},
    {"public_project", BOUND_BY_USERS, NULL},
    {"project_rule", BOUND_BY_USERS, NULL},
    {"baseline", BOUND_BY_USERS, NULL},
    {"token", BOUND_BY_USERS, NULL},
    {"token_project", BOUND_BY_USERS, NULL},
    {"last_deleted", BOUND_BY_USERS, NULL},
    {"deleted_baseline_run", BOUND_BY_USERS, NULL},
    {"webhook", BOUND_BY_USERS, NULL},
    {"retention", BOUND_BY_USERS, NULL},

    {"sign_in", BOUND_BY_ITSELF, NULL},
    {"triage_answer", BOUND_BY_ITSELF, NULL},
    {"webhook_delivery", BOUND_BY_ITSELF, NULL},
    {"race_search", BOUND_BY_ITSELF, NULL}, // Triggers keep it in step with race_text.

    {"log", BOUND_BY_RETENTION, NULL},
    {"binary", BOUND_BY_RETENTION, NULL},
    {"build_sources", BOUND_BY_RETENTION, NULL},
    {"content", BOUND_BY_RETENTION, NULL},
    {"ancestry", BOUND_BY_RETENTION, NULL},

    {"log_piece", BOUND_BY_PARENT, NULL},
    {"run_dumps", BOUND_BY_PARENT, NULL},
    {"awaited_binary", BOUND_BY_PARENT, NULL},
    {"run_test", BOUND_BY_PARENT, NULL},
    {"hit_test", BOUND_BY_PARENT, NULL},
    {"sample_site", BOUND_BY_PARENT, NULL},
    {"pair_shown", BOUND_BY_PARENT, NULL},
    {"pair_inside", BOUND_BY_PARENT, NULL},
    {"pair_test", BOUND_BY_PARENT, NULL},
    {"site_caller", BOUND_BY_PARENT, NULL},
    {"site_state", BOUND_BY_PARENT, NULL},

    REMOVED_WHERE("hit", "run IN old_run"),
    REMOVED_WHERE("sample", "run IN old_run"),
    // Such a row only spares a search for the site's anchor.
    REMOVED_WHERE("site_at",
                  "run IN old_run"
                  " OR site IN (SELECT id FROM site WHERE race IN old_race)"),
    REMOVED_WHERE("site", "race IN old_race"),
    REMOVED_WHERE("pair", "race IN old_race"),
    REMOVED_WHERE("decision", "race IN old_race"),
    REMOVED_WHERE("race_file", "race IN old_race"),
    REMOVED_WHERE("race_program", "race IN old_race"),
    REMOVED_WHERE("race_text", "race IN old_race"),
    REMOVED_WHERE("race_series",
                  "race IN old_race OR series IN (SELECT series FROM run AS old"
                  " WHERE id IN old_run AND NOT EXISTS (SELECT 1 FROM run"
                  "  WHERE series = old.series AND id NOT IN old_run))"),
    REMOVED_WHERE("race", "id IN old_race"),
    REMOVED_WHERE("run", "id IN old_run"),
    REMOVED_WHERE("series", "NOT EXISTS (SELECT 1 FROM run WHERE series = series.id)"),
    {0},
};
