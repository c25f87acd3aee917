// Symbolizes and stores a run's dumps. They have no part in its verdict.
#pragma once

#include "server/engine.h"
#include "server/upload/upload.h"

// Adds the build ids that the dumps' frames name and the project lacks.
MUST_USE bool dumps_find_missing(struct engine *engine, struct upload *upload, int64_t project,
                                 str_vec *build_ids, struct error *err);
// Warnings go to the upload's log.
MUST_USE bool dumps_symbolize(struct engine *engine, struct upload *upload, int64_t project,
                              struct error *err);
// Call after the run's log is stored.
void dumps_store(struct db *db, int64_t run, const struct dumps *dumps);
// Gives stored dumps the symbols of a binary that came after them.
MUST_USE bool dumps_update(struct engine *engine, int64_t project, struct str build_id,
                           struct error *err);
