// What the stored runs tell about a project's commits and their code, for one piece of work.
// Each question goes to the store once.
#pragma once

#include "server/history/commits.h"
#include "server/races/graph.h"
#include "server/source/patch.h"
#include "server/store/runs.h"

struct history {
    struct db *db;
    struct arena *arena;
    int64_t project;
    struct code *code;   // The run's own; it may have no tree.
    struct run_code tip; // The baseline's.
    struct commits commits;
    struct map codes; // A tree's row to its struct code.
};

// It lives in the arena of `code`.
struct history history_open(struct db *db, int64_t project, struct str base, struct code *code);

enum containment history_contains(struct history *history, struct str commit, struct str ancestor);
// Never NULL. It has no tree if `tree` is 0, or if retention has taken it.
struct code *history_code(struct history *history, int64_t tree);

// The function around the site, or its whole file if that is not known.
struct region site_region(const struct site *site);
