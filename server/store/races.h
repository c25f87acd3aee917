// A race's rows as a whole: merging, counting and history. Its state is the graph's business.
#pragma once

#include "server/database/db.h"
#include "server/races/rules.h"

// The row of the race with exactly this id, merged or not; 0 if there is none.
int64_t race_find(struct db *db, int64_t project, struct str name);
// The row of the race that it was merged into, or its own.
int64_t race_current(struct db *db, int64_t race);
// Moves all that belongs to `merged` to `survivor`, which then needs race_recount.
void race_absorb(struct db *db, int64_t survivor, int64_t merged);
// Derives the race's counts and rates from its hits again.
void race_recount(struct db *db, int64_t race);
// Gives `heir` the history of `race`, a part of which it has become.
void race_copy_history(struct db *db, int64_t race, int64_t heir);
// Makes the first of `parts` a race again, with the others merged into it. All were merged into
// `race`. Their sites and pairs are for the graph to move.
void race_unmerge(struct db *db, int64_t race, const id_vec *parts);
// Moves the hits of the race's pairs to it, after the pairs were moved.
void race_gather_hits(struct db *db, int64_t race, int64_t from);

struct decision {
    const char *action;
    struct str actor; // Empty for racebook itself.
    int64_t at;
    int64_t until; // 0 for none.
    struct str commit, note;
};

void race_record(struct db *db, int64_t race, const struct decision *decision);

int64_t race_project(struct db *db, int64_t race);
// Those that were new in `run`, or in an earlier run of the same code.
id_vec race_pairs_failed_in_code_of(struct db *db, struct arena *arena, int64_t race, int64_t run);
// Whether it was new in any run.
bool pair_has_failed(struct db *db, int64_t race, int64_t pair);
int64_t race_last_tree(struct db *db, int64_t race);
id_vec races_expired(struct db *db, struct arena *arena, int64_t now);
// The project's races that a person has accepted or ignored some of.
id_vec races_decided(struct db *db, struct arena *arena, int64_t project);
// The files in the stacks of races that have failed in the run's code, and are still undecided.
str_vec races_undecided_files(struct db *db, struct arena *arena, int64_t run);
// The race of a site, if it is the project's; else 0.
int64_t race_of_site(struct db *db, int64_t project, int64_t site);

// Deletes the pairs that no run has any more, and the sites that are then in no pair.
void races_drop_unused(struct db *db, const id_vec *races);
// Whether a run that still has its log shows the race.
bool race_is_in_logs(struct db *db, int64_t race);
