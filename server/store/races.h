// Changes to a race as a whole: merging, counting, and what people decide.
#pragma once

#include "server/database/db.h"
#include "server/races/rules.h"

// The row of the race with exactly this id, merged or not; 0 if there is none.
int64_t race_find(struct db *db, int64_t project, struct str name);
// The row of the race that it was merged into, or its own.
int64_t race_current(struct db *db, int64_t race);
// Moves all that belongs to `merged` to `survivor`, which then needs race_recount.
void race_absorb(struct db *db, int64_t survivor, int64_t merged);
// A person who merges a fixed race with an open one says that it was not fixed.
void race_settle_merge(struct db *db, int64_t race);
// Derives the race's counts and rates from its hits again.
void race_recount(struct db *db, int64_t race);
// Gives `heir` the state and history of `race`, a part of which it has become.
void race_bequeath(struct db *db, int64_t race, int64_t heir);
// Moves the hits of the race's pairs to it, after the pairs were moved.
void race_gather_hits(struct db *db, int64_t race, int64_t from);

struct decision {
    const char *action;
    struct str actor; // Empty for racebook itself.
    int64_t until;    // 0 for none.
    struct str commit, note;
};

void race_record(struct db *db, int64_t race, const struct decision *decision);

// `tree` is the code at which it happens. The sites' and pairs' covers are the graph's business.
void race_set_accepted(struct db *db, int64_t race, int64_t tree);
// With a date, a fix or a regression is only set aside until race_end_ignore.
void race_set_ignored(struct db *db, int64_t race, int64_t tree, int64_t until, struct str reason);
void race_end_ignore(struct db *db, int64_t race);
void race_set_fixed(struct db *db, int64_t race, struct str commit);
// Neither fixed nor ignored any more.
void race_set_open(struct db *db, int64_t race);
// Back on the baseline after a fix. False if that was noted before.
bool race_set_regressed(struct db *db, int64_t race);

bool race_is_ignored_by_rule(struct db *db, int64_t race);
int64_t race_last_tree(struct db *db, int64_t race);
id_vec races_expired(struct db *db, struct arena *arena, int64_t now);
// The project's races that a person has accepted or ignored some of, and that are not fixed.
id_vec races_decided(struct db *db, struct arena *arena, int64_t project);
// The files in the stacks of races that have failed in the run's code, and are still undecided.
str_vec races_undecided_files(struct db *db, struct arena *arena, int64_t run);
// The race of a site, if it is the project's; else 0.
int64_t race_of_site(struct db *db, int64_t project, int64_t site);

// Deletes the pairs that no run has any more, and the sites that are then in no pair.
void races_drop_unused(struct db *db, const id_vec *races);
// Whether a run that still has its log shows the race.
bool race_is_in_logs(struct db *db, int64_t race);
// Whether the run's branch has shown a pair of the race that nobody has accepted.
bool race_is_unaccepted_on_branch_of(struct db *db, int64_t race, int64_t run);
