// Each project's webhook, and the queue of runs that are still to be announced.
#pragma once

#include "server/database/db.h"
#include "server/races/verdict.h"

struct webhook {
    struct str url, secret, last_error;
    int64_t pending;
};

struct delivery {
    int64_t run, project;
    int64_t attempts; // That have failed.
    struct str project_name, url, secret;
};

typedef VEC(struct delivery) delivery_vec;

// False if the project has none.
bool webhook_find(struct db *db, struct arena *arena, int64_t project, struct webhook *webhook);
// Another URL gets a new secret. An empty one removes the webhook and its queue.
void webhook_set(struct db *db, int64_t project, struct str url);
// `error` is empty after a success.
void webhook_note_outcome(struct db *db, int64_t project, struct str error);
// Call in the run's transaction. Does nothing if the project has no webhook.
void webhook_enqueue(struct db *db, int64_t project, int64_t run);

// The head of each project's queue, if it is due.
void deliveries_due(struct db *db, struct arena *arena, delivery_vec *due);
// The races to which the run gave `status`. A repeat is one that the branch has failed for before,
// unless this run found it regressed.
id_vec delivery_races(struct db *db, struct arena *arena, int64_t run, enum status status,
                      bool with_repeats);
void delivery_postpone(struct db *db, int64_t run, int64_t delay_s);
void delivery_remove(struct db *db, int64_t run);
