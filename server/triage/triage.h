// What people decide about races: each operation loads them, applies events (races/state.h) and
// saves them. Call inside a write transaction.
#pragma once

#include "server/database/db.h"
#include "server/races/graph.h"
#include "server/races/rules.h"

struct triage {
    struct db *db;
    struct arena *arena;
    int64_t project;
    int64_t now;
    struct str actor;
    struct str note;  // For ignore, the reason.
    id_vec races;     // Rows that are not merged. Afterwards, those that were changed.
    str_vec warnings; // What was passed over, and why.
    size_t passed_over;
};

// Adds to triage->races by their ids for users, or the starts of those.
MUST_USE bool triage_find_races(struct triage *triage, const str_vec *names, struct error *err);
// The run of this id; with an empty one the last run, of `branch` if that has any. 0 and no error
// if the project has no runs.
MUST_USE bool triage_find_run(const struct triage *triage, struct str id, struct str branch,
                              int64_t *run, struct error *err);
// The commit that `text` names in full, as far as that can be told yet.
MUST_USE bool triage_find_commit(struct triage *triage, struct str text, struct str *commit,
                                 struct error *err);

struct acceptance {
    int64_t run; // With no races, its failing reports are accepted.
    // What the author saw of the races, as sets of rows. NULL is all.
    const struct map *seen_sites, *seen_pairs;
    bool is_into_file; // The file decides what is known, so a race is covered whatever the store
                       // says.
    const struct rules *rules; // Those that will judge later runs; NULL for the store's.
    struct map covered;        // The result: a set of the rows of the sites that it is about.
    id_vec file_pairs; // And the reports that a file needs to pass a run which it did not judge.
};

void triage_accept(struct triage *triage, struct acceptance *acceptance);
// Of a race whose return was accepted, takes back only that unless `is_whole`. A baseline file
// needs the whole, as it cannot tell a return.
void triage_unaccept(struct triage *triage, bool is_whole);
// An edit gives what is ignored already this date and reason, and ignores nothing more.
void triage_ignore(struct triage *triage, int64_t until, bool is_edit);
// An empty commit means the baseline's tip or, if that lacks a fix, the first commit that has one.
void triage_resolve(struct triage *triage, struct str commit);
MUST_USE bool triage_reopen(struct triage *triage, struct error *err);
void triage_note(struct triage *triage);
MUST_USE bool triage_merge(struct triage *triage, struct error *err);
// Undoes the merge that brought the site's race together. If there was none, makes the site a race
// of its own.
MUST_USE bool triage_split(struct triage *triage, int64_t site, struct error *err);

// Tells a race in a graph, or all of a project's, whether a rule for a library or a test ignores
// it.
void triage_apply_rule(struct db *db, const struct rules *rules, struct race *race, int64_t now);
void triage_apply_rules(struct db *db, int64_t project, int64_t now);
// Ends the ignores whose date has passed.
void triage_expire(struct db *db, int64_t now);
