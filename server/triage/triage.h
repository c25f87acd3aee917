// What people decide about races. Call inside a write transaction.
#pragma once

#include "server/database/db.h"

struct triage {
    struct db *db;
    struct arena *arena;
    int64_t project;
    struct str actor;
    struct str note; // For ignore, the reason.
    id_vec races;    // Rows that are not merged. Afterwards, those that were changed.
    str_vec warnings;
};

// Adds to triage->races by their ids for users, or the starts of those.
MUST_USE bool triage_find_races(struct triage *triage, const str_vec *names, struct error *err);
// The run of this id; with an empty one the last run, of `branch` if that has any. 0 and no error
// if the project has no runs.
MUST_USE bool triage_find_run(const struct triage *triage, struct str id, struct str branch,
                              int64_t *run, struct error *err);

// With no races, accepts those of `run`.
void triage_accept(struct triage *triage, int64_t run);
void triage_ignore(struct triage *triage, int64_t until);
// An empty commit means the baseline's tip.
void triage_resolve(struct triage *triage, struct str commit);
MUST_USE bool triage_reopen(struct triage *triage, struct error *err);
void triage_note(struct triage *triage);
MUST_USE bool triage_merge(struct triage *triage, struct error *err);
// Makes the site a race of its own.
MUST_USE bool triage_split(struct triage *triage, int64_t site, struct error *err);

// Gives the project's races the state that its rules for libraries call for.
void triage_apply_rules(struct db *db, int64_t project);
// Ends the ignores whose date has passed.
void triage_expire(struct db *db);
