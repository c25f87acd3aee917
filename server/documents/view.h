// What the documents of one request share, so that it is read once. For this module only.
#pragma once

#include "common/json_fields.h"
#include "common/map.h"
#include "server/browse/projects.h"
#include "server/browse/runs.h"
#include "server/documents/documents.h"
#include "server/documents/forge.h"
#include "server/source/tree.h"

enum { RECENT_RUNS = 20 };

struct view {
    struct arena *arena;
    struct db *db;
    int64_t now;
    struct shown_project project;
    struct str page_url; // The project's pages are below it.
    id_vec recent_runs;
    shown_rule_vec rules;
    str_vec skips;
    // Caches: by the run's row, and the rest by the content's.
    struct map runs, trees, runs_of_trees, files;
};

struct viewed_run {
    struct shown_run row;
    struct str name, created_at;
    struct forge forge;
    struct map *module_problems; // NULL until view_module_problem needs it.
};

// Never NULL: a row that is not there gives one whose `row.id` is 0.
struct viewed_run *view_run(struct view *view, int64_t run);
// A run of the commit that has exactly this tree.
struct viewed_run *view_run_of_tree(struct view *view, int64_t tree);
// NULL if the run had no checkout, or retention has taken its tree.
const struct tree *view_tree(struct view *view, int64_t tree);
// One of the run's columns of JSON. Never NULL.
json_t *view_run_column(struct view *view, int64_t run, enum run_column column);
// Why the module's frames have no symbols and what to do, or empty.
struct str view_module_problem(struct view *view, struct viewed_run *run, struct str module);

// The values that all documents write alike.
json_t *json_id(int64_t number);
// Null for 0.
json_t *json_count_or_null(int64_t number);
// Null for 0, and for a time that means "for ever".
json_t *json_time(int64_t seconds);
