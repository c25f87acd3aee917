// Lends a project's sites, pairs and races to a book (races/book.h), and saves what changed.
#pragma once

#include "server/races/book.h"
#include "server/store/db.h"

// The book lives in `arena` and borrows `db`. `base` is the branch whose showings it reads.
struct book *shelf_open(struct db *db, struct arena *arena, int64_t project, struct str base);

// Each is NULL if there is no such row. The race is opened.
struct race *shelf_race(struct book *book, int64_t id);
struct pair *shelf_pair(struct book *book, int64_t id);

struct shelving {
    int64_t project;
    int64_t run;             // The one that showed the `added_reports`; 0 for none.
    struct str base, commit; // For the pairs that are now shown.
};

// Gives new races, sites and pairs their ids, and writes all that is marked as changed.
void shelf_save(struct db *db, struct book *book, const struct shelving *shelving);
// Notes that the place of this key (races/match.h) is the site.
void shelf_remember(struct db *db, struct str place_key, int64_t site);
bool shelf_has_path(struct db *db, int64_t project, struct str path);
